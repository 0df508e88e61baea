// native: OverwrittenWhileMarking.c
// flags: -Xmx64m -Xmn1m
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;

/**
 * Just after a collection, which may have started marking, an object's only reference moves to where the marker has
 * been already. Each way of overwriting it must tell the marker. If one does not, a weak reference to the object is
 * cleared while the object is still in use.
 */
public class OverwrittenWhileMarking {
    static {
        System.loadLibrary("OverwrittenWhileMarking");
    }

    static native void clearField(Holder holder);

    static native void clearElement(Object[] array);

    static native void watch(Object object);

    static native Object watched();

    static final class Holder {
        static Object shared;
        Holder next;
        Object field;
        volatile Object volatileField;
        final Object[] array = new Object[1];
    }

    interface Put {
        void put(Holder holder, Object value);
    }

    interface Take {
        Object take(Holder holder) throws ReflectiveOperationException;
    }

    interface Clear {
        void clear(Holder holder) throws ReflectiveOperationException;
    }

    static final int ROUNDS = 8;
    static final Object[] NOTHING = { null };
    static Holder chain;
    static WeakReference<Holder> last;
    static Object sink;

    static void awaitCollection() {
        WeakReference<Object> canary = new WeakReference<>(new Object());
        while (!canary.refersTo(null)) {
            sink = new long[500];
        }
    }

    static WeakReference<Object> plant(Put put) {
        Object item = new Object();
        put.put(last.get(), item);
        return new WeakReference<>(item);
    }

    static void test(String name, Put put, Take take) throws Exception {
        int lost = 0;
        for (int round = 0; round < ROUNDS; round++) {
            WeakReference<Object> witness = plant(put);
            awaitCollection();
            Object item = take.take(last.get());
            Thread.sleep(12);
            lost += item == null || witness.refersTo(item) ? 0 : 1;
        }
        System.out.println(name + ": lost " + lost);
    }

    static void field(String name, Clear clear) throws Exception {
        test(
            name,
            (holder, item) -> holder.field = item,
            holder -> {
                Object item = holder.field;
                clear.clear(holder);
                return item;
            }
        );
    }

    static void element(String name, Clear clear) throws Exception {
        test(
            name,
            (holder, item) -> holder.array[0] = item,
            holder -> {
                Object item = holder.array[0];
                clear.clear(holder);
                return item;
            }
        );
    }

    /** The marker comes to the last holder only through a long chain. */
    static void buildChain() {
        chain = new Holder();
        last = new WeakReference<>(chain);
        for (int i = 0; i < 60_000; i++) {
            Holder holder = new Holder();
            holder.next = chain;
            chain = holder;
        }
    }

    public static void main(String[] args) throws Exception {
        buildChain();
        Field reflected = Holder.class.getDeclaredField("field");
        VarHandle handle = MethodHandles.lookup().unreflectVarHandle(reflected);
        field("putfield", holder -> holder.field = null);
        field("reflection", holder -> reflected.set(holder, null));
        field("setRelease", holder -> handle.setRelease(holder, (Object) null));
        field("compareAndSet", holder -> handle.compareAndSet(holder, holder.field, (Object) null));
        field("getAndSet", holder -> handle.getAndSet(holder, (Object) null));
        field("JNI field", OverwrittenWhileMarking::clearField);
        element("aastore", holder -> holder.array[0] = null);
        element("fill", holder -> Arrays.fill(holder.array, null));
        element("arraycopy", holder -> System.arraycopy(NOTHING, 0, holder.array, 0, 1));
        element("Array.set", holder -> Array.set(holder.array, 0, null));
        element("JNI element", holder -> clearElement(holder.array));
        test(
            "volatile field",
            (holder, item) -> holder.volatileField = item,
            holder -> {
                Object item = holder.volatileField;
                holder.volatileField = null;
                return item;
            }
        );
        test(
            "putstatic",
            (holder, item) -> Holder.shared = item,
            holder -> {
                Object item = Holder.shared;
                Holder.shared = null;
                return item;
            }
        );
        weaklyHeld();
    }

    /** Here the object grows old first, so that only marking can find it dead. */
    static WeakReference<Object> plantOld() {
        Object item = new Object();
        watch(item);
        for (int i = 0; i < 5; i++) {
            awaitCollection();
        }
        sink = item;
        return new WeakReference<>(item);
    }

    static void weaklyHeld() throws InterruptedException {
        int lost = 0;
        for (int round = 0; round < 2 * ROUNDS; round++) {
            WeakReference<Object> witness = plantOld();
            Thread.sleep(12);
            awaitCollection();
            Object item = round % 2 == 0 ? witness.get() : watched();
            Thread.sleep(12);
            lost += item == null || (witness.refersTo(item) && watched() == item) ? 0 : 1;
        }
        System.out.println("Reference.get and JNI weak references: lost " + lost);
    }
}
