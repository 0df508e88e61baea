import java.util.Arrays;

/** Operations on constants that a compiler cannot fold, or must fold with care. */
public class ConstantOperands {
    static double[] remainders(double x, float y) {
        return new double[] { Double.NaN % x, x % Double.NaN, Float.NaN % y, Double.POSITIVE_INFINITY % x, -0.0 % x };
    }

    public static void main(String[] args) {
        double[] results = {};
        for (int i = 0; i < 100_000; i++) {
            results = remainders(i + 0.5, i);
        }
        System.out.println(Arrays.toString(results));
    }
}
