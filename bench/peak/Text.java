// flags: -Xmx256m
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Building, matching and parsing strings. */
public class Text {
    static final String[] VERBS = { "GET", "POST", "PUT", "DELETE" };
    static final Pattern LOG_LINE = Pattern.compile(
        "(\\d+(?:\\.\\d+){3}) \"([A-Z]+) (/[\\w/]*)(?:\\?id=(\\w+))?\" (\\d{3}) (\\d+)"
    );

    /** Builds one line of a web server's log and takes it apart again. */
    static long logLines(int n) {
        long seed = 2, sum = 0;
        for (int i = 0; i < n; i++) {
            seed = Harness.next(seed);
            StringBuilder line = new StringBuilder("10.");
            line.append(seed >>> 56).append('.').append((seed >> 48) & 255).append('.').append((seed >> 40) & 255);
            line.append(" \"").append(VERBS[(int) ((seed >> 38) & 3)]).append(" /shop/item" + ((seed >> 28) & 1023));
            if (i % 3 == 0) {
                line.append("?id=").append(Long.toHexString(seed >>> 30));
            }
            line.append("\" ").append(200 + (i & 3) * 100).append(' ').append((seed >> 20) & 0xFFFF);
            Matcher m = LOG_LINE.matcher(line.toString());
            Harness.check(m.matches(), "a line did not match");
            sum += m.group(1).hashCode() + m.group(3).split("/").length + Integer.parseInt(m.group(6));
        }
        return sum;
    }

    static final class JsonParser {
        private final String text;
        private int at;

        JsonParser(String text) {
            this.text = text;
        }

        Object value() {
            switch (peek()) {
                case '{':
                    Map<String, Object> object = new LinkedHashMap<>();
                    do {
                        at++;
                        String key = (String) value();
                        Harness.check(peek() == ':', "expected a colon");
                        at++;
                        object.put(key, value());
                    } while (peek() == ',');
                    at++;
                    return object;
                case '[':
                    List<Object> array = new ArrayList<>();
                    do {
                        at++;
                        array.add(value());
                    } while (peek() == ',');
                    at++;
                    return array;
                case '"':
                    return string();
                case 't':
                    return word("true", true);
                case 'f':
                    return word("false", false);
                case 'n':
                    return word("null", null);
                default:
                    return number();
            }
        }

        private char peek() {
            while (Character.isWhitespace(text.charAt(at))) {
                at++;
            }
            return text.charAt(at);
        }

        private Object word(String word, Object meaning) {
            Harness.check(text.startsWith(word, at), "unknown word");
            at += word.length();
            return meaning;
        }

        private String string() {
            StringBuilder out = new StringBuilder();
            for (char c = text.charAt(++at); c != '"'; c = text.charAt(++at)) {
                if (c == '\\' && (c = text.charAt(++at)) == 'n') {
                    c = '\n';
                }
                out.append(c);
            }
            at++;
            return out.toString();
        }

        private Object number() {
            int start = at;
            while ("-.0123456789".indexOf(text.charAt(at)) >= 0) {
                at++;
            }
            String digits = text.substring(start, at);
            if (digits.contains(".")) {
                return Double.valueOf(digits);
            }
            return Long.valueOf(digits);
        }
    }

    static String document() {
        List<String> users = new ArrayList<>();
        for (int i = 0; i < 60; i++) {
            users.add(
                "{\"id\": " +
                i * 7919 +
                ", \"name\": \"user \\\"" +
                i +
                "\\\"\\n\", \"active\": " +
                (i % 3 == 0) +
                ", \"score\": -" +
                i +
                ".25, \"manager\": null, \"tags\": [\"red\", \"green\", {\"depth\": [1, 2, " +
                i +
                "]}]}"
            );
        }
        return "[" + String.join(",\n  ", users) + "]";
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.5);
        Harness.time("build-and-regex", 300, Text::logLines);
        String document = document();
        Harness.time("json", 3, n -> {
            long sum = 0;
            for (int i = 0; i < n; i++) {
                sum += new JsonParser(document).value().hashCode();
            }
            return sum;
        });
    }
}
