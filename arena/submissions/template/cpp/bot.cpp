// Wins a trick as cheaply as it can, and otherwise plays low.
// For a random choice use rng, so that games repeat. padan.hpp lists all that you may know.
// option("caution", 0.5) is an option that `--set` or `arena tune` gives, and limit("move_ms") is
// the time that a move may take.
#include <algorithm>

#include "padan.hpp"

// view.piles maps a number, 0 to 3, to its six cards. Return one of the numbers.
int choose_pile(const View& view) {
    return view.piles.begin()->first;
}

// Return one of view.legal. view.led is empty if you lead.
Card play_card(const View& view) {
    auto by_rank = [](Card a, Card b) { return a.rank < b.rank; };
    if (!view.led) return *std::max_element(view.legal.begin(), view.legal.end(), by_rank);
    Cards winners;
    for (Card card : view.legal) {
        if (beats(card, *view.led, view.trump)) winners.push_back(card);
    }
    const Cards& choices = winners.empty() ? view.legal : winners;
    return *std::min_element(choices.begin(), choices.end(), by_rank);
}
