# Rates one newcomer against a field that does not play itself. The newcomer needs Node.js.
name: gauntlet
bots:
  - {name: newcomer, path: ../bots/javascript}
  - random
  - greedy
  - counter
schedule: gauntlet
challengers: [newcomer]
games: 200
