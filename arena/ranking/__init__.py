"""From logged games to ratings, intervals and verdicts. See docs/ranking.md."""
