import java.util.function.IntUnaryOperator;

/** Checks that fail all the time in hot code. Their exceptions may lose their details, but only after many. */
public class FrequentFailures {
    static final String[] TEXTS = { null, "text" };
    static final Object[] OBJECTS = { 1, "text" };
    static final Object LOCK = new Object();
    static RuntimeException last;

    /** A bare exception must still do all that a program may ask of one. */
    static String use(RuntimeException thrown) {
        thrown.addSuppressed(new Exception());
        thrown.fillInStackTrace();
        boolean isNamed = thrown.toString().startsWith(thrown.getClass().getName());
        return thrown.getClass().getName() + " " + isNamed + " " + thrown.getCause() + " " + Thread.holdsLock(LOCK);
    }

    static void test(IntUnaryOperator operation) {
        long sum = 0, detailed = 0;
        for (int i = 0; i < 100_000; i++) {
            try {
                sum += operation.applyAsInt(i & 1);
            } catch (RuntimeException thrown) {
                last = thrown;
                sum += 1000;
                detailed += i < 100 && thrown.getMessage() != null && thrown.getStackTrace().length > 0 ? 1 : 0;
            }
        }
        System.out.println(sum + " " + detailed + " " + use(last));
    }

    public static void main(String[] args) {
        test(i -> TEXTS[i].length());
        test(i -> TEXTS[2 - i].length());
        test(i -> ((String) OBJECTS[i]).length());
        test(i -> ((((Object[]) new String[1])[0] = OBJECTS[i]) == null ? 0 : 1));
        test(i -> {
            synchronized (LOCK) {
                return 7 / i;
            }
        });
    }
}
