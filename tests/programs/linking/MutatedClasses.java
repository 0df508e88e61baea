import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Changes one byte of a class file at a time, and notes which mutants load and link. The arguments, for a longer
 * search, are the number of mutants and a seed; each outcome is then printed with its message.
 */
public class MutatedClasses {
    static class Sample extends ArrayList<String> implements Comparable<Sample> {
        private static final long serialVersionUID = 1L;
        static final String GREETING = "gr\u00fc\u00df";
        static final double RATIO = 0.5;
        volatile long total;
        int[][] grid = new int[2][3];

        Sample(boolean large) {
            super(large ? 100 : 1);
        }

        @Override
        public int compareTo(Sample other) {
            return Long.compare(total++, other.total) + modCount;
        }

        synchronized double mix(int key, long wide, Object[] items) throws IOException {
            double sum = wide * RATIO;
            for (Object item : items) {
                try {
                    sum += item instanceof Number number ? number.floatValue() : grid[key][0]--;
                } catch (IllegalStateException | ArithmeticException e) {
                    throw new IOException(GREETING, e);
                } finally {
                    total ^= wide << key;
                }
            }
            switch (key) {
                case 1, 2, 3 -> sum = -sum;
                default -> removeRange(0, key);
            }
            return switch (key) {
                case 10 -> sum;
                case 1000 -> new byte[key].clone().length;
                default -> new StringBuilder(key > 0 ? "a" : null).length();
            };
        }

        @Deprecated
        Supplier<List<String>> later(char letter) {
            synchronized (this) {
                return () -> List.of(letter + GREETING + new String[] { Sample.class.getName() }[0]);
            }
        }
    }

    sealed interface Shape extends Serializable permits Circle {
        default int corners() {
            return 0;
        }
    }

    enum Circle implements Shape {}

    record Point(int x, List<String> names) {}

    static class MutantLoader extends ClassLoader {
        MutantLoader() {
            super("mutants", MutatedClasses.class.getClassLoader());
        }

        String link(byte[] bytes) {
            try {
                Class.forName(defineClass(null, bytes, 0, bytes.length).getName(), true, this);
                return "accepted";
            } catch (LinkageError | ClassNotFoundException | SecurityException e) {
                return (
                    e.getClass().getSimpleName() + ": " + String.valueOf(e.getMessage()).lines().findFirst().orElse("")
                );
            }
        }
    }

    record Original(String name, byte[] bytes) {
        static Original of(Class<?> type, int majorVersion) throws IOException {
            try (InputStream stream = type.getResourceAsStream(type.getName() + ".class")) {
                byte[] bytes = stream.readAllBytes();
                bytes[7] = (byte) majorVersion;
                return new Original(type.getSimpleName() + majorVersion, bytes);
            }
        }
    }

    /** Nothing in it is too new for any version of the class file. */
    static class Plain {
        static final int LIMIT = 7;
        private float[] values;

        float sum(long from) {
            float sum = 0;
            try {
                for (int i = (int) from; i < values.length; i++) {
                    sum += values[i] > 0 ? values[i] : new Object().hashCode();
                }
            } catch (RuntimeException e) {
                return e.toString().length();
            }
            return sum;
        }
    }

    static int change(Random random, int old) {
        return switch (random.nextInt(4)) {
            case 0 -> old + 1;
            case 1 -> old - 1;
            case 2 -> old ^ (1 << random.nextInt(8));
            default -> random.nextInt(256);
        };
    }

    /** In version 50 some faults of a stack map are fatal and others leave the class to type inference. */
    static void mutateStackMap(Original original, boolean isVerbose) {
        BitSet accepted = new BitSet();
        byte[] bytes = original.bytes();
        // It ends the last method, and only a few short attributes follow.
        for (int position = bytes.length - 70; position < bytes.length - 20; position++) {
            for (int value : new int[] {
                0,
                1,
                2,
                3,
                4,
                5,
                6,
                7,
                8,
                9,
                39,
                64,
                70,
                128,
                247,
                248,
                250,
                251,
                252,
                254,
                255
            }) {
                byte[] mutant = bytes.clone();
                mutant[position] = (byte) value;
                String outcome = new MutantLoader().link(mutant);
                accepted.set(256 * position + value, outcome.equals("accepted"));
                if (isVerbose) {
                    System.out.println("map " + position + "=" + value + " " + outcome);
                }
            }
        }
        System.out.println("stack map accepted " + accepted.cardinality() + ", hash " + accepted.hashCode());
    }

    public static void main(String[] args) throws IOException {
        boolean isVerbose = args.length > 0;
        int count = isVerbose ? Integer.parseInt(args[0]) : 1500;
        Random random = new Random(isVerbose ? Long.parseLong(args[1]) : 1);
        List<Original> originals = List.of(
            Original.of(Sample.class, 61),
            Original.of(Sample.class, 52),
            Original.of(Shape.class, 61),
            Original.of(Point.class, 61),
            Original.of(Plain.class, 50),
            Original.of(Plain.class, 46)
        );
        mutateStackMap(Original.of(Plain.class, 50), isVerbose);
        for (Original original : originals) {
            BitSet accepted = new BitSet();
            for (int i = 0; i < count; i++) {
                byte[] mutant = original.bytes().clone();
                // Favours the end of the file, where the code is.
                int position = Math.max(random.nextInt(mutant.length), random.nextInt(mutant.length));
                mutant[position] = (byte) change(random, mutant[position]);
                String outcome = new MutantLoader().link(mutant);
                accepted.set(i, outcome.equals("accepted"));
                if (isVerbose) {
                    System.out.println(
                        original.name() + " " + position + "=" + (mutant[position] & 0xff) + " " + outcome
                    );
                }
            }
            System.out.println(
                original.name() + " accepted " + accepted.cardinality() + ", hash " + accepted.hashCode()
            );
        }
    }
}
