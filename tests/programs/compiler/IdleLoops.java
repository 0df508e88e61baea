// flags: -Xbatch
/** Loops that only count give the same results once the compiler has replaced them by arithmetic. */
public class IdleLoops {
    static final int[] EDGES = { Integer.MIN_VALUE + 20, -1000, -1, 0, 1, 77, Integer.MAX_VALUE - 120 };

    static long rising(int from, int to, int step) {
        int i = from;
        int sum = 5;
        long rest = Long.MAX_VALUE;
        for (; i < to; i += 3) {
            sum += step;
            rest -= step;
        }
        return 31L * i + sum + rest;
    }

    static long falling(int from, int to, long step) {
        int i = from;
        long sum = 0;
        for (; i >= to; i -= 11) {
            sum = step + sum;
        }
        return 31L * i + sum;
    }

    static long testedLast(int from, int to) {
        int i = from;
        int count = 0;
        do {
            count += 1_000_000_007;
            i += 2;
        } while (i <= to);
        return 31L * i + count;
    }

    static int nested(int rows, int columns) {
        int cells = 0;
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                cells++;
            }
        }
        return cells;
    }

    /** Near the largest limit the counter wraps around, and passes through all numbers once more. */
    static int wrapping(int from, int to) {
        int count = 0;
        for (int i = from; i < to; i += 65_535) {
            count++;
        }
        return count;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 60_000; i++) {
            int from = EDGES[i % EDGES.length] + (i % 13);
            int length = (i % 47) - 5;
            sum = 31 * sum + rising(from, from + length, i * 1_000_003);
            sum = 31 * sum + falling(from + 60, from + 60 - length, i * 0x1234_5678_9abcL);
            sum = 31 * sum + testedLast(from, from + length);
            sum = 31 * sum + nested(i % 9, length) + wrapping(0, i * 20);
        }
        System.out.println(sum);
        System.out.println(wrapping(Integer.MIN_VALUE, Integer.MAX_VALUE - 70_000));
        System.out.println(wrapping(Integer.MAX_VALUE - 30_001, Integer.MAX_VALUE - 30_000));
    }
}
