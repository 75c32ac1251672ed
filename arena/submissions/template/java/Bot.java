import java.util.*;

/**
 * Wins a trick as cheaply as it can, and otherwise plays low. Each game gets a new Bot.
 *
 * <p>For a random choice use view.random, so that games repeat. View.java lists all you may know.
 *
 * <p>Padan.option("caution", 0.5) is an option that `--set` or `arena tune` gives, and
 * Padan.limit("move_ms") is the time that a move may take.
 */
public class Bot {
    /** view.piles maps a number, 0 to 3, to its six cards. Return one of the numbers. */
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
