import java.lang.invoke.*;
import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/** Frames and line numbers seen by Throwable and StackWalker, interpreted and after inlining. */
public class StackTraces {
    static class Custom extends RuntimeException {
        Custom() {
            this(1);
        }

        Custom(int unused) {
            super("custom");
        }
    }

    static class Quiet extends RuntimeException {
        Quiet() {
            super("quiet", null, false, false);
        }
    }

    static class Initialiser {
        static final Throwable WHERE = new Throwable();
    }

    interface Greeter {
        default Throwable greet() {
            return new Throwable();
        }
    }

    static class Bridged implements Supplier<Throwable>, Greeter {
        public Throwable get() {
            return greet();
        }
    }

    static String own(Throwable t) {
        return Arrays.stream(t.getStackTrace())
            .filter(f -> f.getClassName().startsWith("StackTraces"))
            .map(Object::toString)
            .collect(Collectors.joining(" < "));
    }

    static int leaf(int x) {
        if (x % 5000 == 1) {
            throw new Custom();
        }
        if (x % 5000 == 2) {
            throw new IllegalStateException();
        }
        return x * 3;
    }

    static int middle(int x) {
        return (x & 1) == 0 ? leaf(x) + 1 : leaf(x) - 1;
    }

    static int outer(int x) {
        return middle(x) ^ 5;
    }

    public static Throwable here() {
        return new Throwable();
    }

    static Throwable deep(int n) {
        return n == 0 ? here() : deep(n - 1);
    }

    static String walk(int n) {
        if (n > 0) {
            return walk(n - 1);
        }
        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        List<StackWalker.StackFrame> frames = walker.walk(Stream::toList);
        StackWalker.StackFrame last = frames.get(frames.size() - 2);
        return (
            frames.size() +
            " " +
            last.getMethodName() +
            last.getDescriptor() +
            "@" +
            last.getByteCodeIndex() +
            ":" +
            last.getLineNumber() +
            " " +
            walker.getCallerClass()
        );
    }

    public static void main(String[] args) throws Throwable {
        Map<String, Integer> traces = new TreeMap<>();
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            try {
                sum += outer(i);
            } catch (RuntimeException e) {
                traces.merge(own(e), 1, Integer::sum);
            }
        }
        System.out.println(sum);
        traces.forEach((trace, count) -> System.out.println(count + " x " + trace));
        Supplier<Throwable> lambda = () -> here(), reference = StackTraces::here, bridged = new Bridged();
        for (Supplier<Throwable> s : List.of(lambda, reference, bridged)) {
            System.out.println(Arrays.toString(s.get().getStackTrace()));
        }
        System.out.println(own(Initialiser.WHERE));
        System.out.println(own((Throwable) StackTraces.class.getMethod("here").invoke(null)));
        MethodHandle handle = MethodHandles.lookup()
            .findStatic(StackTraces.class, "here", MethodType.methodType(Throwable.class));
        System.out.println(Arrays.toString(((Throwable) handle.invokeExact()).getStackTrace()));
        System.out.println(
            deep(500).getStackTrace().length +
            " " +
            new Quiet().getStackTrace().length +
            " " +
            own(deep(9).fillInStackTrace())
        );
        for (int depth : new int[] { 1, 7, 300 }) {
            System.out.println(walk(depth));
        }
        try {
            new Object().wait();
        } catch (IllegalMonitorStateException e) {
            StackTraceElement f = e.getStackTrace()[0];
            System.out.println(f + " " + f.isNativeMethod() + " " + f.getModuleName());
        }
        System.out.println(
            new Throwable().getStackTrace()[0].getClassLoaderName() + " " + Thread.currentThread().getStackTrace()[1]
        );
        new Error("outer", new Custom()).printStackTrace(System.out);
    }
}
