// flags: -Xmx512m
import java.io.PrintWriter;
import java.io.Writer;
import java.security.AccessController;
import java.security.PrivilegedAction;

/** Exceptions and walks of the stack. A case's name ends with the stack's depth. */
@SuppressWarnings("removal")
public class Stacks {
    static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    static Object kept;

    static long keep(Object result) {
        kept = result;
        return 1;
    }

    static void atDepth(int depth, Harness.Action action) throws Exception {
        if (depth == 0) {
            action.run();
        } else {
            atDepth(depth - 1, action);
        }
    }

    static long throwThrough(int depth, Harness.Action thrower) throws Exception {
        try {
            atDepth(depth, thrower);
            return 0;
        } catch (IllegalStateException | StackOverflowError thrown) {
            return keep(thrown);
        }
    }

    static long catchNull(String text) {
        try {
            return text.length();
        } catch (NullPointerException thrown) {
            return keep(thrown);
        }
    }

    static long catchIndex(int[] array, int index) {
        try {
            return array[index];
        } catch (ArrayIndexOutOfBoundsException thrown) {
            return keep(thrown);
        }
    }

    static long catchCast(Object object) {
        try {
            return ((String) object).length();
        } catch (ClassCastException thrown) {
            return keep(thrown);
        }
    }

    static long catchDivision(int divisor) {
        try {
            return 100 / divisor;
        } catch (ArithmeticException thrown) {
            return keep(thrown);
        }
    }

    static void fromHere(int depth) throws Exception {
        Harness.each("create-" + depth, i -> keep(new Exception()));
        Harness.each("trace-" + depth, i -> keep(new Exception().getStackTrace()));
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        Harness.each("print-" + depth, i -> {
            new Exception().printStackTrace(nowhere);
            return 1;
        });
        Harness.each("walk-" + depth, i ->
            keep(WALKER.walk(frames -> frames.filter(frame -> frame.getMethodName().isEmpty()).count()))
        );
        Harness.each("walk-lines-" + depth, i ->
            keep(WALKER.walk(frames -> frames.mapToInt(StackWalker.StackFrame::getLineNumber).sum()))
        );
        Harness.each("walk-top-" + depth, i -> keep(WALKER.walk(frames -> frames.skip(1).findFirst())));
        Harness.each("caller-" + depth, i -> keep(WALKER.getCallerClass()));
        Harness.each("access-context-" + depth, i -> keep(AccessController.getContext()));
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1);
        IllegalStateException ready = new IllegalStateException();
        for (int depth : new int[] { 10, 1000 }) {
            atDepth(depth, () -> fromHere(depth));
            Harness.each("throw-" + depth, i ->
                throwThrough(depth, () -> {
                    throw new IllegalStateException();
                })
            );
            Harness.each("unwind-" + depth, i ->
                throwThrough(depth, () -> {
                    throw ready;
                })
            );
        }
        Harness.each("overflow", i -> throwThrough(-1, null));
        Harness.each("null-pointer", i -> catchNull(i % 2 == 0 ? null : "text"));
        int[] one = { 1 };
        Harness.each("bad-index", i -> catchIndex(one, i & 1));
        Object[] objects = { "text", 1 };
        Harness.each("bad-cast", i -> catchCast(objects[i & 1]));
        int[] divisors = { 0, 7 };
        Harness.each("zero-divisor", i -> catchDivision(divisors[i & 1]));
        Harness.each("privileged", i -> AccessController.doPrivileged((PrivilegedAction<Integer>) () -> i & 63));
    }
}
