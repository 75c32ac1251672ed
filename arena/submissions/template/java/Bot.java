import java.util.*;

/**
 * Wins a trick as cheaply as it can, and otherwise plays low. Each game gets a new Bot.
 *
 * <p>For a random choice use view.random, so that games repeat. View.java lists all you may know.
 */
public class Bot {
    /** view.piles maps a position to its six cards. Return one of the positions. */
    int choosePile(View view) {
        return view.piles.firstKey();
    }

    /** Return one of view.legal. view.led is null if you lead. */
    Card playCard(View view) {
        Comparator<Card> byRank = Comparator.comparingInt(card -> card.rank);
        if (view.led == null) return Collections.max(view.legal, byRank);
        List<Card> winners = new ArrayList<>(view.legal);
        winners.removeIf(card -> !card.beats(view.led, view.trump));
        return Collections.min(winners.isEmpty() ? view.legal : winners, byRank);
    }
}
