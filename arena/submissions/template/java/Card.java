/** A card, such as "TH". You need not change this file. */
final class Card {
    private static final String RANKS = "3456789TJQKA";

    /** From 3 to 14, which is the ace. */
    final int rank;
    /** 'C', 'D', 'H' or 'S'. */
    final char suit;

    Card(String text) {
        rank = RANKS.indexOf(text.charAt(0)) + 3;
        suit = text.charAt(1);
    }

    /** Whether this card wins the trick that `led` opened. */
    boolean beats(Card led, char trump) {
        return suit == led.suit ? rank > led.rank : suit == trump;
    }

    @Override
    public String toString() {
        return "" + RANKS.charAt(rank - 3) + suit;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Card && hashCode() == other.hashCode();
    }

    @Override
    public int hashCode() {
        return 16 * suit + rank;
    }
}
