import java.nio.charset.*;
import java.util.*;

/** String and array intrinsics at every length up to 70 with the interesting element at every position. */
public class StringIntrinsics {
    static final Map<String, long[]> hashes = new TreeMap<>();

    static void add(String name, int... values) {
        long[] hash = hashes.computeIfAbsent(name, key -> new long[1]);
        for (int value : values) {
            hash[0] = hash[0] * 1_000_003 + value;
        }
    }

    static void strings(char[] plain, int at, char odd) {
        char[] changed = plain.clone();
        changed[at] = odd;
        String a = new String(plain), b = new String(changed), tail = b.substring(at), needle = b.substring(
            Math.max(0, at - 17),
            at + 1
        );
        add(
            "equals",
            a.equals(b) ? 1 : 0,
            b.equals(new String(changed)) ? 1 : 0,
            b.startsWith(needle, at - 17) ? 1 : 0
        );
        add("compareTo", a.compareTo(b), b.compareTo(a), b.compareTo(b.substring(0, at)), tail.compareTo(b));
        add(
            "indexOf char",
            b.indexOf(odd),
            b.indexOf(odd, at + 1),
            a.indexOf(odd),
            b.indexOf(odd & 0xff),
            b.lastIndexOf('b'),
            b.indexOf(0)
        );
        add(
            "indexOf string",
            b.indexOf(needle),
            a.indexOf(needle),
            b.indexOf(tail, 1),
            b.indexOf("cab", at),
            b.indexOf(tail + "a"),
            b.indexOf("", 99)
        );
        add(
            "hashCode",
            b.hashCode(),
            Arrays.hashCode(b.toCharArray()),
            new StringBuilder(a).append(odd).append(tail).append(at).toString().hashCode()
        );
        for (Charset charset : List.of(
            StandardCharsets.UTF_8,
            StandardCharsets.ISO_8859_1,
            StandardCharsets.US_ASCII
        )) {
            byte[] encoded = b.getBytes(charset);
            add(
                "encode " + charset,
                encoded.length,
                encoded[at],
                encoded[encoded.length - 1],
                new String(encoded, charset).compareTo(b)
            );
        }
        add(
            "char arrays",
            Arrays.mismatch(plain, changed),
            Arrays.equals(plain, changed) ? 1 : 0,
            Arrays.compare(plain, at / 2, plain.length, changed, at / 2, plain.length)
        );
    }

    static void arrays(byte[] source, int length, int at) {
        byte[] bytes = Arrays.copyOfRange(source, at, at + length), other = bytes.clone();
        other[at] ^= 0x80;
        add(
            "byte arrays",
            Arrays.mismatch(bytes, other),
            Arrays.compareUnsigned(bytes, other),
            Arrays.equals(bytes, other) ? 1 : 0
        );
        byte[] buffer = source.clone();
        System.arraycopy(buffer, at % 9, buffer, at / 9, length);
        Arrays.fill(buffer, at + 70, length + 70, (byte) at);
        add("overlapping copy and fill", Arrays.hashCode(buffer), Arrays.hashCode(Arrays.copyOf(bytes, at * 2)));
    }

    public static void main(String[] args) {
        byte[] source = new byte[150];
        new Random(3).nextBytes(source);
        Set<String> reports = new LinkedHashSet<>();
        for (int pass = 0; pass < 4; pass++) {
            hashes.clear();
            for (int length = 1; length <= 70; length++) {
                char[] latin = "abc".repeat(24).substring(0, length).toCharArray(), wide = latin.clone();
                wide[length / 2] = '\u0161'; // its low byte is 'a'
                for (int at = 0; at < length; at++) {
                    for (char odd : new char[] { 'z', '\u00e9', '\u8061' }) {
                        strings(latin, at, odd);
                    }
                    strings(wide, at, '\u6100');
                    arrays(source, length, at);
                }
            }
            StringBuilder report = new StringBuilder();
            hashes.forEach((name, hash) -> report.append(name).append(' ').append(hash[0]).append('\n'));
            reports.add(report.toString());
        }
        reports.forEach(System.out::print);
    }
}
