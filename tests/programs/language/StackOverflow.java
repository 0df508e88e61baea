import java.lang.invoke.*;
import java.lang.reflect.*;

/** Recovery from StackOverflowError through every kind of frame, repeatedly, on several stack sizes. */
public class StackOverflow {
    interface Action {
        void run() throws Throwable;
    }

    static final Object LOCK = new Object();
    static int entered, left;
    static MethodHandle handle;
    static Method method;

    static int plain(int n) {
        return plain(n + 1) + 1;
    }

    static long wide(long a, double b, long c, double d, Object e, long f, double g, long h) {
        return wide(c, d, f, g, e, h, b, a + 1) ^ (a + c + f + h + (long) (b * d * g));
    }

    static void locked() {
        synchronized (LOCK) {
            synchronizedMethod();
        }
    }

    static synchronized void synchronizedMethod() {
        locked();
    }

    static void unwinding() {
        entered++;
        try {
            unwinding();
        } finally {
            left++;
        }
    }

    static void viaHandle() throws Throwable {
        handle.invokeExact();
    }

    static void viaReflection() throws Throwable {
        try {
            method.invoke(null, 0);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    static void viaNative(int[] data) {
        System.arraycopy(data, 0, data, 1, 3);
        System.identityHashCode(data);
        viaNative(data.clone());
    }

    static int catchAtTheBottom() {
        try {
            return catchAtTheBottom();
        } catch (StackOverflowError e) {
            return finite(40);
        }
    }

    static int finite(int n) {
        return n == 0 ? 0 : finite(n - 1) + n;
    }

    static class Chain {
        final Chain next = new Chain();
    }

    static void repeat(String name, Action action) {
        int overflows = 0;
        for (int i = 0; i < 6; i++) {
            try {
                action.run();
            } catch (StackOverflowError e) {
                overflows++;
            } catch (Throwable t) {
                System.out.println(t);
            }
        }
        System.out.println(
            name + " " + overflows + " " + Thread.holdsLock(LOCK) + " " + Thread.holdsLock(StackOverflow.class)
        );
    }

    static void all() {
        repeat("plain", () -> plain(0));
        repeat("wide", () -> wide(1, 2, 3, 4, LOCK, 5, 6, 7));
        repeat("locked", StackOverflow::locked);
        repeat("unwinding", StackOverflow::unwinding);
        repeat("handle", StackOverflow::viaHandle);
        repeat("reflection", StackOverflow::viaReflection);
        repeat("native", () -> viaNative(new int[4]));
        repeat("constructor", Chain::new);
        System.out.println(
            "unbalanced " + (entered - left) + ", bottom " + catchAtTheBottom() + ", finite " + finite(800)
        );
    }

    public static void main(String[] args) throws Throwable {
        handle = MethodHandles.lookup().findStatic(StackOverflow.class, "viaHandle", MethodType.methodType(void.class));
        method = StackOverflow.class.getDeclaredMethod("plain", int.class);
        System.out.println("default stack holds " + finite(5000));
        all();
        for (int kilobytes : new int[] { 256, 700 }) {
            Thread thread = new Thread(null, StackOverflow::all, "sized", kilobytes * 1024L);
            thread.start();
            thread.join();
        }
        new Thread(null, () -> System.out.println("large stack holds " + finite(300_000)), "large", 128L << 20).start();
    }
}
