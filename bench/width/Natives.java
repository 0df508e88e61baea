// flags: -Xmx512m
// native: Natives.c

/**
 * Each group of JNI functions, called in a loop in C. A case's name ends with its references, characters, elements,
 * arguments, frames or members.
 */
public class Natives implements Runnable {
    int number;
    Object reference = this;
    static long total;
    static Object shared = "shared";

    @Override
    public void run() {
        number++;
    }

    int plus(int other) {
        return other + 1;
    }

    static Object same(Object object) {
        return object;
    }

    static double mix(int a, long b, float c, double d, Object e, byte f, char g, short h, boolean i, String j) {
        return a + b + c + d + f + g + h + (i ? 1 : 0);
    }

    static void fail() {
        throw new IllegalStateException();
    }

    static native void registered();

    static native String[] caseNames(boolean areSized);

    static native long repeat(String name, Natives subject, int size, int times);

    static long repeatAtDepth(int depth, String name, int size, int times) {
        return depth == 0 ? repeat(name, new Natives(), size, times) : repeatAtDepth(depth - 1, name, size, times);
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.5);
        System.loadLibrary("Natives");
        for (String name : caseNames(false)) {
            Harness.time(name, 4, n -> repeatAtDepth(0, name, 1, n));
        }
        for (int size : new int[] { 16, 20_000 }) {
            for (String name : caseNames(true)) {
                Harness.time(name + "-" + size, 4, n -> repeatAtDepth(0, name, size, n));
            }
        }
        Harness.time("throw-new-1000", 4, n -> repeatAtDepth(1000, "throw-new", 1, n));
    }
}
