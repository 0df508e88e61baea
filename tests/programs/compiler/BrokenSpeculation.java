import java.util.function.*;

/** Each kernel is trained on benign input until hot, then meets the case that a speculating compiler left out. */
public class BrokenSpeculation {
    static class Shape {
        int area() {
            return 1;
        }
    }

    static class Late extends Shape {
        @Override
        int area() {
            return 1000;
        }
    }

    interface Source {
        int next();
    }

    static class Only implements Source {
        public int next() {
            return 2;
        }
    }

    static class Second implements Source {
        public int next() {
            return -50;
        }
    }

    static class NotYetInitialised {
        static int value = ++effects * 100;
    }

    static class Box {
        int value = 3;
    }

    static int effects;
    static Shape shape = new Shape();
    static Source source = new Only();

    @SuppressWarnings("unchecked")
    static <T> T create(String name) {
        try {
            return (T) Class.forName("BrokenSpeculation$" + name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Gives a background compiler the time to install its code. */
    static void pause() {
        java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
    }

    /** Side effects are counted so that repeating or dropping one at the deoptimisation point shows. */
    static void test(String name, IntToLongFunction kernel) {
        long sum = 0;
        effects = 0;
        for (int i = 1; i <= 150_000; i++) {
            sum += kernel.applyAsLong(i);
            if (i % 40_000 == 0) {
                pause();
            }
        }
        StringBuilder line = new StringBuilder(name + ": " + sum);
        for (int surprise : new int[] { 0, 7, 0 }) {
            try {
                line.append(", " + kernel.applyAsLong(surprise));
            } catch (RuntimeException e) {
                line.append(", ").append(e.getClass().getSimpleName());
            }
        }
        System.out.println(line + ", effects " + effects);
    }

    /** 1 if x is zero, otherwise 0, without a branch that the profile could give away. */
    static int zero(int x) {
        return (x - 1) >>> 31;
    }

    static int inner(int[] data, int i) {
        effects++;
        return data[i] + effects++;
    }

    static int middle(int[] data, int i) {
        try {
            return inner(data, i) * 2;
        } finally {
            effects += 10;
        }
    }

    public static void main(String[] args) {
        Box[] boxes = { new Box(), null };
        Object[] mixed = { "text", 5 };
        Object[][] arrays = { new Object[1], new Integer[1] };
        int[] data = { 1, 2, 3, 4, 5, 6, 7, 8 };
        test("subclass loaded inside the loop", x -> {
            long sum = 0;
            for (int i = 0; i < 6; i++) {
                sum += shape.area();
                if (x == 0 && i == 2) {
                    shape = create("Late");
                }
            }
            return sum;
        });
        test(
            "second implementor",
            x -> source.next() + (x == 0 ? (source = create("Second")).next() : 0) + source.next()
        );
        test("null", x -> effects++ + boxes[zero(x)].value + effects++);
        test("cast", x -> ++effects + ((String) mixed[zero(x)]).length());
        test("array store", x -> {
            effects++;
            arrays[zero(x)][0] = "s";
            return effects++;
        });
        test("division", x -> ((long) effects++ * 1000) / x + (effects++ % x));
        test("upper bound", x -> {
            long sum = 0;
            for (int i = 0; i < 8 + zero(x); i++) {
                sum += data[i];
                effects++;
            }
            return sum;
        });
        test("lower bound", x -> {
            long sum = 0;
            for (int i = 7; i >= -zero(x); i--) {
                effects++;
                sum += data[i];
            }
            return sum;
        });
        test("hoisted check in an empty loop", x -> {
            Box box = boxes[zero(x)];
            long sum = 0;
            for (int i = 0; i < (x & 3); i++) {
                sum += box.value;
            }
            return sum;
        });
        test("negative size", x -> new int[2 - 3 * zero(x)].length + effects++);
        test("exact arithmetic", x -> Math.addExact(Integer.MAX_VALUE, zero(x)) + effects++);
        test("uninitialised class", x -> effects++ + (x == 0 ? NotYetInitialised.value : 1) + effects);
        test("handler around inlined frames", x -> {
            long kept = x * 3L + 1;
            try {
                kept += middle(data, 8 * zero(x));
            } catch (IndexOutOfBoundsException e) {
                kept = -kept - effects;
            }
            return kept;
        });
        test("values on the operand stack", x ->
            (long) (x * 0.5 + (1L << 40) * (2.5f + (x == 0 ? Double.parseDouble("4") : 1)))
        );
        test("NaN", x -> {
            double ratio = (double) x / x;
            return ratio >= 0.5 ? 1 : ratio < 0.5 ? 2 : 3;
        });
    }
}
