// The game's types. You need not change this file.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

struct Card {
    int rank;   // from 3 to 14, which is the ace
    char suit;  // 'C', 'D', 'H' or 'S'

    bool operator==(Card other) const { return rank == other.rank && suit == other.suit; }
};

using Cards = std::vector<Card>;

struct Trick {
    int leader, winner;
    Card led, followed;
};

// All that a player may know.
struct View {
    int seat, dealer, leader;    // 0 or 1; the leader leads the trick under way or about to start
    std::array<int, 2> scores;   // game points, by seat
    char trump;
    std::map<int, Cards> piles;  // your piles that are not yet taken, by position
    Cards hand, legal;
    std::optional<Card> led;
    std::vector<Trick> tricks;   // this deal's finished tricks
    Cards unseen;                // the other side's cards that are not yet played in this deal
    Cards put_back;              // your cards that were left over from finished rounds
    std::map<std::string, std::string> rules;  // such as "target" to "50"
};

// Seeded before each game.
inline std::mt19937_64 rng;

// The option of that name, or `usual` if the bot was given none. A number is 1 for true, 0 for false.
double option(const std::string& name, double usual);
std::string option(const std::string& name, const std::string& usual);

// "move_ms", "game_ms", "start_ms" or "memory_mb". INT_MAX stands for no limit.
// Options and limits are known inside choose_pile and play_card, and not before main begins.
int limit(const std::string& name);

// Whether `card` wins the trick that `led` opened.
inline bool beats(Card card, Card led, char trump) {
    return card.suit == led.suit ? card.rank > led.rank : card.suit == trump;
}

int choose_pile(const View& view);
Card play_card(const View& view);
