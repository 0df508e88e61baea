// native: Misuse.c
import java.util.*;
import java.util.concurrent.Callable;

/** What JNI does with wrong names, indices and types, and with the liberties that real libraries take. */
public class Misuse {
    static native int rebound();

    static native void rebind(int choice);

    static native void register(String name);

    static native Object member(Class<?> owner, String name, String descriptor, boolean isStatic);

    static native Class<?> find(String name);

    static native Object allocate(Class<?> type);

    static native Object store(Object[] array, int index, Object value);

    static native int[] region(int length, int start, int count);

    static native void release(int[] array);

    static native Object describe(Object receiver);

    static native void callWhilePending();

    static native Object leaveFrames(Object argument);

    static native int slide(Object object, int rounds);

    static class Parent {
        int hidden;

        Parent(int unused) {}
    }

    static class Child extends Parent implements Constants {
        static int hidden;

        Child() {
            super(0);
        }
    }

    interface Constants {
        long LIMIT = System.nanoTime();

        default void inherited() {}
    }

    static int plain() {
        return 0;
    }

    static void say(String text) {
        System.out.println(text);
    }

    static void show(Callable<Object> action) {
        try {
            say(Arrays.deepToString(new Object[] { action.call() }));
        } catch (Throwable e) {
            say(e.toString());
        }
    }

    static void run(Runnable action) {
        show(() -> {
            action.run();
            return "done";
        });
    }

    static void members() {
        for (boolean isStatic : new boolean[] { false, true }) {
            show(() -> member(Child.class, "hidden", "I", isStatic));
            show(() -> member(Child.class, "LIMIT", "J", isStatic));
            show(() -> member(Child.class, "neverSeenBefore", "I", isStatic));
            show(() -> member(Child.class, "inherited", "()V", isStatic));
            show(() -> member(Child.class, "<init>", "(I)V", isStatic));
            show(() -> member(Misuse.class, "plain", "()I", isStatic));
            show(() -> member(Misuse.class, "neverSeenBefore", "()I", isStatic));
            show(() -> member(Runnable.class, "hashCode", "()I", isStatic));
            show(() -> member(int[].class, "toString", "()Ljava/lang/String;", isStatic));
        }
    }

    static void binding() {
        for (int choice : new int[] { 1, 2, 0, 1 }) {
            rebind(choice);
            long sum = 0;
            for (int i = 0; i < 20_000; i++) {
                sum += rebound();
            }
            say("rebound " + sum);
        }
        run(() -> register("plain"));
        run(() -> register("neverSeenBefore"));
    }

    public static void main(String[] args) {
        System.loadLibrary("Misuse");
        members();
        binding();
        for (String name : Arrays.asList("Ljava/util/List;", "java.util.List", "[LMisuse;", "[LNone;", "I", "", null)) {
            show(() -> find(name));
        }
        for (Class<?> type : List.of(Class.class, Runnable.class, Number.class, int[].class)) {
            show(() -> allocate(type));
        }
        show(() -> store(new String[1], 1, ""));
        show(() -> store(new String[3][][], 2, 1));
        show(() -> region(3, 1, 2));
        show(() -> region(3, 3, 0));
        show(() -> region(3, 2, 2));
        show(() -> region(3, 1, -1));
        show(() -> region(3, Integer.MAX_VALUE, 2));
        show(() -> region(-1, 0, 0));
        for (int length : new int[] { 2, 100_000 }) {
            int[] array = new int[length];
            release(array);
            say("released " + array[0] + " " + array[1]);
        }
        show(() -> describe(null));
        run(Misuse::callWhilePending);
        for (int i = 0; i < 3; i++) {
            show(() -> leaveFrames("kept"));
            System.gc();
        }
        int thousands = slide("object", 1_000_000);
        say("deleted references are reused " + (thousands >= 0 && thousands < 20));
    }
}
