// flags: -Xmx256m
import java.util.SplittableRandom;

/** Matrices, signals and images. */
public class Grids {
    static double[][] randomMatrix(int size, int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] matrix = new double[size][];
        for (int i = 0; i < size; i++) {
            matrix[i] = random.doubles(size).toArray();
        }
        return matrix;
    }

    static final double[][] LEFT = randomMatrix(64, 1), RIGHT = randomMatrix(64, 2);

    static double[][] multiply(double[][] a, double[][] b) {
        double[][] product = new double[a.length][b[0].length];
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < b[0].length; j++) {
                double sum = 0;
                for (int k = 0; k < b.length; k++) {
                    sum += a[i][k] * b[k][j];
                }
                product[i][j] = sum;
            }
        }
        return product;
    }

    static void eliminate(double[][] matrix) {
        for (int pivot = 0; pivot < matrix.length; pivot++) {
            for (int row = pivot + 1; row < matrix.length; row++) {
                double factor = matrix[row][pivot] / matrix[pivot][pivot];
                for (int column = pivot; column < matrix.length; column++) {
                    matrix[row][column] -= factor * matrix[pivot][column];
                }
            }
        }
    }

    static long matrices(int n) {
        double sum = 0;
        for (int i = 0; i < n; i++) {
            double[][] product = multiply(LEFT, RIGHT);
            eliminate(product);
            sum += product[i & 63][63];
        }
        return Double.doubleToLongBits(sum);
    }

    static final int POINTS = 1024;
    static final double[] COSINES = new double[POINTS / 2], SINES = new double[POINTS / 2];

    static void transform(double[] real, double[] imaginary) {
        for (int span = POINTS / 2, step = 1; span > 0; span /= 2, step *= 2) {
            for (int start = 0; start < POINTS; start += 2 * span) {
                for (int i = start, angle = 0; i < start + span; i++, angle += step) {
                    double x = real[i] - real[i + span], y = imaginary[i] - imaginary[i + span];
                    real[i] += real[i + span];
                    imaginary[i] += imaginary[i + span];
                    real[i + span] = x * COSINES[angle] + y * SINES[angle];
                    imaginary[i + span] = y * COSINES[angle] - x * SINES[angle];
                }
            }
        }
    }

    static long fourier(int n) {
        double[] signal = new SplittableRandom(4).doubles(POINTS).toArray();
        double sum = 0;
        for (int i = 0; i < n; i++) {
            double[] real = signal.clone();
            transform(real, new double[POINTS]);
            sum += real[i % POINTS];
        }
        return Double.doubleToLongBits(sum);
    }

    static final int SIDE = 64;

    static boolean[][] nextGeneration(boolean[][] cells) {
        boolean[][] next = new boolean[SIDE][SIDE];
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                int alive = 0;
                for (int dy = -1; dy <= 1; dy++) {
                    for (int dx = -1; dx <= 1; dx++) {
                        alive += cells[(y + dy + SIDE) % SIDE][(x + dx + SIDE) % SIDE] ? 1 : 0;
                    }
                }
                next[y][x] = alive == 3 || (alive == 4 && cells[y][x]);
            }
        }
        return next;
    }

    static long life(int n) {
        boolean[][] cells = new boolean[SIDE][SIDE];
        long sum = 0;
        for (int i = 0; i < n; i++) {
            for (int k = 0; k < SIDE; k++) {
                cells[(i * 7 + k / 8) % SIDE][(i * 13 + (k % 8)) % SIDE] = LEFT[i % SIDE][k] < 0.5;
            }
            cells = nextGeneration(cells);
            sum = sum * 3 + (cells[(i * 7) % SIDE][(i * 13) % SIDE] ? 1 : 0);
        }
        return sum;
    }

    static int clamp(int channel) {
        return channel < 0 ? 0 : channel > 255 ? 255 : channel;
    }

    static void sharpen(int[] in, int[] out, int width) {
        for (int at = width; at < in.length - width; at++) {
            int pixel = 0;
            for (int shift = 0; shift < 24; shift += 8) {
                int around = ((in[at - 1] >> shift) & 255) + ((in[at + 1] >> shift) & 255);
                around += ((in[at - width] >> shift) & 255) + ((in[at + width] >> shift) & 255);
                pixel |= clamp(5 * ((in[at] >> shift) & 255) - around) << shift;
            }
            out[at] = pixel;
        }
    }

    static long image(int n) {
        int[] in = new SplittableRandom(5).ints(128 * 96).toArray(), out = new int[in.length];
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sharpen(in, out, 128);
            sum += out[128 + (i & 4095)];
        }
        return sum;
    }

    record Vector(double x, double y, double z) {
        Vector minus(Vector other) {
            return new Vector(x - other.x, y - other.y, z - other.z);
        }

        Vector times(double factor) {
            return new Vector(x * factor, y * factor, z * factor);
        }

        double dot(Vector other) {
            return x * other.x + y * other.y + z * other.z;
        }

        Vector unit() {
            return times(1 / Math.sqrt(dot(this)));
        }
    }

    record Sphere(Vector centre, double radius) {
        double distance(Vector origin, Vector direction) {
            Vector offset = centre.minus(origin);
            double along = offset.dot(direction);
            double square = radius * radius - offset.dot(offset) + along * along;
            return square < 0 || along < 0 ? Double.POSITIVE_INFINITY : along - Math.sqrt(square);
        }
    }

    static double trace(Sphere[] scene, Vector origin, Vector direction, int bounces) {
        Sphere nearest = null;
        double least = Double.POSITIVE_INFINITY;
        for (Sphere sphere : scene) {
            double distance = sphere.distance(origin, direction);
            if (distance > 1e-6 && distance < least) {
                nearest = sphere;
                least = distance;
            }
        }
        if (nearest == null || bounces == 0) {
            return Math.max(0, direction.y());
        }
        Vector hit = origin.minus(direction.times(-least));
        Vector normal = hit.minus(nearest.centre()).unit();
        return 0.8 * trace(scene, hit, direction.minus(normal.times(2 * normal.dot(direction))), bounces - 1);
    }

    static long rays(int n) {
        Sphere[] scene = new Sphere[9];
        for (int i = 0; i < scene.length; i++) {
            scene[i] = new Sphere(new Vector((i % 3) * 2 - 2, (i / 3) * 2 - 2, 6 + (i % 2)), 0.9);
        }
        double light = 0;
        for (int i = 0; i < n; i++) {
            Vector direction = new Vector((i % 101) / 100.0 - 0.5, ((i / 101) % 101) / 100.0 - 0.5, 1).unit();
            light += trace(scene, new Vector(0, 0, 0), direction, 4);
        }
        return Double.doubleToLongBits(light);
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.8);
        for (int i = 0; i < POINTS / 2; i++) {
            COSINES[i] = StrictMath.cos((2 * Math.PI * i) / POINTS);
            SINES[i] = StrictMath.sin((2 * Math.PI * i) / POINTS);
        }
        Harness.time("matrices", 3, Grids::matrices);
        Harness.time("fourier", 10, Grids::fourier);
        Harness.time("life", 10, Grids::life);
        Harness.time("image", 5, Grids::image);
        Harness.time("rays", 10_000, Grids::rays);
    }
}
