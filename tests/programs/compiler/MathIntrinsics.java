import java.util.*;
import java.util.function.*;

/** Exactly specified Math and bit operations, and division by constants, agree with themselves cold and hot. */
public class MathIntrinsics {
    static final long[] LONGS = new long[256];
    static final double[] DOUBLES = {
        0.0,
        -0.0,
        0.5,
        -0.5,
        0.49999999999999994,
        1.5,
        2.5,
        -2.5,
        8388609,
        4503599627370497.0,
        1e19,
        -1e19,
        1e-310,
        3e9,
        Double.MAX_VALUE,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.NaN
    };

    static void test(String name, LongBinaryOperator operation) {
        Set<Long> hashes = new LinkedHashSet<>();
        for (int pass = 0; pass < 40; pass++) {
            long hash = 0;
            for (int i = 0; i < 1024; i++) {
                try {
                    hash += operation.applyAsLong(LONGS[i % 256], LONGS[(i / 256) * 3 + (i * 7) % 13]);
                } catch (ArithmeticException e) {
                    hash++;
                }
                hash = Long.rotateLeft(hash, 9) * 31;
            }
            hashes.add(hash);
        }
        System.out.println(name + " " + hashes);
    }

    static void real(String name, DoubleBinaryOperator operation) {
        test(name, (a, b) ->
            Double.doubleToLongBits(
                operation.applyAsDouble(
                    DOUBLES[Math.floorMod(a, DOUBLES.length)],
                    DOUBLES[Math.floorMod(a / 32 + b, DOUBLES.length)]
                )
            )
        );
    }

    /**
     * The transcendental functions may differ from StrictMath by their documented error, but not for special values.
     */
    static double agrees(double value, double strict) {
        return Double.compare(value, strict) == 0 || (strict != 0 && Math.abs(value - strict) <= 2 * Math.ulp(strict))
            ? strict
            : 12345;
    }

    public static void main(String[] args) {
        Random random = new Random(9);
        Arrays.setAll(LONGS, i -> i < 128 ? (1L << (i / 2)) - (i % 2) : random.nextLong() >> i);
        System.arraycopy(
            new long[] { -1, Long.MIN_VALUE, Long.MAX_VALUE, Integer.MIN_VALUE, Integer.MAX_VALUE, -7 },
            0,
            LONGS,
            3,
            6
        );
        test("int division", (a, b) -> {
            int x = (int) a;
            return (
                x / 2 +
                (x / 3) * 3L +
                (x / 7) * 5L +
                (x / -8) * 7L +
                (x / 641) * 11L +
                x / Integer.MIN_VALUE +
                (x / Integer.MAX_VALUE) * 13L
            );
        });
        test("int remainder", (a, b) -> {
            int x = (int) a;
            return (x % 2) + ((x % -4) * 3L) + ((x % 10) * 5L) + ((x % 65536) * 7L) + (x % Integer.MIN_VALUE);
        });
        test(
            "long division",
            (a, b) ->
                a / 3 +
                (a / 7) * 3 +
                (a / -10) * 5 +
                (a / (1L << 32)) * 7 +
                (a / 1_000_000_007L) * 11 +
                a / Long.MIN_VALUE +
                (a % 1024) +
                (a % 1_000_000_000_000L)
        );
        test(
            "multiplication",
            (a, b) -> (a * 9) ^ (a * -15) ^ ((int) a * 0x80000000) ^ (a * 0xffffffffL) ^ Math.multiplyHigh(a, b)
        );
        test(
            "counts",
            (a, b) -> Long.bitCount(a) + 100 * Long.numberOfLeadingZeros(a) + 10_000 * Long.numberOfTrailingZeros(a)
        );
        test(
            "int counts",
            (a, b) ->
                Integer.bitCount((int) a) +
                100 * Integer.numberOfLeadingZeros((int) a) +
                10_000 * Integer.numberOfTrailingZeros((int) a)
        );
        test(
            "reversal",
            (a, b) ->
                Long.reverseBytes(a) +
                Integer.reverseBytes((int) a) +
                Short.reverseBytes((short) a) +
                Character.reverseBytes((char) a) +
                Long.reverse(a)
        );
        test(
            "rotation",
            (a, b) ->
                Long.rotateRight(a, (int) b) +
                Integer.rotateLeft((int) a, (int) b) +
                (((int) a << 5) | ((int) a >> 27)) +
                (a << 64) +
                ((int) a >>> 32)
        );
        test(
            "unsigned",
            (a, b) ->
                Long.compareUnsigned(a, b) + Long.divideUnsigned(a, b) + Integer.remainderUnsigned((int) a, (int) b | 1)
        );
        test(
            "exact int",
            (a, b) ->
                Math.subtractExact((int) a, (int) b) + (long) Math.negateExact((int) a) + Math.incrementExact((int) b)
        );
        test("exact long", (a, b) -> Math.multiplyExact(a, b) ^ Math.addExact(a, b));
        test(
            "floor and abs",
            (a, b) ->
                Math.abs(a) + Math.abs((int) a) + Math.min(a, b) + Math.floorDiv(a, b) + Math.floorMod((int) a, -5)
        );
        real("min", Math::min);
        real("float max", (a, b) -> Math.max((float) a, (float) b));
        real("round", (a, b) -> Math.round(a) + 3.0 * Math.round((float) b));
        real("rint", (a, b) -> Math.rint(a));
        real("floor and ceil", (a, b) -> Math.floor(a) * Math.ceil(b));
        real("signs", (a, b) -> Math.copySign(Math.abs(a), b) * Math.signum(b));
        real("sqrt", (a, b) -> Math.sqrt(a) + (float) Math.sqrt((float) b));
        real("division by constants", (a, b) -> a / 3 + b / 0.25);
        real("pow", (a, b) -> agrees(Math.pow(a, b), StrictMath.pow(a, b)));
        real("pow of a half", (a, b) -> agrees(Math.pow(a, 0.5), StrictMath.pow(a, 0.5)));
        real("sin and log", (a, b) -> agrees(Math.sin(a), StrictMath.sin(a)) * agrees(Math.log(b), StrictMath.log(b)));
        System.out.println(Math.fma(0.1, 10, -1) + " " + (0.1 * 10 - 1 + args.length) + " " + Math.fma(0.1f, 10f, -1f));
    }
}
