// Talks to the arena. You need not change this file.
#include "padan.hpp"

#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>

namespace {

const std::string RANKS = "3456789TJQKA";

// A JSON value as the arena writes it, with no spaces. An array has no keys.
struct Json {
    std::string text;
    std::vector<std::string> keys;
    std::vector<Json> items;

    const Json& operator[](const std::string& key) const {
        size_t index = 0;
        while (keys.at(index) != key) index++;
        return items[index];
    }

    int number() const { return std::stoi(text); }
};

Json parse(const char*& at) {
    Json value;
    const char first = *at;
    if (first == '{' || first == '[') {
        for (at++; *at != '}' && *at != ']'; at += *at == ',') {
            if (first == '{') {
                value.keys.push_back(parse(at).text);
                at++;
            }
            value.items.push_back(parse(at));
        }
        at++;
    } else if (first == '"') {
        const char* start = ++at;
        while (*at != '"') at += *at == '\\' ? 2 : 1;
        value.text.assign(start, at++);
    } else {
        value.text.assign(at, std::strcspn(at, ",}]"));
        at += value.text.size();
    }
    return value;
}

Card card_of(const Json& json) {
    return {static_cast<int>(RANKS.find(json.text[0])) + 3, json.text[1]};
}

Cards cards_of(const Json& json) {
    Cards cards;
    for (const Json& card : json.items) cards.push_back(card_of(card));
    return cards;
}

View view_of(const Json& json) {
    View view;
    view.seat = json["seat"].number();
    view.dealer = json["dealer"].number();
    view.leader = json["leader"].number();
    view.scores = {json["scores"].items[0].number(), json["scores"].items[1].number()};
    view.trump = json["trump"].text[0];
    for (const auto& at : json["piles"].keys) view.piles[std::stoi(at)] = cards_of(json["piles"][at]);
    view.hand = cards_of(json["hand"]);
    view.legal = cards_of(json["legal"]);
    if (json["led"].text != "null") view.led = card_of(json["led"]);
    for (const Json& trick : json["tricks"].items) {
        view.tricks.push_back({trick["leader"].number(), trick["winner"].number(),
                               card_of(trick["led"]), card_of(trick["followed"])});
    }
    view.unseen = cards_of(json["unseen"]);
    view.put_back = cards_of(json["put_back"]);
    for (const auto& key : json["rules"].keys) view.rules[key] = json["rules"][key].text;
    return view;
}

Json game;

}  // namespace

std::string option(const std::string& name, const std::string& usual) {
    const Json& options = game["options"];
    for (const auto& key : options.keys) {
        if (key == name) return options[key].text;
    }
    return usual;
}

double option(const std::string& name, double usual) {
    const std::string text = option(name, "");
    if (text == "true" || text == "false") return text == "true";
    return text.empty() ? usual : std::stod(text);
}

int limit(const std::string& name) {
    const Json& value = game["limits"][name];
    return value.text == "null" ? INT_MAX : value.number();
}

int main() {
    // Standard output is for replies, so what the bot prints goes to standard error.
    FILE* replies = fdopen(dup(STDOUT_FILENO), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    for (std::string line; std::getline(std::cin, line);) {
        const char* at = line.c_str();
        const Json request = parse(at);
        const std::string& type = request["type"].text;
        std::string move = "null";
        if (type == "game") {
            game = request;
            rng.seed(std::stoull(request["seed"].text));
            std::srand(rng());
        } else if (type == "pile") {
            move = std::to_string(choose_pile(view_of(request["view"])));
        } else if (type == "card") {
            const Card card = play_card(view_of(request["view"]));
            move = {'"', RANKS.at(card.rank - 3), card.suit, '"'};
        }
        std::fprintf(replies, "{\"id\":%s,\"move\":%s}\n", request["id"].text.c_str(), move.c_str());
        std::fflush(replies);
    }
}
