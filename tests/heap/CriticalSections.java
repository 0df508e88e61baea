// native: CriticalSections.c
// run: -Xmx32m -XX:+UseG1GC
// run: -Xmx32m -XX:+UseSerialGC
import java.lang.ref.WeakReference;

/** Young and full collections happen inside another thread's JNI critical section, and leave its array in place. */
public class CriticalSections {
    static volatile Object sink;

    static native void incrementLater(int[] array);

    static native boolean isInside();

    static native void leave();

    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("CriticalSections");
        int[] array = { 41 };
        Thread holder = new Thread(() -> incrementLater(array));
        holder.start();
        while (!isInside()) {
            Thread.sleep(1);
        }
        // Several times what the heap holds.
        for (int i = 0; i < 100_000; i++) {
            sink = new byte[1000];
        }
        WeakReference<Object> garbage = new WeakReference<>(new Object());
        System.gc();
        boolean wasCollected = garbage.get() == null;
        leave();
        holder.join();
        if (!wasCollected || array[0] != 42) {
            throw new AssertionError("collected " + wasCollected + ", element " + array[0]);
        }
    }
}
