/** Counts the atomic instructions that locking and a native call execute. The argument is atomics.c's library. */
public class Atomics {
    static native void startCounting();

    static native int stopCounting();

    /** Read afresh for each use, so that no compiler removes or merges the locks. */
    static volatile Atomics lock;

    int entries;

    synchronized void method() {
        entries++;
    }

    static void block() {
        Atomics object = lock;
        synchronized (object) {
            object.entries++;
        }
    }

    static void replaceWithHashed() {
        lock = new Atomics();
        lock.hashCode();
    }

    static void expect(int expected, String what, Runnable action) {
        expect(expected, what, () -> {}, action);
    }

    // The least of a few tries, since the first binds the natives, and any may start a compilation.
    static void expect(int expected, String what, Runnable preparation, Runnable action) {
        for (int i = 0; i < 30_000; i++) {
            preparation.run();
            action.run();
        }
        int least = Integer.MAX_VALUE;
        for (int i = 0; i < 5; i++) {
            preparation.run();
            startCounting();
            action.run();
            least = Math.min(least, stopCounting());
        }
        if (least != expected) {
            throw new AssertionError(what + ": " + least + " atomic instructions, not " + expected);
        }
    }

    static void check(String kind) {
        Runnable method = () -> lock.method();
        Runnable block = Atomics::block;
        expect(1, kind + " method", method);
        expect(1, kind + " block", block);
        synchronized (lock) {
            expect(0, kind + " method, recursively", method);
            expect(0, kind + " block, recursively", block);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        System.load(args[0]);
        expect(0, "the return from a native call", () -> {});
        lock = new Atomics();
        check("thin");
        expect(1, "the first lock of a hashed object, method", Atomics::replaceWithHashed, () -> lock.method());
        expect(1, "the first lock of a hashed object, block", Atomics::replaceWithHashed, Atomics::block);
        check("hashed");
        lock = new Atomics();
        synchronized (lock) {
            lock.wait(1);
        }
        check("inflated");
    }
}
