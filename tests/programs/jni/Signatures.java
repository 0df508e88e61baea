// native: Signatures.c
import java.util.*;

/**
 * Argument passing in both directions: more integer and floating-point arguments than registers, and narrow results.
 */
public class Signatures {
    static {
        System.loadLibrary("Signatures");
    }

    static native String mixed(
        byte a,
        double b,
        char c,
        float d,
        short e,
        long f,
        boolean g,
        Object h,
        float i,
        int j,
        double k,
        double l,
        float m,
        double n,
        float o,
        double p,
        float q,
        Object r,
        byte s,
        long t,
        char u,
        short v
    );

    synchronized native double callBack(int style, long seed);

    static native byte toByte(int value);

    static native char toChar(int value);

    static native short toShort(int value);

    static native boolean toBoolean(int value);

    static native float half(float value);

    static native int overloaded(int[] values);

    static native int overloaded(String text, long value);

    static native int under_score\u00e9();

    static native void missing();

    static native boolean isAligned(int a, int b, int c, int d, int e);

    double target(
        byte a,
        float b,
        char c,
        double d,
        short e,
        long f,
        boolean g,
        Object h,
        float i,
        float j,
        double k,
        double l,
        float m,
        double n,
        float o,
        int p
    ) {
        return Objects.hash(a, b, c, d, e, f, g, h == this, i, j, k, l, m, n, o, p, Thread.holdsLock(this)) + 0.5;
    }

    static String callMixed(int x) {
        return mixed(
            (byte) x,
            x + 0.5,
            (char) -x,
            1.25f,
            (short) -x,
            -1L << 40,
            x > 0,
            null,
            2,
            x,
            3,
            4,
            5,
            6,
            7,
            8,
            -9,
            "r",
            (byte) -x,
            x,
            '\uffff',
            Short.MIN_VALUE
        );
    }

    public static void main(String[] args) {
        Signatures self = new Signatures();
        long hash = 0;
        for (int i = 0; i < 60_000; i++) {
            hash =
                hash * 31 +
                toByte(i) +
                toChar(-i) +
                toShort(i) +
                (toBoolean(i) ? 1 : 0) +
                (long) half(i) +
                (long) self.callBack(i % 3, i) +
                (isAligned(1, 2, 3, 4, i) ? 1 : 0);
            hash += callMixed(i).hashCode();
        }
        System.out.println(callMixed(200));
        System.out.println(
            hash +
            " " +
            toByte(0x1ff) +
            " " +
            (int) toChar(-1) +
            " " +
            toShort(0x18000) +
            " " +
            toBoolean(0x100) +
            " " +
            half(-0f) +
            " " +
            isAligned(0, 0, 0, 0, 0)
        );
        System.out.println(
            self.callBack(0, 1) + " " + self.callBack(1, 1) + " " + self.callBack(2, 1) + " " + Thread.holdsLock(self)
        );
        System.out.println(overloaded(new int[3]) + " " + overloaded("four", 10) + " " + under_score\u00e9());
        try {
            missing();
        } catch (UnsatisfiedLinkError e) {
            System.out.println(e);
        }
    }
}
