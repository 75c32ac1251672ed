# Two groups, and then a playoff of longer matches among the best two of each.
name: cup
bots:
  - champion
  - {name: quick, bot: champion, options: {effort: 0.3}}
  - {name: hasty, bot: champion, options: {effort: 0.1}}
  - counter
  - greedy
  - random
  - all-submissions
stages:
  - {name: groups, schedule: round-robin, groups: 2, games: 20, advance: 2}
  - {name: playoff, schedule: knockout, games: 20, variants: [classic, two-trumps], third_place: true}
