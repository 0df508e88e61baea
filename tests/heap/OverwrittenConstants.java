// flags: -XX:+ExplicitGCInvokesConcurrent -XX:+VerifyHeap -XX:-WarmCache -Xbatch
// run: -Dcase=object
// run: -Dcase=class
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import sun.misc.Unsafe;

/**
 * Compiled code goes on using a final field's old value, which nothing else refers to, and makes it reachable again
 * while the heap is being marked.
 */
public class OverwrittenConstants {
    static final Object CONSTANT = new Object();
    static final MethodHandle MAKER = findMaker();

    record Link(Link next) {}

    /** Defined as a hidden class, which only the handle keeps alive. */
    static class Made {
        static Object make() {
            return new Made();
        }
    }

    static MethodHandle findMaker() {
        try (var file = OverwrittenConstants.class.getResourceAsStream("OverwrittenConstants$Made.class")) {
            MethodHandles.Lookup hidden = MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true);
            return hidden.findStatic(hidden.lookupClass(), "make", MethodType.methodType(Object.class));
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static Object use(boolean makes) throws Throwable {
        return makes ? (Object) MAKER.invokeExact() : CONSTANT;
    }

    /** What the collector must not lose, for as long as the program has the result. */
    static Object anchorOf(Object result) {
        return result.getClass().isHidden() ? result.getClass() : result;
    }

    static void overwrite(String name, Object value) throws ReflectiveOperationException {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        Field field = OverwrittenConstants.class.getDeclaredField(name);
        unsafe.putObject(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), value);
    }

    static Link workForTheMarker() {
        Link chain = null;
        for (int i = 0; i < 2_000_000; i++) {
            chain = new Link(chain);
        }
        return chain;
    }

    static long collections(GarbageCollectorMXBean[] collectors) {
        return collectors[0].getCollectionCount() + collectors[1].getCollectionCount();
    }

    static WeakReference<Object> compileAndOverwrite(boolean makes) throws Throwable {
        for (int i = 0; i < 100_000; i++) {
            use(makes);
        }
        WeakReference<Object> watched = new WeakReference<>(anchorOf(use(makes)));
        overwrite(makes ? "MAKER" : "CONSTANT", makes ? MethodHandles.constant(Object.class, "new") : "new");
        return watched;
    }

    static void startMarking(Thread collector, GarbageCollectorMXBean[] collectors) {
        long before = collections(collectors);
        collector.start();
        while (collections(collectors) == before) {
            Thread.onSpinWait();
        }
    }

    public static void main(String[] args) throws Throwable {
        boolean makes = System.getProperty("case").equals("class");
        var collectors = ManagementFactory.getGarbageCollectorMXBeans().toArray(new GarbageCollectorMXBean[0]);
        Link chain = workForTheMarker();
        System.gc();
        WeakReference<Object> watched = compileAndOverwrite(makes);
        Thread collector = new Thread(System::gc);
        startMarking(collector, collectors);
        Object[] holder = { use(makes) };
        collector.join();
        if (holder[0].equals("new")) {
            throw new AssertionError("the field was not taken for a constant");
        }
        System.exit(chain != null && watched.refersTo(anchorOf(holder[0])) ? 0 : 1);
    }
}
