// Talks to the referee, in one line of JSON at a time. Your own code goes in Bot.java.
import java.io.*;
import java.util.*;

public class Loop {
    /** It has the referee's seed, so that a match can be repeated. */
    static final Random rng = new Random();

    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        PrintStream out = new PrintStream(System.out, true, "UTF-8");
        Json match = Json.parse(in.readLine());
        rng.setSeed((long) match.get("seed").number());
        Bot bot = new Bot();
        out.println("{\"protocol\": 1}");
        for (String line; (line = in.readLine()) != null; ) {
            match.fields.putAll(Json.parse(line).fields);
            Json moves = match.get(match.get("legal_moves").isNull() ? "sample_moves" : "legal_moves");
            out.println("{\"move\": " + bot.choose(match.get("view"), moves, match) + "}");
        }
    }
}

class Json {
    /** Of an array. */
    final List<Json> items = new ArrayList<>();
    /** Of an object. */
    final Map<String, Json> fields = new LinkedHashMap<>();
    private final String source;
    private int start, end;

    static Json parse(String text) { return new Json(text, 0); }

    int size() { return items.size() + fields.size(); }
    boolean isNull() { return toString().equals("null"); }
    boolean truth() { return toString().equals("true"); }
    double number() { return Double.parseDouble(toString()); }
    Json get(int index) { return items.get(index); }
    Json get(String key) { return Objects.requireNonNull(fields.get(key), key); }
    @Override public String toString() { return source.substring(start, end); }

    String text() {
        if (source.charAt(start) != '"') return toString();
        StringBuilder out = new StringBuilder();
        for (int i = start + 1; i < end - 1; i++) {
            char c = source.charAt(i);
            if (c != '\\') out.append(c);
            else if ((c = source.charAt(++i)) == 'u')
                out.append((char) Integer.parseInt(source.substring(i + 1, (i += 4) + 1), 16));
            else out.append("\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(c)));
        }
        return out.toString();
    }

    private Json(String text, int from) {
        source = text;
        end = from;
        char first = next();
        start = end++;
        if (first == '[' || first == '{') {
            while ("]}".indexOf(next()) < 0) {
                if (first == '[') items.add(child());
                else fields.put(child().text(), child());
            }
            end++;
        } else if (first == '"') {
            for (char c; (c = source.charAt(end++)) != '"'; ) if (c == '\\') end++;
        } else {
            while (end < source.length() && " \t\r\n,]}".indexOf(source.charAt(end)) < 0) end++;
        }
    }

    private char next() {
        while (" \t\r\n,:".indexOf(source.charAt(end)) >= 0) end++;
        return source.charAt(end);
    }

    private Json child() {
        Json child = new Json(source, end);
        end = child.end;
        return child;
    }
}
