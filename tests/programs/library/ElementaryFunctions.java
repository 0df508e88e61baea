import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;

/** Math's elementary functions are exact in their special cases, close elsewhere, and the same in all engines. */
public class ElementaryFunctions {
    static final double[] SPECIAL = {
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        0.0,
        -0.0,
        1,
        -1,
        2,
        -3,
        0.5,
        -0.5,
        Double.MIN_VALUE,
        Double.MAX_VALUE
    };

    /** Of all the results, to the last bit. */
    static long fingerprint;

    static void check(String name, DoubleBinaryOperator fast, DoubleBinaryOperator strict) {
        int wrong = 0;
        for (double x : SPECIAL) {
            for (double y : SPECIAL) {
                wrong += isClose(fast.applyAsDouble(x, y), strict.applyAsDouble(x, y)) ? 0 : 1;
            }
        }
        long[] sums = new long[40];
        for (int round = 0; round < sums.length; round++) {
            Random random = new Random(1);
            for (int i = 0; i < 500; i++) {
                double x = 30 * random.nextDouble();
                double y = 8 * random.nextGaussian();
                double result = fast.applyAsDouble(x, y);
                sums[round] += Double.doubleToLongBits(result);
                wrong += isClose(result, strict.applyAsDouble(x, y)) ? 0 : 1;
            }
            wrong += sums[round] == sums[0] ? 0 : 1;
        }
        fingerprint = 31 * fingerprint + sums[0];
        System.out.println(name + ": " + wrong + " wrong");
    }

    static boolean isClose(double actual, double expected) {
        if (expected == 0 || !Double.isFinite(expected)) {
            return Double.compare(actual, expected) == 0;
        }
        return Math.abs(actual - expected) <= Math.ulp(expected);
    }

    static void checkDecimalLogarithm() {
        int wrong = 0;
        for (int power = -307; power <= 308; power++) {
            double number = Double.parseDouble("1e" + power);
            wrong += Math.log10(number) == power ? 0 : 1;
            wrong += Math.log10(Math.nextDown(number)) <= power && power <= Math.log10(Math.nextUp(number)) ? 0 : 1;
        }
        System.out.println("powers of ten: " + wrong + " wrong");
    }

    /** Around each multiple of pi / 64, at every scale: within a unit, and never against the function's direction. */
    static void checkAngles() {
        int wrong = 0;
        for (int multiple = -200; multiple < 3_000_000; multiple += 1 + multiple / 300) {
            for (double distance : new double[] { 0, 0x1p-40, -0x1p-30, 0x1p-29, -0x1p-20, 0x1p-8 }) {
                double x = multiple * (Math.PI / 64) + distance, next = Math.nextUp(x);
                double sine = StrictMath.sin(x), cosine = StrictMath.cos(x);
                wrong += isClose(Math.sin(x), sine) && isClose(Math.cos(x), cosine) ? 0 : 1;
                wrong += Math.abs(cosine) > 1e-9 && (Math.sin(next) - Math.sin(x)) * cosine < 0 ? 1 : 0;
                wrong += Math.abs(sine) > 1e-9 && (Math.cos(next) - Math.cos(x)) * sine > 0 ? 1 : 0;
            }
        }
        System.out.println("angles: " + wrong + " wrong");
    }

    static final int PI_BITS = 1400;

    /** The angle whose tangent is 1 / n, times 2^PI_BITS. */
    static BigInteger arcCotangent(int n) {
        BigInteger sum = BigInteger.ZERO;
        BigInteger power = BigInteger.ONE.shiftLeft(PI_BITS).divide(BigInteger.valueOf(n));
        for (int odd = 1; power.signum() != 0; odd += 2) {
            sum = sum.add(power.divide(BigInteger.valueOf(odd)));
            power = power.divide(BigInteger.valueOf(-n * n));
        }
        return sum;
    }

    /** By continued fractions, a double with this exponent that is as near to a multiple of the angle as can be. */
    static double nearMultiple(BigInteger angle, int exponent) {
        BigInteger larger = angle;
        BigInteger smaller = BigInteger.ONE.shiftLeft(PI_BITS + exponent).mod(angle);
        BigInteger previous = BigInteger.ZERO;
        BigInteger significand = BigInteger.ONE;
        while (significand.bitLength() <= 53) {
            BigInteger[] division = larger.divideAndRemainder(smaller);
            BigInteger next = division[0].multiply(significand).add(previous);
            larger = smaller;
            smaller = division[1];
            previous = significand;
            significand = next;
        }
        return Math.scalb(previous.doubleValue(), exponent);
    }

    static void checkHardestAngles() {
        BigInteger rightAngle = arcCotangent(5).shiftLeft(3).subtract(arcCotangent(239).shiftLeft(1));
        int wrong = 0;
        for (int exponent = -45; exponent <= 970; exponent++) {
            double x = nearMultiple(rightAngle, exponent);
            wrong += isClose(Math.sin(x), StrictMath.sin(x)) && isClose(Math.cos(x), StrictMath.cos(x)) ? 0 : 1;
            wrong += isClose(Math.tan(x), StrictMath.tan(x)) ? 0 : 1;
        }
        System.out.println("hardest angles: " + wrong + " wrong");
    }

    static boolean agrees(String engine) throws IOException {
        String java = System.getProperty("java.home") + "/bin/java", path = System.getProperty("java.class.path");
        Process process = new ProcessBuilder(
            java,
            "-XX:+IgnoreUnrecognizedVMOptions",
            engine,
            "-cp",
            path,
            "ElementaryFunctions",
            "print"
        ).start();
        return new String(process.getInputStream().readAllBytes()).endsWith("\n" + fingerprint + "\n");
    }

    public static void main(String[] args) throws IOException {
        check("sin", (x, y) -> Math.sin(x), (x, y) -> StrictMath.sin(x));
        check("cos", (x, y) -> Math.cos(x), (x, y) -> StrictMath.cos(x));
        check("tan", (x, y) -> Math.tan(x), (x, y) -> StrictMath.tan(x));
        check("exp", (x, y) -> Math.exp(y), (x, y) -> StrictMath.exp(y));
        check("log", (x, y) -> Math.log(x), (x, y) -> StrictMath.log(x));
        check("log10", (x, y) -> Math.log10(x), (x, y) -> StrictMath.log10(x));
        check("pow", Math::pow, StrictMath::pow);
        System.out.println(Math.pow(10, 15) + " " + Math.pow(-3, 33) + " " + Math.pow(7, 2) + " " + Math.pow(49, 0.5));
        if (args.length > 0) {
            System.out.println(fingerprint);
            return;
        }
        checkDecimalLogarithm();
        checkAngles();
        checkHardestAngles();
        for (String engine : List.of("-Xint", "-XX:Interpreter=portable")) {
            System.out.println(engine + " agrees: " + agrees(engine));
        }
    }
}
