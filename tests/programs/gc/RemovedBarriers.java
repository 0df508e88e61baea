// flags: -Xmx96m -Xmn2m
/** Stores whose barriers a compiler may remove or merge, in the cases where it must take care. */
public class RemovedBarriers {
    static final int LARGE = 300_000;

    static final class Pair {
        Object first;
        Object second;
    }

    static Object sink;

    /** A new array is not in the nursery if it is large. */
    static Object[] newArrayOf(int length, Object element) {
        Object[] array = new Object[length];
        array[length - 1] = element;
        return array;
    }

    /** One barrier serves both stores, although the first value alone would need none. */
    static void setBoth(Pair pair, Object first, Object second) {
        pair.first = first;
        pair.second = second;
    }

    static void makeGarbage() {
        for (int i = 0; i < 3000; i++) {
            sink = new long[500];
        }
    }

    static boolean holds(Object box, int number) {
        return box instanceof int[] numbers && numbers.length == 1 && numbers[0] == number;
    }

    public static void main(String[] args) throws InterruptedException {
        Pair old = new Pair();
        System.gc();
        int lost = 0;
        for (int round = 0; round < 30; round++) {
            for (int i = 0; i < 20_000; i++) {
                sink = newArrayOf(1 + (i % 3), args);
                setBoth(new Pair(), i % 2 == 0 ? null : args, args);
            }
            Thread.sleep(2);
            Object[] large = newArrayOf(LARGE, new int[] { round });
            makeGarbage();
            lost += holds(large[LARGE - 1], round) ? 0 : 1;
            old.second = null;
            makeGarbage();
            setBoth(old, round % 2 == 0 ? null : old, new int[] { round });
            makeGarbage();
            lost += holds(old.second, round) ? 0 : 1;
        }
        System.out.println("lost " + lost);
    }
}
