/** Every arithmetic, shift, comparison and conversion bytecode on boundary values, cold and then hot. */
public class Arithmetic {
    static final int[] INTS = {
        0,
        1,
        -1,
        2,
        -7,
        31,
        32,
        33,
        127,
        128,
        65535,
        65536,
        16777217,
        Integer.MAX_VALUE,
        Integer.MIN_VALUE
    };
    static final long[] LONGS = {
        0,
        1,
        -1,
        63,
        64,
        -65,
        1L << 31,
        1L << 32,
        (1L << 53) + 1,
        0x7fffffbfffffffffL,
        Long.MAX_VALUE,
        Long.MIN_VALUE
    };
    static final double[] DOUBLES = {
        0.0,
        -0.0,
        1,
        -1.5,
        0.1,
        2147483647.5,
        -2147483649.0,
        9.3e18,
        -9.3e18,
        1e-45,
        3.5e38,
        Double.MIN_VALUE,
        Double.MIN_NORMAL,
        Double.MAX_VALUE,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.NaN
    };

    static long mix(long hash, long... values) {
        for (long value : values) {
            hash = Long.rotateLeft(hash, 5) * 1000003 + value;
        }
        return hash;
    }

    static long bits(double value) {
        return Double.doubleToLongBits(value);
    }

    static int flags(boolean... tests) {
        int result = 0;
        for (boolean test : tests) {
            result = result * 2 + (test ? 1 : 0);
        }
        return result;
    }

    static long ints(int a, int b) {
        long hash = mix(
            0,
            a + b,
            a - b,
            a * b,
            -a,
            a & b,
            a | b,
            a ^ b,
            a << b,
            a >> b,
            a >>> b,
            flags(a < b, a <= b, a == b, a > 0)
        );
        try {
            return mix(hash, a / b, a % b);
        } catch (ArithmeticException e) {
            return ~hash;
        }
    }

    static long longs(long a, long b) {
        long hash = mix(
            0,
            a + b,
            a - b,
            a * b,
            -a,
            a & b,
            a | b,
            a ^ b,
            a << b,
            a >> b,
            a >>> b,
            flags(a < b, a >= b, a != b)
        );
        try {
            return mix(hash, a % b, a / b);
        } catch (ArithmeticException e) {
            return ~hash;
        }
    }

    static long floats(float a, float b) {
        return mix(
            0,
            bits(a + b),
            bits(a - b),
            bits(a * b),
            bits(a / b),
            bits(a % b),
            bits(-a),
            bits(0f - a),
            bits(a * 0f),
            (int) a,
            (long) a,
            flags(a < b, a <= b, a > b, a >= b, a == b, a != b, !(a < b), !(a >= b))
        );
    }

    static long doubles(double a, double b) {
        return mix(
            0,
            bits(a + b),
            bits(a - b),
            bits(a * b),
            bits(a / b),
            bits(a % b),
            bits(-a),
            bits(a + 0.0),
            bits(a - a),
            bits(a * b + a),
            (int) a,
            (long) a,
            (char) a,
            bits((float) a),
            flags(a < b, a <= b, a > b, a >= b, a == b, a != a, !(a > b), !(a <= b))
        );
    }

    static String table() {
        long i = 0, l = 0, f = 0, d = 0;
        for (int a : INTS) {
            for (int b : INTS) {
                i = mix(i, ints(a, b));
            }
        }
        for (long a : LONGS) {
            for (long b : LONGS) {
                l = mix(l, longs(a, b));
            }
        }
        for (double a : DOUBLES) {
            for (double b : DOUBLES) {
                f = mix(f, floats((float) a, (float) b));
                d = mix(d, doubles(a, b));
            }
        }
        return "int " + i + " long " + l + " float " + f + " double " + d;
    }

    public static void main(String[] args) {
        for (int v : INTS) {
            System.out.println(
                v +
                ": " +
                (byte) v +
                " " +
                (short) v +
                " " +
                (int) (char) v +
                " " +
                (float) v +
                " " +
                v / -1 +
                " " +
                (v % -1)
            );
        }
        for (long v : LONGS) {
            System.out.println(v + ": " + (int) v + " " + (float) v + " " + (double) v + " " + v / -1 + " " + (v % -1));
        }
        for (double v : DOUBLES) {
            System.out.println(
                v +
                ": " +
                (int) v +
                " " +
                (long) v +
                " " +
                (byte) v +
                " " +
                (float) v +
                " " +
                (long) (float) v +
                " " +
                (v % 1.5) +
                " " +
                1 / -v
            );
        }
        byte b = 127;
        b += 200;
        short s = -1;
        s >>>= 4;
        char c = 0;
        c--;
        int wide = 5;
        wide += 30000;
        wide -= 129;
        wide += wide++ + ++wide;
        System.out.println(b + " " + s + " " + (int) c + " " + wide);
        java.util.Set<String> tables = new java.util.LinkedHashSet<>();
        for (int round = 0; round < 200; round++) {
            tables.add(table());
        }
        tables.forEach(System.out::println);
    }
}
