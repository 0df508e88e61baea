import java.io.*;
import java.lang.StackWalker.*;
import java.lang.invoke.*;
import java.util.*;
import java.util.function.Supplier;

/** StackWalker and stack traces through reflection, method handles and lambdas, in many batches and in hot code. */
public class Walking {
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static class Neighbour {
        static Class<?> caller() {
            return WALKER.getCallerClass();
        }
    }

    @SuppressWarnings("serial")
    static class Refilled extends Exception {
        @Override
        public Throwable fillInStackTrace() {
            return super.fillInStackTrace();
        }
    }

    static <T> T deep(int depth, Supplier<T> action) {
        return depth == 0 ? action.get() : deep(depth - 1, action);
    }

    static List<String> frames(StackWalker walker) {
        return walker.walk(frames ->
            frames
                .map(
                    frame ->
                        frame.getClassName() +
                        "." +
                        frame.getMethodName() +
                        ":" +
                        frame.getLineNumber() +
                        "@" +
                        frame.getByteCodeIndex()
                )
                .toList()
        );
    }

    public static void main(String[] args) throws Throwable {
        for (StackWalker walker : List.of(WALKER, StackWalker.getInstance(Option.SHOW_REFLECT_FRAMES))) {
            System.out.println(Walking.class.getDeclaredMethod("frames", StackWalker.class).invoke(null, walker));
            System.out.println(deep(2, () -> frames(walker)));
        }
        MethodHandle caller = MethodHandles.lookup()
            .findStatic(Neighbour.class, "caller", MethodType.methodType(Class.class));
        Supplier<Class<?>> reference = Neighbour::caller;
        System.out.println(
            List.of(
                Neighbour.caller(),
                caller.invoke(),
                reference.get(),
                Neighbour.class.getDeclaredMethod("caller").invoke(null)
            )
        );
        for (int depth : new int[] { 0, 4, 5, 6, 7, 31, 300, 2000 }) {
            System.out.println(
                deep(
                    depth,
                    () ->
                        frames(WALKER).size() +
                        " " +
                        new Error().getStackTrace().length +
                        " " +
                        Thread.currentThread().getStackTrace().length
                )
            );
        }
        StackFrame kept = deep(1, () -> WALKER.walk(frames -> frames.skip(1).findFirst().orElseThrow()));
        System.out.println(
            List.of(
                kept,
                kept.getMethodType(),
                kept.getDescriptor(),
                kept.getFileName(),
                kept.getDeclaringClass(),
                kept.isNativeMethod()
            )
        );

        // The frames below a walk may be collected, compiled or deoptimised between its batches.
        Set<Integer> hashes = new HashSet<>();
        for (int round = 0; round < 3000; round++) {
            boolean collects = round % 1000 == 999;
            hashes.add(
                deep(40, () ->
                    WALKER.walk(frames ->
                        frames
                            .mapToInt(frame -> {
                                if (collects && frame.getMethodName().equals("main")) {
                                    System.gc();
                                }
                                return frame.getLineNumber() + frame.getMethodName().hashCode();
                            })
                            .sum()
                    )
                )
            );
        }
        System.out.println(hashes);

        Throwable refilled = deep(1, Refilled::new);
        System.out.println(List.of(refilled.getStackTrace()));
        System.out.println(List.of(refilled.fillInStackTrace().getStackTrace()));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(deep(1, () -> new IOException("sent", refilled)));
        ((Throwable) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).printStackTrace(
                System.out
            );
        System.out.println(
            new Thread().getStackTrace().length + " " + Thread.getAllStackTraces().get(Thread.currentThread())[0]
        );
    }
}
