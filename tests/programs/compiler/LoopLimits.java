import java.util.*;

/** Counted loops whose induction variable, limit or index wraps around, after training on ordinary ranges. */
public class LoopLimits {
    interface Loop {
        long run(int from, int to);
    }

    static final int MAX = Integer.MAX_VALUE, MIN = Integer.MIN_VALUE, CUT_OFF = 50;
    static final int[] DATA = new int[64];
    static long progress;

    /** Gives a background compiler the time to install its code. */
    static void pause() {
        java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
    }

    static void test(String name, Loop loop) {
        long trained = 0;
        for (int i = 1; i <= 60_000; i++) {
            trained += loop.run(i & 3, 10 + (i & 7));
            if (i % 18_000 == 0) {
                pause();
            }
        }
        StringJoiner line = new StringJoiner(" ", name + ": " + trained + " | ", "");
        int[][] ranges = {
            { MAX - 9, MAX },
            { MAX - 10, MAX - 1 },
            { MAX, MAX },
            { MIN, MIN + 9 },
            { MIN + 1, MIN + 11 },
            { MIN, MIN },
            { MAX - 3, MIN + 3 },
            { MIN, MAX },
            { -3, 5 },
            { 5, 5 },
            { 9, 2 },
            { 50, 70 }
        };
        for (int[] range : ranges) {
            progress = 0;
            try {
                line.add("" + loop.run(range[0], range[1]));
            } catch (IndexOutOfBoundsException e) {
                line.add("thrown@" + progress);
            }
        }
        System.out.println(line);
    }

    public static void main(String[] args) {
        Arrays.setAll(DATA, i -> i * 7 + 1);
        test("inclusive", (from, to) -> {
            long s = 0;
            int n = 0;
            for (int i = from; i <= to; i++) {
                s += i;
                if (++n == CUT_OFF) {
                    break;
                }
            }
            return s;
        });
        test("stride 4", (from, to) -> {
            long s = 0;
            int n = 0;
            for (int i = from; i < to; i += 4) {
                s += i;
                if (++n == CUT_OFF) {
                    break;
                }
            }
            return s;
        });
        test("downwards", (from, to) -> {
            long s = 0;
            int n = 0;
            for (int i = to; i >= from; i -= 3) {
                s += i;
                if (++n == CUT_OFF) {
                    break;
                }
            }
            return s;
        });
        test("not equal", (from, to) -> {
            long s = 0;
            int n = 0;
            for (int i = from; i != to; i++) {
                s += i;
                if (++n == CUT_OFF) {
                    break;
                }
            }
            return s;
        });
        test("do-while", (from, to) -> {
            int i = from, n = 0;
            do {
                i += 2;
            } while (i < to && ++n < CUT_OFF);
            return i;
        });
        test("limit plus one", (from, to) -> {
            int n = 0;
            for (int i = from; i < to + 1 && n < CUT_OFF; i++) {
                n++;
            }
            return n;
        });
        test("huge stride", (from, to) -> {
            long s = 0;
            int n = 0;
            for (int i = from; i < to; i += 0x50000001) {
                s += i;
                if (++n == CUT_OFF) {
                    break;
                }
            }
            return s;
        });
        test("widened product", (from, to) -> {
            long s = 0;
            int n = 0;
            for (int i = from; i < to && n++ < CUT_OFF; i++) {
                s += (long) (i * 3 + 5);
            }
            return s;
        });
        test("byte counter", (from, to) -> {
            long s = 0;
            int n = 0;
            for (byte i = (byte) (from + 120); i < (to & 255) + 120 && n++ < CUT_OFF; i++) {
                s += i;
            }
            return s;
        });
        test("long counter", (from, to) -> {
            long s = 0;
            int n = 0;
            for (long i = (long) from << 32; i <= ((long) to << 32) && n++ < CUT_OFF; i += 1L << 32) {
                s += i >> 20;
            }
            return s;
        });
        test("index", (from, to) -> {
            for (int i = from; i < to; i++) {
                progress += DATA[i];
            }
            return progress;
        });
        test("offset index", (from, to) -> {
            for (int i = from; i < to; i++) {
                progress += DATA[i - from + 2];
            }
            return progress;
        });
        test("scaled index", (from, to) -> {
            for (int i = from; i < to; i++) {
                progress += DATA[2 * i + 1];
            }
            return progress;
        });
        test("reversed index", (from, to) -> {
            for (int i = from; i < to; i++) {
                progress += DATA[to - i];
            }
            return progress;
        });
        test("absolute remainder", (from, to) -> DATA[Math.abs(from) % 63] + DATA[(to >>> 1) % 64]);
        test("folded range check", (from, to) ->
            from + 5 < to + 5 ? from - to < 0 ? 1 : 2 : from >= 0 && from < to ? 3 : 4
        );
    }
}
