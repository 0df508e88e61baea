import java.util.*;

/** Switches at the ends of the int range, finally and try-with-resources, stack shuffles and evaluation order. */
public class ControlFlow {
    static final StringBuilder log = new StringBuilder();

    enum Colour {
        RED,
        GREEN,
        BLUE
    }

    long wide;
    int narrow;
    static double shared;

    record Resource(String name, boolean fails) implements AutoCloseable {
        public void close() {
            log.append(" close-").append(name);
            if (fails) {
                throw new IllegalStateException(name);
            }
        }
    }

    static int top(int v) {
        return switch (v) {
            case 2147483644 -> 1;
            case 2147483645 -> 2;
            case 2147483646 -> 3;
            case 2147483647 -> 4;
            default -> 0;
        };
    }

    static int bottom(int v) {
        return switch (v) {
            case -2147483648 -> 1;
            case -2147483647 -> 2;
            case -2147483646 -> 3;
            case -2147483645 -> 4;
            default -> 0;
        };
    }

    static int sparse(int v) {
        return switch (v) {
            case -2147483648 -> 1;
            case -1000 -> 2;
            case 0 -> 3;
            case 65536 -> 4;
            case 2147483647 -> 5;
            default -> 0;
        };
    }

    static int fallThrough(int v) {
        int r = 0;
        switch (v) {
            case -1:
                r += 1;
            default:
                r += 2;
            case 0:
                r += 4;
                break;
            case 1:
                r += 8;
            case 3:
                r += 16;
        }
        return r;
    }

    static int text(String s) {
        return switch (s) {
            case "Aa" -> 1;
            case "BB" -> 2;
            case "", "\0" -> 3;
            default -> 0;
        };
    }

    static int finallies(int mode) {
        outer: for (int i = 0; i < 3; i++) {
            try {
                try {
                    if (mode == 0) {
                        return i;
                    }
                    if (mode == 1) {
                        continue;
                    }
                    if (mode == 2) {
                        break outer;
                    }
                    throw mode == 3 ? new IllegalStateException() : new ArithmeticException();
                } catch (IllegalStateException e) {
                    log.append(" catch");
                    throw new UnsupportedOperationException();
                } finally {
                    log.append(" inner").append(i++);
                    if (mode == 5) {
                        return 50;
                    }
                }
            } catch (UnsupportedOperationException | ArithmeticException e) {
                log.append(' ').append(e.getClass().getSimpleName());
            } finally {
                log.append(" outer");
            }
        }
        return -1;
    }

    static <T> T note(String name, T value) {
        log.append(' ').append(name);
        return value;
    }

    static void flush(Object result) {
        System.out.println(result + ":" + log);
        log.setLength(0);
    }

    static void attempt(Runnable action) {
        try {
            action.run();
            flush("done");
        } catch (RuntimeException e) {
            flush(e.getClass().getName());
        }
    }

    public static void main(String[] args) {
        int[] keys = {
            Integer.MIN_VALUE,
            Integer.MIN_VALUE + 3,
            Integer.MIN_VALUE + 4,
            -1000,
            -1,
            0,
            1,
            2,
            3,
            65536,
            Integer.MAX_VALUE - 4,
            Integer.MAX_VALUE - 3,
            Integer.MAX_VALUE
        };
        for (int k : keys) {
            System.out.println(k + " " + top(k) + bottom(k) + sparse(k) + " " + fallThrough(k));
        }
        long sum = 0;
        for (int i = 0; i < 500_000; i++) {
            int k = keys[i % (i < 400_000 ? 5 : keys.length)];
            sum = sum * 3 + top(k) + bottom(k) + sparse(k) + fallThrough(k);
        }
        System.out.println(sum + " " + text("Aa") + text("BB") + text("C#") + text("") + text("\0"));
        for (Colour c : Colour.values()) {
            System.out.println(
                switch (c) {
                    case RED -> "r";
                    case BLUE -> {
                        try {
                            yield "" + 1 / args.length;
                        } catch (ArithmeticException e) {
                            yield "b";
                        }
                    }
                    default -> "g";
                }
            );
        }
        for (int mode = 0; mode < 6; mode++) {
            flush(finallies(mode));
        }
        try (Resource a = new Resource("a", true); Resource none = null; Resource b = new Resource("b", true)) {
            throw new Error("body");
        } catch (Error e) {
            flush(e + " " + Arrays.toString(e.getSuppressed()));
        }

        ControlFlow o = new ControlFlow();
        long[] longs = { 1, 2 };
        int[] ints = { 0, 0, 0 };
        int i = 0;
        long dups =
            (o.wide = longs[1] += o.wide++ + 5) +
            longs[0]++ +
            (o.narrow += ints[i++] = i++) +
            (long) (shared += 2.5) +
            --longs[1];
        flush(dups + " " + o.wide + " " + o.narrow + Arrays.toString(longs) + Arrays.toString(ints));
        attempt(() -> note("array", (int[]) null)[note("index", -1)] = note("value", 1));
        attempt(() -> note("array", new int[1])[note("index", 1)] += note("value", 1));
        attempt(() -> note("array", (Object[]) new String[1])[note("index", 1)] = note("value", 1));
        attempt(() -> note("receiver", (String) null).charAt(note("argument", 0)));
        attempt(() -> note("result", new int[note("rows", 0)][note("columns", -1)]));
        attempt(() -> note(Arrays.deepToString(new long[2][1][0][7][]), 0));
    }
}
