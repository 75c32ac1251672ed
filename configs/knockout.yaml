# A bracket. The bots are seeded in the order given, and the top seeds get any byes.
name: knockout
bots:
  - champion
  - {name: quick, bot: champion, options: {effort: 0.3}}
  - counter
  - greedy
  - random
  - all-submissions
schedule: knockout
third_place: true
games: 40
