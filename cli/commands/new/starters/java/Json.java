import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Just enough JSON to talk to fairply. It reads any valid JSON, and does not notice every fault in other text.
 *
 * @param text a string's contents, or a number, true, false or null as it was written
 * @param items an array's or an object's values
 * @param keys an object's keys, in the order of its items
 */
public record Json(String text, List<Json> items, List<String> keys) {
    private Json(String text) {
        this(text, List.of(), List.of());
    }

    /** An object's field. One that is missing is empty. */
    public Json get(String key) {
        int index = keys.indexOf(key);
        return index < 0 ? new Json("") : items.get(index);
    }

    public long integer() {
        return Long.parseLong(text);
    }

    public static Json parse(String line) {
        return new Parser(line).readValue();
    }

    /** A map, a collection, a number, a boolean or null as JSON. Anything else becomes a string. */
    public static String write(Object value) {
        if (value instanceof Map<?, ?> map) {
            StringJoiner fields = new StringJoiner(",", "{", "}");
            for (Map.Entry<?, ?> field : map.entrySet()) {
                fields.add(String.join(":", quote(String.valueOf(field.getKey())), write(field.getValue())));
            }
            return fields.toString();
        }
        if (value instanceof Collection<?> collection) {
            StringJoiner values = new StringJoiner(",", "[", "]");
            for (Object item : collection) values.add(write(item));
            return values.toString();
        }
        boolean isNumber = value instanceof Number number && Double.isFinite(number.doubleValue());
        return isNumber || value instanceof Boolean || value == null ? String.valueOf(value) : quote(value.toString());
    }

    private static String quote(String plain) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : plain.toCharArray()) {
            if (c == '"' || c == '\\' || c < 0x20) quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
            else quoted.append(c);
        }
        return quoted.append('"').toString();
    }

    private static class Parser {
        private final String line;
        private int at = 0;

        Parser(String line) {
            this.line = line;
        }

        Json readValue() {
            boolean isObject = skip('{');
            if (isObject || skip('[')) {
                Json value = new Json("", new ArrayList<>(), new ArrayList<>());
                while (!skip(isObject ? '}' : ']')) {
                    if (isObject) value.keys.add(readValue().text);
                    skip(':');
                    value.items.add(readValue());
                    skip(',');
                }
                return value;
            }
            StringBuilder text = new StringBuilder();
            if (skip('"')) {
                for (char c; (c = take()) != '"'; ) text.append(c == '\\' ? readEscape() : c);
            } else {
                do text.append(take());
                while (at < line.length() && !nextIsOneOf(",]} \t\r\n"));
            }
            return new Json(text.toString());
        }

        private char readEscape() {
            char letter = take();
            if (letter == 'u') {
                char[] digits = {take(), take(), take(), take()};
                return (char) Integer.parseInt(new String(digits), 16);
            }
            int control = "bfnrt".indexOf(letter);
            return control < 0 ? letter : "\b\f\n\r\t".charAt(control);
        }

        /** Skips spaces, and then {@code wanted} if that comes next. */
        private boolean skip(char wanted) {
            while (nextIsOneOf(" \t\r\n")) at++;
            boolean found = at < line.length() && line.charAt(at) == wanted;
            if (found) at++;
            return found;
        }

        private boolean nextIsOneOf(String characters) {
            return at < line.length() && characters.indexOf(line.charAt(at)) >= 0;
        }

        private char take() {
            if (at == line.length()) throw new IllegalArgumentException("the JSON ends too early");
            return line.charAt(at++);
        }
    }
}
