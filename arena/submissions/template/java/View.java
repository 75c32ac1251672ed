import java.util.*;

/** All that a player may know. You need not change this file. */
final class View {
    /** Each is 0 or 1. The leader leads the trick now under way or about to start. */
    final int seat, dealer, leader;
    /** Game points, by seat. */
    final int[] scores = new int[2];
    final char trump;
    /** Your piles that are not yet taken, by position. */
    final TreeMap<Integer, List<Card>> piles = new TreeMap<>();
    final List<Card> hand, legal;
    /** Null if you lead. */
    final Card led;
    /** This deal's finished tricks. */
    final List<Trick> tricks = new ArrayList<>();
    /** The other side's cards that are not yet played in this deal. */
    final List<Card> unseen;
    /** Your cards that were left over from finished rounds. */
    final List<Card> putBack;
    /** The view as it was sent, for the rest: json.get("rules").get("target").number(). */
    final Json json;
    /** Seeded for this game. */
    final Random random;

    static final class Trick {
        final int leader, winner;
        final Card led, followed;

        Trick(Json json) {
            leader = json.get("leader").number();
            winner = json.get("winner").number();
            led = new Card(json.get("led").text);
            followed = new Card(json.get("followed").text);
        }
    }

    View(Json json, Random random) {
        this.json = json;
        this.random = random;
        seat = json.get("seat").number();
        dealer = json.get("dealer").number();
        leader = json.get("leader").number();
        for (int side = 0; side < 2; side++) scores[side] = json.get("scores").items.get(side).number();
        trump = json.get("trump").text.charAt(0);
        json.get("piles").fields.forEach((at, pile) -> piles.put(Integer.parseInt(at), cards(pile)));
        hand = cards(json.get("hand"));
        legal = cards(json.get("legal"));
        led = json.get("led").text.equals("null") ? null : new Card(json.get("led").text);
        for (Json trick : json.get("tricks").items) tricks.add(new Trick(trick));
        unseen = cards(json.get("unseen"));
        putBack = cards(json.get("put_back"));
    }

    private static List<Card> cards(Json list) {
        List<Card> cards = new ArrayList<>();
        for (Json card : list.items) cards.add(new Card(card.text));
        return cards;
    }
}
