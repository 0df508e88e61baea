// native: AttachAndRefs.c
// flags: -Xmx32m
import java.util.*;

/**
 * Native threads attach, call Java and detach; local, global and weak references follow moving objects and let go of
 * them.
 */
public class AttachAndRefs {
    static {
        System.loadLibrary("AttachAndRefs");
    }

    static native int runThreads(Object lock);

    static native long manyLocals(int count);

    static native void hold(Object strong, Object weak);

    static native Object held(boolean weak);

    static native void dropStrong();

    static final Map<String, Integer> calls = new TreeMap<>();
    static final Set<Thread> attached = new HashSet<>();

    static void fromNative(int round) {
        Thread self = Thread.currentThread();
        synchronized (calls) {
            calls.merge(
                self.getName() +
                " daemon " +
                self.isDaemon() +
                " group " +
                self.getThreadGroup().getName() +
                " frames " +
                new Throwable().getStackTrace().length,
                round,
                Integer::sum
            );
            attached.add(self);
        }
        if (round % 10 == 0) {
            System.gc();
        }
    }

    static int[] make(int value, int size) {
        int[] array = new int[size];
        array[0] = value;
        return array;
    }

    static String state() {
        return Arrays.toString((int[]) held(false)) + " " + Arrays.toString((int[]) held(true));
    }

    static void holdOne(int value) {
        int[] both = { value };
        hold(both, both);
    }

    public static void main(String[] args) throws InterruptedException {
        Object lock = new Object();
        System.out.println("protocol errors " + runThreads(lock));
        calls.forEach((caller, sum) -> System.out.println(caller + ": " + sum));
        synchronized (lock) {
            System.out.println(
                attached.size() +
                " threads, alive " +
                attached.stream().filter(Thread::isAlive).count() +
                ", detaching released the lock"
            );
        }
        System.out.println("locals " + manyLocals(5000));
        holdOne(5);
        System.gc();
        System.out.println("held " + state() + " " + (held(true) == held(false)));
        dropStrong();
        for (int i = 0; i < 100 && held(true) != null; i++) {
            System.gc();
        }
        System.out.println("dropped " + state());
    }
}
