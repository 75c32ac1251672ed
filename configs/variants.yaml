# Does counting cards pay under every option?
name: variants
bots: [greedy, counter]
variants:
  - classic
  - two-trumps
  - {name: fixed-lead, pile_lead: non_dealer}
  - {name: taking-turns, pile_lead: alternate}
  - {name: sudden-death, target: 25, finish: trick}
  - {name: one-deal, target: 1, tie: draw}
  - {name: whole-piles, tricks_per_pile: 6}
games: 200
seed: 7
