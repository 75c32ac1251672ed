import java.io.*;
import java.util.Random;

/** Talks to the arena. You need not change this file. */
public class Padan {
    private static Json game;

    /** The option of that name, or `usual` if the bot was given none. */
    static String option(String name, String usual) {
        Json given = game.get("options").get(name);
        return given == null ? usual : given.text;
    }

    static double option(String name, double usual) {
        return Double.parseDouble(option(name, "" + usual));
    }

    static int option(String name, int usual) {
        return (int) Math.round(option(name, (double) usual));
    }

    static boolean option(String name, boolean usual) {
        return Boolean.parseBoolean(option(name, "" + usual));
    }

    /** "move_ms", "game_ms", "start_ms" or "memory_mb". Integer.MAX_VALUE stands for no limit. */
    static int limit(String name) {
        Json limit = game.get("limits").get(name);
        return limit.text.equals("null") ? Integer.MAX_VALUE : limit.number();
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        // Standard output is for replies, so what the bot prints goes to standard error.
        PrintStream replies = System.out;
        System.setOut(System.err);
        Bot bot = null;
        Random random = null;
        for (String line; (line = requests.readLine()) != null; ) {
            Json request = new Json(line);
            String move = "null";
            switch (request.get("type").text) {
                case "game":
                    game = request;
                    random = new Random(Long.parseLong(request.get("seed").text));
                    bot = new Bot();
                    break;
                case "pile":
                    move = "" + bot.choosePile(new View(request.get("view"), random));
                    break;
                case "card":
                    move = "\"" + bot.playCard(new View(request.get("view"), random)) + "\"";
                    break;
            }
            replies.println("{\"id\":" + request.get("id").text + ",\"move\":" + move + "}");
            replies.flush();
        }
    }
}
