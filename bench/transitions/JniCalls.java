// flags: -Xmx256m
// native: JniCalls.c

/** The cost of one crossing between Java and native code. */
public class JniCalls {
    static native void empty();

    static native long primitives(int a, long b, double c, float d);

    static native int readField(JniCalls object);

    static native int sumCritical(int[] array, int from, int count);

    static native long callBack(int times);

    int field;

    /** Called from native code. */
    static long step(long value, int index) {
        return value * 31 + index;
    }

    static long emptyCalls(int n) {
        for (int i = 0; i < n; i++) {
            empty();
        }
        return n;
    }

    static long primitiveCalls(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum = primitives(i, sum, 2.5, 4f);
        }
        return sum;
    }

    static long objectCalls(int n) {
        JniCalls object = new JniCalls();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            object.field = i;
            sum += readField(object);
        }
        return sum;
    }

    static long criticalCalls(int n) {
        int[] array = new int[1024];
        for (int i = 0; i < array.length; i++) {
            array[i] = i * i;
        }
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += sumCritical(array, i & 511, 8);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.45);
        System.loadLibrary("JniCalls");
        Harness.time("empty", 5_000, JniCalls::emptyCalls);
        Harness.time("primitives", 5_000, JniCalls::primitiveCalls);
        Harness.time("object", 5_000, JniCalls::objectCalls);
        Harness.time("array-critical", 5_000, JniCalls::criticalCalls);
        Harness.time("upcall", 5_000, JniCalls::callBack);
        // Both threads make n calls, so perfect scaling gives the one-thread figure.
        try (Harness.Team team = new Harness.Team(2, (id, n) -> primitiveCalls(n))) {
            Harness.time("primitives-t2", 5_000, team);
        }
        try (Harness.Team team = new Harness.Team(2, (id, n) -> criticalCalls(n))) {
            Harness.time("array-critical-t2", 5_000, team);
        }
    }
}
