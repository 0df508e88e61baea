import java.util.*;

/**
 * Vectorisable loops at every short length and offset, with and without overlap; whole arrays are hashed to catch stray
 * writes.
 */
public class VectorLoops {
    interface Kernel<A> {
        void run(A to, A from, int toAt, int fromAt, int n);
    }

    static final int SIZE = 96;

    static <A> void test(String name, java.util.function.Supplier<A> fresh, Kernel<A> kernel) {
        Set<Long> hashes = new LinkedHashSet<>();
        for (int pass = 0; pass < 5; pass++) {
            long hash = 0;
            for (int n = 0; n <= 70; n++) {
                for (int shape = 0; shape < 24; shape++) {
                    A to = fresh.get(), from = shape % 2 == 0 ? to : fresh.get();
                    kernel.run(to, from, ((shape / 2) % 4) * 3, (shape / 8) * 4, n);
                    hash = hash * 31 + Arrays.deepHashCode(new Object[] { to });
                }
            }
            hashes.add(hash);
        }
        System.out.println(name + " " + hashes);
    }

    public static void main(String[] args) {
        Random random = new Random(17);
        byte[] bytes = new byte[SIZE];
        short[] shorts = new short[SIZE];
        float[] floats = new float[SIZE];
        int[] ints = random.ints(SIZE).toArray();
        long[] longs = random.longs(SIZE).toArray();
        double[] doubles = new double[SIZE];
        for (int i = 0; i < SIZE; i++) {
            bytes[i] = (byte) ints[i];
            shorts[i] = (short) ints[i];
            doubles[i] = floats[i] = Math.scalb((float) ints[i], (i % 40) - 30);
        }
        doubles[20] = -0.0;
        doubles[21] = 0.0;
        doubles[60] = Double.NaN;
        test("byte add", bytes::clone, (a, b, p, q, n) -> {
            for (int i = 0; i < n; i++) {
                a[p + i] += b[q + i];
            }
        });
        test("byte shifts", bytes::clone, (a, b, p, q, n) -> {
            for (int i = 0; i < n; i++) {
                a[p + i] = (byte) ((b[q + i] >>> 3) ^ (b[q + i] << 5));
            }
        });
        test("byte fill", bytes::clone, (a, b, p, q, n) -> {
            for (int i = p; i < p + n; i++) {
                a[i] = (byte) (n + 200);
            }
        });
        test("short average", shorts::clone, (a, b, p, q, n) -> {
            for (int i = 0; i < n; i++) {
                a[p + i] = (short) ((a[p + i] + b[q + i] + 1) >> 1);
            }
        });
        test("int copy", ints::clone, (a, b, p, q, n) -> {
            for (int i = 0; i < n; i++) {
                a[p + i] = b[q + i];
            }
        });
        test("int backwards", ints::clone, (a, b, p, q, n) -> {
            for (int i = n - 1; i >= 0; i--) {
                a[p + i] = b[q + i] * 7 + i;
            }
        });
        test("int shift by count", ints::clone, (a, b, p, q, n) -> {
            for (int i = 0; i < n; i++) {
                a[p + i] = b[q + i] >> n;
            }
        });
        test("int invariant load", ints::clone, (a, b, p, q, n) -> {
            for (int i = 0; i < n; i++) {
                a[p + i] += b[q + 8];
            }
        });
        test("int reductions", ints::clone, (a, b, p, q, n) -> {
            long s = 0;
            int m = Integer.MIN_VALUE;
            for (int i = 0; i < n; i++) {
                s += b[q + i];
                m = Math.max(m, b[q + i]);
            }
            a[0] = (int) (s >> 8);
            a[1] = m;
        });
        test("long multiply", longs::clone, (a, b, p, q, n) -> {
            for (int i = 0; i < n; i++) {
                a[p + i] = (a[p + i] * b[q + i]) >> 9;
            }
        });
        test("float sum order", floats::clone, (a, b, p, q, n) -> {
            float s = 0;
            for (int i = 0; i < n; i++) {
                s += b[q + i];
            }
            a[0] = s;
        });
        test("float without fusing", floats::clone, (a, b, p, q, n) -> {
            for (int i = 0; i < n; i++) {
                a[p + i] = b[q + i] * 1.1f + a[p + i];
            }
        });
        test("double minimum", doubles::clone, (a, b, p, q, n) -> {
            for (int i = 0; i < n; i++) {
                a[p + i] = Math.min(a[p + i], -b[q + i]);
            }
        });
        test("double to int", doubles::clone, (a, b, p, q, n) -> {
            for (int i = 0; i < n; i++) {
                a[p + i] = (int) b[q + i];
            }
        });
    }
}
