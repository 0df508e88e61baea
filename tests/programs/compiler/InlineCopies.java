import java.util.Arrays;
import java.util.function.IntConsumer;

/** Compiled array copies of every short length and overlap, and the copies that must fail. */
public class InlineCopies {
    static final int SIZE = 160;
    static Object[] old = new Object[4096];

    static long copyAll(int from, int to, int length) {
        byte[] bytes = new byte[SIZE];
        char[] chars = new char[SIZE];
        long[] longs = new long[SIZE];
        Integer[] boxes = new Integer[SIZE];
        for (int i = 0; i < SIZE; i++) {
            longs[i] = chars[i] = (char) (boxes[i] = i * 7).intValue();
            bytes[i] = (byte) i;
        }
        System.arraycopy(bytes, from, bytes, to, length);
        System.arraycopy(chars, from, chars, to, length);
        System.arraycopy(longs, from, longs, to, length);
        System.arraycopy(boxes, from, boxes, to, length);
        System.arraycopy(boxes, to, old, from * 61, length);
        long sum = Arrays.hashCode(bytes.clone()) + 31L * Arrays.hashCode(Arrays.copyOf(chars, length));
        return (sum * 31 + Arrays.hashCode(longs)) * 31 + Arrays.hashCode(boxes.clone());
    }

    static void copyInts(int[] from, int start, Object to, int length) {
        System.arraycopy(from, start, to, 1, length);
    }

    static void copyObjects(Object[] from, Object[] to) {
        System.arraycopy(from, 0, to, 0, from.length);
    }

    /** The action fails only in its last round, once it has been compiled. */
    static void failAtLast(IntConsumer action) {
        try {
            for (int round = 30_000; round >= 0; round--) {
                action.accept(round);
            }
            System.out.println("no failure");
        } catch (RuntimeException e) {
            System.out.println(e instanceof NullPointerException ? "null" : e);
        }
    }

    public static void main(String[] args) {
        System.gc();
        long sum = 0;
        for (int length = 0; length <= 100; length++) {
            for (int from = 0; from < 40; from += 3) {
                for (int to = 0; to < 40; to++) {
                    sum = sum * 3 + copyAll(from, to, length);
                }
            }
        }
        System.out.println(sum + " " + Arrays.hashCode(old));

        int[] ints = new int[8];
        failAtLast(round -> copyInts(ints, round == 0 ? -1 : 0, ints, 4));
        failAtLast(round -> copyInts(ints, 0, ints, round == 0 ? 8 : 7));
        failAtLast(round -> copyInts(ints, 2, ints, round == 0 ? -1 : 0));
        failAtLast(round -> copyInts(ints, round == 0 ? Integer.MAX_VALUE : 8, ints, 0));
        failAtLast(round -> copyInts(ints, 0, round == 0 ? new float[8] : ints, 4));
        failAtLast(round -> copyInts(ints, 0, round == 0 ? "text" : ints, 4));
        failAtLast(round -> copyInts(round == 0 ? null : ints, 0, ints, 4));
        Object[] mixed = { "text", 1 };
        String[] strings = new String[2];
        failAtLast(round -> copyObjects(mixed, round == 0 ? strings : new Object[2]));
        System.out.println(Arrays.toString(strings));
    }
}
