// native: OldToYoung.c
// flags: -Xmx32m
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

/** A young object whose only reference is stored into an old one must survive, whichever path made the store. */
public class OldToYoung {
    static {
        System.loadLibrary("OldToYoung");
    }

    static native void setField(Holder holder, Object value);

    static native void setElement(Object[] array, int index, Object value);

    static final int SLOTS = 4000;

    static final class Holder {
        Object field;
    }

    interface Store {
        void store(int slot, Object value) throws Throwable;
    }

    interface Load {
        Object load(int slot);
    }

    static final Holder[] HOLDERS = new Holder[SLOTS];
    static final Object[] ARRAY = new Object[SLOTS * 40];
    static final VarHandle FIELD, ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);
    static final MethodHandle SETTER;
    static Object sink;

    static {
        try {
            FIELD = MethodHandles.lookup().findVarHandle(Holder.class, "field", Object.class);
            SETTER = MethodHandles.lookup().findSetter(Holder.class, "field", Object.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void test(String name, Store store, Load load) throws Throwable {
        long sum = 0;
        int lost = 0;
        for (int round = 0; round < 6; round++) {
            for (int slot = 0; slot < SLOTS; slot++) {
                store.store(slot, new int[] { slot, round });
            }
            for (int i = 0; i < 6000; i++) {
                sink = new long[500];
            }
            for (int slot = 0; slot < SLOTS; slot++) {
                if (load.load(slot) instanceof int[] pair && pair[0] == slot && pair[1] == round) {
                    sum += pair[0] * pair[1];
                } else {
                    lost++;
                }
            }
        }
        System.out.println(name + ": lost " + lost + ", sum " + sum);
    }

    static void field(String name, Store store) throws Throwable {
        test(name, store, slot -> HOLDERS[slot].field);
    }

    static void element(String name, Store store) throws Throwable {
        test(name, (slot, value) -> store.store(slot * 40 + 1, value), slot -> ARRAY[slot * 40 + 1]);
    }

    public static void main(String[] args) throws Throwable {
        Field instance = sun.misc.Unsafe.class.getDeclaredField("theUnsafe"), reflected =
            Holder.class.getDeclaredField("field");
        instance.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) instance.get(null);
        long offset = unsafe.objectFieldOffset(reflected);
        Arrays.setAll(HOLDERS, i -> new Holder());
        System.gc();
        field("putfield", (i, v) -> HOLDERS[i].field = v);
        field("reflection", (i, v) -> reflected.set(HOLDERS[i], v));
        field("method handle", (i, v) -> {
            SETTER.invokeExact(HOLDERS[i], v);
        });
        field("compareAndSet", (i, v) -> FIELD.compareAndSet(HOLDERS[i], HOLDERS[i].field, v));
        field("getAndSet", (i, v) -> FIELD.getAndSet(HOLDERS[i], v));
        field("Unsafe.putObject", (i, v) -> unsafe.putObject(HOLDERS[i], offset, v));
        field("Unsafe.compareAndSwap", (i, v) -> unsafe.compareAndSwapObject(HOLDERS[i], offset, HOLDERS[i].field, v));
        field("JNI field", (i, v) -> setField(HOLDERS[i], v));
        element("aastore", (i, v) -> ARRAY[i] = v);
        element("fill", (i, v) -> Arrays.fill(ARRAY, i - 1, i + 20, v));
        element("arraycopy", (i, v) -> System.arraycopy(new Object[] { null, v }, 0, ARRAY, i - 1, 2));
        element("Array.set", (i, v) -> Array.set(ARRAY, i, v));
        element("compareAndExchange", (i, v) -> ELEMENT.compareAndExchange(ARRAY, i, ARRAY[i], v));
        element("JNI element", (i, v) -> setElement(ARRAY, i, v));
        int[][] typed = new int[SLOTS * 40][];
        System.gc();
        test(
            "arraycopy that fails half-way",
            (i, v) -> {
                try {
                    System.arraycopy(new Object[] { v, "wrong type" }, 0, typed, i * 40, 2);
                } catch (ArrayStoreException e) {
                    sink = e;
                }
            },
            i -> typed[i * 40]
        );
        Object[][] huge = { new Object[300_000] };
        test(
            "clone of a humongous array",
            (i, v) -> {
                huge[0][i * 75] = v;
                if (i == SLOTS - 1) {
                    huge[0] = huge[0].clone();
                }
            },
            i -> huge[0][i * 75]
        );
    }
}
