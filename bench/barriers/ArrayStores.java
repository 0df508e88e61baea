// flags: -Xms512m -Xmx512m
import java.util.Arrays;
import java.util.Comparator;

/** Bulk work on old reference arrays whose elements lie in many other regions. */
public class ArrayStores {
    record Item(int key) {}

    static final int SIZE = 4096;
    static final Comparator<Item> BY_KEY = (a, b) -> Integer.compare(a.key, b.key);
    static Item[] pool, source, target;

    /** One operation fills the whole array. */
    static long fill(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Arrays.fill(target, source[i % SIZE]);
            sum += target[(i * 17) & (SIZE - 1)].key;
        }
        return sum;
    }

    static long shuffle(int n) {
        Item[] a = target;
        System.arraycopy(source, 0, a, 0, SIZE);
        long seed = 7, sum = 0;
        for (int round = 0; round < n; round++) {
            for (int i = SIZE - 1; i > 0; i--) {
                seed = Harness.next(seed);
                int j = Harness.pick(seed, i + 1);
                Item swapped = a[i];
                a[i] = a[j];
                a[j] = swapped;
            }
            sum += a[0].key;
        }
        return sum;
    }

    static long sort(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            System.arraycopy(source, 0, target, 0, SIZE);
            Arrays.sort(target, BY_KEY);
            sum = sum * 31 + target[(i * 97) & (SIZE - 1)].key;
        }
        return sum;
    }

    static long copy(int length, int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            int to = (i * 40) & (SIZE / 2 - 1);
            System.arraycopy(source, i & (SIZE / 2 - 1), target, to, length);
            sum += target[to].key;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.6);
        pool = new Item[SIZE * 256];
        long seed = 3;
        for (int i = 0; i < pool.length; i++) {
            pool[i] = new Item(Harness.pick(seed = Harness.next(seed), 1 << 30));
        }
        source = new Item[SIZE];
        for (int i = 0; i < SIZE; i++) {
            source[i] = pool[i * 256 + ((i * 37) & 255)];
        }
        target = new Item[SIZE];
        System.gc();
        Harness.time("fill-4096", 20, ArrayStores::fill);
        Harness.time("shuffle-4096", 5, ArrayStores::shuffle);
        Harness.time("sort-4096", 2, ArrayStores::sort);
        Harness.time("arraycopy-8", 5_000, n -> copy(8, n));
        Harness.time("arraycopy-2048", 500, n -> copy(2048, n));
    }
}
