// flags: -Xmx256m
import java.math.BigInteger;

/** Floating point, big integers and loops that can be vectorised. */
public class Numeric {
    static final class Body {
        double x, y, z, vx, vy, vz, mass;
    }

    /** One operation advances 16 bodies by one step. */
    static long nBody(int n) {
        Body[] bodies = new Body[16];
        for (int i = 0; i < bodies.length; i++) {
            Body b = bodies[i] = new Body();
            b.x = (i % 4) - 1.5;
            b.y = i / 4 - 1.5;
            b.z = i * 0.1;
            b.vx = -b.y / 2;
            b.vy = b.x / 2;
            b.mass = 0.5 + i / 16.0;
        }
        double dt = 0.001, sum = 0;
        for (int step = 0; step < n; step++) {
            for (int i = 0; i < bodies.length; i++) {
                Body a = bodies[i];
                for (int j = i + 1; j < bodies.length; j++) {
                    Body b = bodies[j];
                    double dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z;
                    double square = dx * dx + dy * dy + dz * dz + 0.01;
                    double pull = dt / (square * Math.sqrt(square));
                    a.vx += dx * b.mass * pull;
                    a.vy += dy * b.mass * pull;
                    a.vz += dz * b.mass * pull;
                    b.vx -= dx * a.mass * pull;
                    b.vy -= dy * a.mass * pull;
                    b.vz -= dz * a.mass * pull;
                }
            }
            for (Body b : bodies) {
                b.x += dt * b.vx;
                b.y += dt * b.vy;
                b.z += dt * b.vz;
            }
        }
        for (Body b : bodies) {
            sum += b.x * b.y + b.z;
        }
        return Double.doubleToLongBits(sum);
    }

    static BigInteger product(int from, int to) {
        if (from == to) {
            return BigInteger.valueOf(from);
        }
        int middle = (from + to) >>> 1;
        return product(from, middle).multiply(product(middle + 1, to));
    }

    /** One operation computes a binomial coefficient of some 600 digits and prints it. */
    static long binomials(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            int k = 1000 + (i & 7);
            sum += product(k + 1, 2 * k).divide(product(1, k)).toString().hashCode();
        }
        return sum;
    }

    static final int LENGTH = 4096;
    static final int[] A = new int[LENGTH], B = new int[LENGTH], C = new int[LENGTH];
    static final byte[] PLAIN = new byte[LENGTH], MASKED = new byte[LENGTH];

    static void scaleAndAdd(int[] a, int[] b, int[] out, int factor) {
        for (int i = 0; i < out.length; i++) {
            out[i] = a[i] * factor + (b[i] >> 3);
        }
    }

    static int dot(int[] a, int[] b) {
        int sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return sum;
    }

    static void mask(byte[] in, byte[] out, byte key) {
        for (int i = 0; i < in.length; i++) {
            out[i] = (byte) ((in[i] ^ key) + 3);
        }
    }

    static long vectorLoops(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            scaleAndAdd(A, B, C, i);
            mask(PLAIN, MASKED, (byte) i);
            sum += dot(A, C) + MASKED[i % LENGTH];
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.1);
        for (int i = 0; i < LENGTH; i++) {
            A[i] = i * 40503;
            B[i] = i ^ (i << 9);
            PLAIN[i] = (byte) (i * 13);
        }
        Harness.time("nbody", 200, Numeric::nBody);
        Harness.time("biginteger", 3, Numeric::binomials);
        Harness.time("vector-loops", 20, Numeric::vectorLoops);
    }
}
