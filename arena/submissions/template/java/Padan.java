import java.io.*;
import java.util.Random;

/** Talks to the arena. You need not change this file. */
public class Padan {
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
