import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.FutureTask;

/** Scenarios for the agent of tracer.c. The native methods give the error of the function that they call. */
public class Traced {
    static native boolean hasSeenCollection();

    static native int dispose();

    static native int setBreakpoint(Method method);

    static native int clearBreakpoint();

    static native int askForName();

    static native int askForTrace(int depth, int limit);

    static native int setFirstLocal(Thread thread, int depth, int value);

    static native int suspendAndResume(Thread thread);

    static native int walkHeap();

    public static class Plugin {
        public static void tracedPlugin() {}
    }

    static void tracedStep() {}

    /** Events that the agent enabled while it was loaded need no second asking. */
    static void early() throws InterruptedException {
        tracedStep();
        System.gc();
        while (!hasSeenCollection()) {
            Thread.sleep(1);
        }
        System.out.println("disposed: " + dispose());
        tracedStep();
    }

    static WeakReference<Class<?>> breakInPlugin() throws Exception {
        URL[] path = { Traced.class.getProtectionDomain().getCodeSource().getLocation() };
        Class<?> plugin = new URLClassLoader(path, null).loadClass("Traced$Plugin");
        System.out.println("set: " + setBreakpoint(plugin.getMethod("tracedPlugin")));
        plugin.getMethod("tracedPlugin").invoke(null);
        return new WeakReference<>(plugin);
    }

    /** A breakpoint keeps its class, and an id does not. */
    static void lifetimes() throws Exception {
        WeakReference<Class<?>> plugin = breakInPlugin();
        System.gc();
        System.out.println("kept: " + (plugin.get() != null) + ", name: " + askForName());
        System.out.println("cleared: " + clearBreakpoint());
        while (plugin.get() != null || askForName() == 0) {
            System.gc();
        }
        System.out.println("name: " + askForName() + ", cleared: " + clearBreakpoint());
        for (int[] request : new int[][] { { 0, 2 }, { 0, -1 }, { 2, 2 }, { 3, 2 }, { -1, 2 }, { -4, 2 } }) {
            System.out.println("frames: " + askForTrace(request[0], request[1]));
        }
    }

    static volatile boolean isWaiting;
    static volatile boolean mayGoOn;

    static void pause(int kind) {
        if (kind == 1) {
            setFirstLocal(null, 2, 41);
        } else if (kind == 2) {
            isWaiting = true;
            while (!mayGoOn) {}
        }
    }

    static int successor(int number, int kind) {
        pause(kind);
        return number + 1;
    }

    static int whenHot(int kind) {
        for (int i = 0; i < 30_000; i++) {
            if (successor(i, 0) != i + 1) {
                return -1;
            }
        }
        return successor(7, kind);
    }

    /** A change reaches the compiled frame that it was meant for, and no later one, though its thread is running. */
    static void locals() throws Exception {
        System.out.println("own: " + whenHot(1) + ", later: " + whenHot(0));
        FutureTask<String> task = new FutureTask<>(() -> whenHot(2) + ", later: " + whenHot(0));
        Thread other = new Thread(task);
        other.start();
        while (!isWaiting) {
            Thread.sleep(1);
        }
        System.out.println("set: " + setFirstLocal(other, 1, 99));
        mayGoOn = true;
        System.out.println("other: " + task.get());
    }

    /** A thread that is suspended as it starts to walk the heap must still finish, since it has stopped the others. */
    static void suspendedWalk() throws Exception {
        FutureTask<Integer> task = new FutureTask<>(() -> {
            int errors = 0;
            for (int i = 0; i < 40; i++) {
                errors += walkHeap();
            }
            return errors;
        });
        Thread walker = new Thread(task);
        walker.start();
        while (!task.isDone()) {
            suspendAndResume(walker);
        }
        System.out.println("errors: " + task.get());
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "early" -> early();
            case "lifetimes" -> lifetimes();
            case "locals" -> locals();
            default -> suspendedWalk();
        }
    }
}
