# A few rounds that pair bots of equal score. It suits a field too large for a round-robin.
name: swiss
bots:
  - champion
  - {name: quick, bot: champion, options: {effort: 0.3}}
  - counter
  - greedy
  - random
  - all-submissions
schedule: swiss
rounds: 3
games: 40
