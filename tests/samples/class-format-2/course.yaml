bots: [all-submissions]
variants: [{name: short, target: 12}]
contest:
  marks: [{beat: random, points: 60}]
