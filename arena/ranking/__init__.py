"""Works out ratings, intervals and verdicts from logged games. See docs/ranking.md."""
