// flags: -Xmx256m
// native: Safepoints.c
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Time to safepoint as Java sees it: how long it takes to get the stack traces of other threads. */
public class Safepoints {
    static native void block();

    static native void unblock(int threads);

    static native int identity(int value);

    static volatile boolean stop;
    static final int[] DATA = new int[4096];
    static final Semaphore GATE = new Semaphore(0);

    /** Nested counted loops without calls, several milliseconds a round. */
    static void countedLoops() {
        while (!stop) {
            int hash = 1;
            for (int pass = 0; pass < 1000; pass++) {
                for (int i = 0; i < DATA.length; i++) {
                    hash = (hash ^ (hash >>> 7)) * 33 + DATA[i];
                }
            }
            Harness.sink = hash;
        }
    }

    static void nativeCalls() {
        for (int i = 0; !stop; i++) {
            Harness.check(identity(i) == i, "wrong native result");
        }
    }

    static void checkTrace(StackTraceElement[] trace) {
        for (StackTraceElement frame : trace) {
            if (frame.getMethodName().equals("serve")) {
                return;
            }
        }
        throw new AssertionError("the trace lacks a frame that is on the stack");
    }

    static void serve(CountDownLatch started, Harness.Action body) throws Exception {
        started.countDown();
        body.run();
    }

    /** Samples one thread, or all, while count threads run body; release lets blocked ones go. */
    static void run(String name, boolean all, int count, Harness.Action body, Harness.Action release) throws Exception {
        if (!Harness.selected(name)) {
            return;
        }
        stop = false;
        CountDownLatch started = new CountDownLatch(count);
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            threads[i] = Harness.daemon(() -> serve(started, body));
        }
        started.await();
        Harness.latency(name, () -> {
            if (all) {
                Map<Thread, StackTraceElement[]> traces = Thread.getAllStackTraces();
                Harness.check(traces.size() > count, "threads are missing");
                checkTrace(traces.get(threads[0]));
            } else {
                checkTrace(threads[0].getStackTrace());
            }
        });
        stop = true;
        release.run();
        for (Thread thread : threads) {
            thread.join();
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.45);
        System.loadLibrary("Safepoints");
        run("one-hot", false, 1, Safepoints::countedLoops, () -> {});
        run("all-hot-t4", true, 4, Safepoints::countedLoops, () -> {});
        run("one-jni-loop", false, 1, Safepoints::nativeCalls, () -> {});
        run("one-blocked-t200", false, 200, GATE::acquire, () -> GATE.release(200));
        run("all-blocked-t200", true, 200, GATE::acquire, () -> GATE.release(200));
        run("one-native-t200", false, 200, Safepoints::block, () -> unblock(200));
        run("all-native-t200", true, 200, Safepoints::block, () -> unblock(200));
    }
}
