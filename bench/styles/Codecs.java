// flags: -Xmx256m
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Parsers, compressors, ciphers and a bytecode machine. */
public class Codecs {
    static final String TABLE = table();
    static final byte[] BYTES = TABLE.getBytes(StandardCharsets.UTF_8);

    static String table() {
        String[] names = { "anvil", "\"bolt, hex\"", "crate", "drill", "\"a \"\"good\"\" file\"", "gasket" };
        SplittableRandom random = new SplittableRandom(7);
        StringBuilder text = new StringBuilder();
        for (int row = 0; row < 400; row++) {
            text.append(row).append(',').append(names[random.nextInt(names.length)]).append(',');
            text.append(random.nextInt(5000)).append(',').append(random.nextInt(9999) / 100.0).append('\n');
        }
        return text.toString();
    }

    static List<List<String>> parseTable(String text) {
        List<List<String>> rows = new ArrayList<>();
        List<String> row = new ArrayList<>();
        StringBuilder field = new StringBuilder();
        boolean quoted = false;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"') {
                quoted = !quoted;
            } else if (quoted || (c != ',' && c != '\n')) {
                field.append(c);
            } else {
                row.add(field.toString());
                field.setLength(0);
                if (c == '\n') {
                    rows.add(row);
                    row = new ArrayList<>();
                }
            }
        }
        return rows;
    }

    static long csv(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            for (List<String> row : parseTable(TABLE)) {
                sum += row.get(1).length() + Integer.parseInt(row.get(2)) * Math.round(Double.parseDouble(row.get(3)));
            }
        }
        return sum;
    }

    /** Writes literals, and pairs of a length and a distance. Returns how many bytes that took. */
    static int compress(byte[] in, byte[] out, int[] recent) {
        Arrays.fill(recent, -1);
        int size = 0;
        for (int at = 0; at < in.length - 3;) {
            int hash = (((in[at] << 16) | (in[at + 1] << 8) | in[at + 2]) * 0x9e3779b1) >>> 20;
            int match = recent[hash], length = 0;
            recent[hash] = at;
            while (match >= 0 && length < 127 && at + length < in.length && in[match + length] == in[at + length]) {
                length++;
            }
            if (length < 4) {
                out[size++] = in[at++];
            } else {
                out[size++] = (byte) -length;
                out[size++] = (byte) (at - match);
                out[size++] = (byte) ((at - match) >> 8);
                at += length;
            }
        }
        return size;
    }

    static int expand(byte[] in, int size, byte[] out) {
        int end = 0;
        for (int at = 0; at < size;) {
            byte code = in[at++];
            if (code >= 0) {
                out[end++] = code;
                continue;
            }
            int distance = (in[at++] & 0xff) | ((in[at++] & 0xff) << 8);
            for (int i = code; i < 0; i++, end++) {
                out[end] = out[end - distance];
            }
        }
        return end;
    }

    static long lempelZiv(int n) {
        byte[] packed = new byte[BYTES.length], unpacked = new byte[BYTES.length];
        int[] recent = new int[1 << 12];
        long sum = 0;
        for (int i = 0; i < n; i++) {
            int size = compress(BYTES, packed, recent);
            sum += size + unpacked[i % expand(packed, size, unpacked)];
        }
        return sum;
    }

    static void quarterRound(int[] x, int a, int b, int c, int d) {
        x[d] = Integer.rotateLeft(x[d] ^ (x[a] += x[b]), 16);
        x[b] = Integer.rotateLeft(x[b] ^ (x[c] += x[d]), 12);
        x[d] = Integer.rotateLeft(x[d] ^ (x[a] += x[b]), 8);
        x[b] = Integer.rotateLeft(x[b] ^ (x[c] += x[d]), 7);
    }

    /** One operation scrambles a block of sixteen words with twenty add-rotate-xor rounds. */
    static long cipher(int n) {
        int[] state = new SplittableRandom(3).ints(16).toArray();
        for (int i = 0; i < n; i++) {
            int[] x = state.clone();
            for (int round = 0; round < 10; round++) {
                quarterRound(x, 0, 4, 8, 12);
                quarterRound(x, 1, 5, 9, 13);
                quarterRound(x, 2, 6, 10, 14);
                quarterRound(x, 3, 7, 11, 15);
                quarterRound(x, 0, 5, 10, 15);
                quarterRound(x, 1, 6, 11, 12);
                quarterRound(x, 2, 7, 8, 13);
                quarterRound(x, 3, 4, 9, 14);
            }
            for (int j = 0; j < 16; j++) {
                state[j] += x[j];
            }
        }
        return Arrays.hashCode(state);
    }

    static long dataStreams(int n) throws IOException {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            for (int k = 0; k < 100; k++) {
                out.writeInt(i + k);
                out.writeUTF("record");
                out.writeLong((long) k << 33);
            }
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
            while (in.available() > 0) {
                sum += in.readInt() + in.readUTF().length() + in.readLong();
            }
        }
        return sum;
    }

    static final int PUSH = 0, LOAD = 1, STORE = 2, ADD = 3, MULTIPLY = 4, XOR = 5, LESS = 6, JUMP_IF = 7, HALT = 8;
    /** do { v1 = v1 * 33 ^ v0; v0 = v0 + 1; } while (v0 < 500) */
    static final int[] PROGRAM = {
        LOAD,
        1,
        PUSH,
        33,
        MULTIPLY,
        LOAD,
        0,
        XOR,
        STORE,
        1,
        LOAD,
        0,
        PUSH,
        1,
        ADD,
        STORE,
        0,
        LOAD,
        0,
        PUSH,
        500,
        LESS,
        JUMP_IF,
        0,
        HALT
    };

    static long execute(int[] code, long[] variables, long[] stack) {
        int pc = 0, top = -1;
        while (true) {
            switch (code[pc++]) {
                case PUSH -> stack[++top] = code[pc++];
                case LOAD -> stack[++top] = variables[code[pc++]];
                case STORE -> variables[code[pc++]] = stack[top--];
                case ADD -> stack[--top] += stack[top + 1];
                case MULTIPLY -> stack[--top] *= stack[top + 1];
                case XOR -> stack[--top] ^= stack[top + 1];
                case LESS -> stack[--top] = stack[top] < stack[top + 1] ? 1 : 0;
                case JUMP_IF -> pc = stack[top--] != 0 ? code[pc] : pc + 1;
                default -> {
                    return variables[1];
                }
            }
        }
    }

    static long stackMachine(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += execute(PROGRAM, new long[] { 0, i }, new long[8]);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.8);
        Harness.time("csv", 3, Codecs::csv);
        Harness.time("lempel-ziv", 5, Codecs::lempelZiv);
        Harness.time("cipher", 100, Codecs::cipher);
        Harness.time("data-streams", 10, Codecs::dataStreams);
        Harness.time("stack-machine", 10, Codecs::stackMachine);
    }
}
