// flags: -Xmx64m -XX:MaxMetaspaceSize=24m
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;

/** Each kind of use keeps a hidden class, or a loader's class, loaded for exactly as long as it lasts. */
public class UnloadingAnchors {
    public static class Guest implements IntSupplier, Callable<Object> {
        static final String NAME = "guest";

        @Override
        public int getAsInt() {
            return NAME.length();
        }

        @Override
        public Object call() {
            return new Throwable();
        }

        public static int answer() {
            return 42;
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    interface Anchor {
        Object make(Class<?> type) throws Exception;
    }

    static Object anchor;

    static byte[] guestBytes() throws IOException {
        try (InputStream stream = UnloadingAnchors.class.getResourceAsStream("UnloadingAnchors$Guest.class")) {
            return stream.readAllBytes();
        }
    }

    static WeakReference<Class<?>> load(Callable<Class<?>> definer, Anchor maker) throws Exception {
        Class<?> type = definer.call();
        anchor = maker.make(type);
        return new WeakReference<>(type);
    }

    static boolean goesAway(WeakReference<Class<?>> type, int attempts) throws InterruptedException {
        for (int i = 0; i < attempts && !type.refersTo(null); i++) {
            System.gc();
            Thread.sleep(5);
        }
        return type.refersTo(null);
    }

    static void check(String name, Callable<Class<?>> definer, Anchor maker) throws Exception {
        WeakReference<Class<?>> type = load(definer, maker);
        boolean wentEarly = goesAway(type, 2);
        anchor = null;
        System.out.println(name + ": unloaded while held " + wentEarly + ", afterwards " + goesAway(type, 50));
    }

    static void checkAll(String kind, Callable<Class<?>> definer) throws Exception {
        check(kind + " instance", definer, type -> type.getConstructor().newInstance());
        check(kind + " array", definer, type -> Array.newInstance(type, 0, 0));
        check(kind + " method", definer, type -> type.getMethod("answer"));
        check(kind + " method handle", definer, type ->
            MethodHandles.publicLookup().findStatic(type, "answer", MethodType.methodType(int.class))
        );
    }

    /** Far more classes than fit in the metaspace at once pass through one call site. */
    static long churn(Callable<Class<?>> definer) throws Exception {
        long sum = 0;
        for (int i = 0; i < 12_000; i++) {
            IntSupplier guest = (IntSupplier) definer.call().getConstructor().newInstance();
            sum += guest.getAsInt();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = guestBytes();
        Callable<Class<?>> hidden = () -> MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        Callable<Class<?>> ordinary = () -> new Loader().define(bytes);
        checkAll("hidden", hidden);
        checkAll("ordinary", ordinary);
        check("stack trace", ordinary, type -> ((Callable<?>) type.getConstructor().newInstance()).call());
        check("loader", ordinary, Class::getClassLoader);
        check("module", ordinary, Class::getModule);
        System.out.println(churn(hidden) + " " + churn(ordinary));
    }
}
