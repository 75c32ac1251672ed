import java.text.ParsePosition;
import java.util.*;

/** A JSON value as the arena writes it, with no spaces. You need not change this file. */
final class Json {
    /** A string without its quotes, with escapes left as they are; or a number, true or null. */
    String text = "";
    final List<Json> items = new ArrayList<>();
    final Map<String, Json> fields = new LinkedHashMap<>();

    Json(String line) {
        this(line, new ParsePosition(0));
    }

    private Json(String line, ParsePosition position) {
        int start = position.getIndex(), end = start + 1;
        char first = line.charAt(start);
        if (first == '{' || first == '[') {
            while ("}]".indexOf(line.charAt(end)) < 0) {
                position.setIndex(line.charAt(end) == ',' ? end + 1 : end);
                Json value = new Json(line, position);
                if (first == '[') {
                    items.add(value);
                } else {
                    position.setIndex(position.getIndex() + 1);
                    fields.put(value.text, new Json(line, position));
                }
                end = position.getIndex();
            }
            end++;
        } else if (first == '"') {
            while (line.charAt(end) != '"') end += line.charAt(end) == '\\' ? 2 : 1;
            text = line.substring(start + 1, end++);
        } else {
            while (",}]".indexOf(line.charAt(end)) < 0) end++;
            text = line.substring(start, end);
        }
        position.setIndex(end);
    }

    Json get(String key) {
        return fields.get(key);
    }

    int number() {
        return Integer.parseInt(text);
    }
}
