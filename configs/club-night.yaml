# arena run configs/club-night.yaml
name: club-night
bots:
  - random
  - greedy
  - counter
  - {name: hasty, bot: champion, options: {effort: 0.1}}
  - all-submissions
variants:
  - classic
  - two-trumps
games: 40
limits: {move_ms: 200, memory_mb: 512}
