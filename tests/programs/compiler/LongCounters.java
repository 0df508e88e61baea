import java.util.function.LongBinaryOperator;

/** Loops that count in a long get hot on small numbers, and then meet those at and beyond the ends of an int. */
public class LongCounters {
    static final long[] EDGES = {
        Integer.MAX_VALUE - 2070L,
        Integer.MIN_VALUE + 2048L,
        0,
        Integer.MAX_VALUE - 2048L,
        Integer.MAX_VALUE - 10L,
        Integer.MIN_VALUE - 10L,
        1L << 32,
        Long.MIN_VALUE + 5000,
        Long.MAX_VALUE - 5000
    };
    static final int[] NUMBERS = new java.util.Random(1).ints(64).toArray();

    static void test(String name, LongBinaryOperator loop) {
        long hash = 0;
        for (int i = 0; i < 20_000; i++) {
            hash = hash * 31 + loop.applyAsLong(i % 7, 10 + (i % 50));
        }
        for (long start : EDGES) {
            for (long length : new long[] { 20, 0, -5, 21 }) {
                try {
                    hash = hash * 31 + loop.applyAsLong(start, start + length);
                } catch (ArrayIndexOutOfBoundsException thrown) {
                    hash++;
                }
            }
        }
        System.out.println(name + " " + hash);
    }

    public static void main(String[] args) {
        test("up", (start, end) -> {
            long sum = 0, i = start;
            for (; i < end; i++) {
                sum += i * i;
            }
            return sum + i;
        });
        test("down", (start, end) -> {
            long sum = 0, i = end;
            for (; start <= i; i -= 1024) {
                sum ^= i >>> 3;
            }
            return sum + i;
        });
        test("long strides", (start, end) -> {
            long i = start;
            while (i <= end) {
                i += 1024;
            }
            return i;
        });
        test("index", (start, end) -> {
            long sum = 0;
            for (long i = start; i < end; i++) {
                sum += NUMBERS[(int) i];
            }
            return sum;
        });
        test("nested", (start, end) -> {
            long sum = 0;
            for (long i = start; i < end; i += 3) {
                for (long j = i; j > start; j -= 2) {
                    if ((i ^ j) % 11 == 10) {
                        break;
                    }
                    sum += i - 3 * j;
                }
            }
            return sum;
        });
    }
}
