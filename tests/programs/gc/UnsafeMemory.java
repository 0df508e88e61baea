import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.Callable;
import sun.misc.Unsafe;

/** Unsafe's accesses to fields, arrays and the C heap, and what it refuses. */
public class UnsafeMemory {
    static class Sample {
        static long total = 5;
        byte small = -3;
        char letter = '\uffee';
        double real = 2.5;
        Object object = "first";
    }

    abstract static class Abstract {}

    static final Unsafe UNSAFE = findUnsafe();

    static Unsafe findUnsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void show(Callable<Object> action) {
        try {
            System.out.println(action.call());
        } catch (Exception | LinkageError | OutOfMemoryError e) {
            System.out.println(e);
        }
    }

    static long offset(String name) throws NoSuchFieldException {
        return UNSAFE.objectFieldOffset(Sample.class.getDeclaredField(name));
    }

    static void fields() throws ReflectiveOperationException {
        Sample sample = new Sample();
        show(() -> UNSAFE.getByte(sample, offset("small")) + " " + (int) UNSAFE.getChar(sample, offset("letter")));
        UNSAFE.putDoubleVolatile(sample, offset("real"), -0.0);
        show(() -> UNSAFE.compareAndSwapObject(sample, offset("object"), "other", "second") + " " + sample.object);
        show(() -> UNSAFE.getAndSetObject(sample, offset("object"), "third") + " " + sample.object + " " + sample.real);
        Field total = Sample.class.getDeclaredField("total");
        show(() -> UNSAFE.getAndAddLong(UNSAFE.staticFieldBase(total), UNSAFE.staticFieldOffset(total), 1L << 40));
        show(() -> Sample.total);
        show(() -> UNSAFE.objectFieldOffset(total));
        show(() -> UNSAFE.staticFieldOffset(Sample.class.getDeclaredField("small")));
        show(() -> ((Sample) UNSAFE.allocateInstance(Sample.class)).object);
        for (Class<?> type : new Class<?>[] { Abstract.class, Runnable.class, int.class, int[].class, Class.class }) {
            show(() -> UNSAFE.allocateInstance(type));
        }
        show(() -> UNSAFE.arrayBaseOffset(String.class));
        show(() -> UNSAFE.arrayBaseOffset(long[].class) + " " + UNSAFE.arrayIndexScale(Object[].class));
    }

    static void blocks() {
        int size = 700_000;
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) {
            bytes[i] = (byte) (i % 251);
        }
        long address = UNSAFE.reallocateMemory(UNSAFE.allocateMemory(10), size + 8L);
        UNSAFE.setMemory(address, size + 8L, (byte) -2);
        UNSAFE.copyMemory(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, null, address, size);
        UNSAFE.copyMemory(address, address + 3, size);
        UNSAFE.copyMemory(address + 8, address + 1, size);
        UNSAFE.copyMemory(null, address, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, size);
        System.out.println(Arrays.hashCode(bytes) + " " + UNSAFE.getLong(address + size - 1));
        UNSAFE.freeMemory(address);
        show(() -> UNSAFE.allocateMemory(Long.MAX_VALUE - 15));

        ByteBuffer swapped = ByteBuffer.allocateDirect(size).order(ByteOrder.BIG_ENDIAN).put(bytes).flip();
        short[] shorts = new short[size / Short.BYTES];
        int[] ints = new int[size / Integer.BYTES];
        long[] longs = new long[size / Long.BYTES];
        swapped.asShortBuffer().get(shorts);
        swapped.asIntBuffer().get(ints);
        swapped.asLongBuffer().get(longs);
        System.out.println(Arrays.hashCode(shorts) + " " + Arrays.hashCode(ints) + " " + Arrays.hashCode(longs));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        fields();
        blocks();
    }
}
