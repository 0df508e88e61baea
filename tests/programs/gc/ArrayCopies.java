import java.util.Arrays;
import java.util.List;

/** System.arraycopy between every kind of operand, at every kind of bad index, and over long overlapping ranges. */
public class ArrayCopies {
    static void copy(Object source, int from, Object target, int to, int length) {
        try {
            System.arraycopy(source, from, target, to, length);
            System.out.println("copied " + Arrays.deepToString(new Object[] { target }));
        } catch (RuntimeException e) {
            System.out.println(e + " leaving " + Arrays.deepToString(new Object[] { target }));
        }
    }

    static List<Object> operands() {
        return Arrays.asList(
            null,
            "text",
            new boolean[] { true, false },
            new char[] { 'a', 'b' },
            new long[] { 1, 2 },
            new Object[] { "one", 2 },
            new String[] { null, "b" },
            new Integer[] { 1, 2 },
            new int[][] { { 1 }, null },
            new Comparable<?>[] { "c", 3 },
            new String[][] { { "d" }, { "e" } }
        );
    }

    static void overlap(int from, int to) {
        int length = 200_000;
        short[] numbers = new short[length + 10];
        Object[] objects = new Object[numbers.length];
        for (int i = 0; i < numbers.length; i++) {
            objects[i] = numbers[i] = (short) (i * 31);
        }
        System.arraycopy(numbers, from, numbers, to, length);
        System.arraycopy(objects, from, objects, to, length);
        System.out.println(Arrays.hashCode(numbers.clone()) + " " + Arrays.hashCode(objects.clone()));
    }

    static void lateMismatch() {
        Object[] source = new Object[100_000];
        Arrays.fill(source, "text");
        source[77_777] = 1;
        String[] target = new String[source.length];
        try {
            System.arraycopy(source, 0, target, 0, source.length);
        } catch (ArrayStoreException e) {
            System.out.println("stopped at " + Arrays.asList(target).indexOf(null));
        }
    }

    public static void main(String[] args) {
        for (Object source : operands()) {
            for (Object target : operands()) {
                copy(source, 0, target, 0, 2);
            }
        }
        int[] edges = { Integer.MIN_VALUE, -1, 0, 2, 3, Integer.MAX_VALUE };
        for (int from : edges) {
            for (int to : edges) {
                for (int length : edges) {
                    copy(new byte[] { 1, 2 }, from, new byte[3], to, length);
                    copy(new String[] { "a", "b" }, from, new Integer[3], to, length);
                }
            }
        }
        overlap(0, 7);
        overlap(7, 0);
        lateMismatch();
    }
}
