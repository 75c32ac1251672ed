# Plays the matches that say most about the order, until it is settled or the budget is spent.
name: adaptive
bots:
  - {name: quick, bot: champion, options: {effort: 0.3}}
  - counter
  - greedy
  - random
  - all-submissions
schedule: adaptive
budget: 2000
