import java.lang.ref.PhantomReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.List;
import java.util.function.IntFunction;

/** Small intrinsics give the same answers while they get hot, and when their rare cases then come up. */
public class ClassIntrinsics {
    private static class Private {}

    static class Base implements Cloneable {
        final long number;
        volatile byte small = -3;
        double real = 0.5;
        Object name = "base";

        Base(long number) {
            this.number = number;
        }

        Base copy() {
            try {
                return (Base) clone();
            } catch (CloneNotSupportedException refusal) {
                throw new IllegalStateException(refusal);
            }
        }

        @Override
        public String toString() {
            return number + "," + small + "," + real + "," + name;
        }
    }

    static class Derived extends Base {
        char letter = 'd';

        Derived() {
            super(9);
        }

        @Override
        public String toString() {
            return super.toString() + "," + letter;
        }
    }

    static final Base[] ORIGINALS = { new Base(1), new Base(-1L << 40), new Derived(), null };
    static final boolean[] TRUTHS = { true, false, true };
    static final String LETTERS = "abcdefghijklmnopqrstuvwxyz";
    static final Runnable LAMBDA = () -> {};
    static final Class<?>[] CLASSES = {
        String.class,
        Private.class,
        Object.class,
        List.class,
        Private[].class,
        int[].class,
        int.class,
        void.class,
        LAMBDA.getClass(),
        null
    };
    static final Object[] OBJECTS = { new int[3], new String[0], new byte[7], "text", null };
    static final long[] LONGS = { 3, -1, 0, 1L << 31, -(1L << 32), 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE };

    static String answer(IntFunction<Object> question, int input) {
        try {
            return String.valueOf(question.apply(input));
        } catch (RuntimeException refusal) {
            return refusal.getClass().getName();
        }
    }

    /** The first two inputs are the usual ones. */
    static void check(int inputs, IntFunction<Object> question) {
        for (int usual : new int[] { 2, inputs }) {
            for (int i = 0; i < 20_000; i++) {
                answer(question, i % 100 == 0 ? (i / 100) % usual : i % 2);
            }
            for (int i = 0; i < inputs; i++) {
                System.out.print(answer(question, i) + " ");
            }
            System.out.println();
        }
    }

    static int countInstancesOfSuperclass(Class<?> type) {
        int count = 0;
        for (int i = 0; i < 8 * OBJECTS.length; i++) {
            if (i % 8 != 7) {
                Class<?> parent = type.getSuperclass();
                count += parent != null && parent.isInstance(LETTERS) ? i : 0;
            }
        }
        return count;
    }

    static void store(Object[] array, int index, Object value) {
        array[index] = value;
    }

    /** The class is known before the test, but has a component only after it. */
    static int fillIfArray(Object target, Object value) {
        int count = target.getClass() == Integer.class ? 1 : 0;
        for (int i = 0; i < 40; i++) {
            if (target instanceof Object[] array) {
                store(array, i & 1, value);
                count++;
            }
        }
        return count;
    }

    /** The element is loaded once, before the test that says what it is. */
    static int countIfBases(Object[] array) {
        int count = array[0] == null ? 1 : 0;
        for (int i = 0; i < 40; i++) {
            if (array instanceof Base[] bases) {
                count += bases[0].name instanceof String ? i : 1;
            }
        }
        return count;
    }

    static void checkAccessesUnderTests() {
        Object[] targets = { new String[2], new Object[2], new CharSequence[2], "no array" };
        for (int i = 0; i < 100_000; i++) {
            store((Object[]) targets[i % 3], 0, "value");
        }
        Object[][] arrays = { new Base[] { new Base(1) }, { new long[] { -8, -8, -8, -8 } } };
        int count = 0;
        for (int i = 0; i < 20_000; i++) {
            count += countIfBases(arrays[i % 2]);
            count += fillIfArray(targets[i % 4], "value");
        }
        System.out.println(count);
    }

    static class Late {
        static {
            System.out.print("initialised ");
        }
    }

    static void checkAllocations() throws ReflectiveOperationException {
        Class<?>[] components = { int.class, String.class, byte.class, long.class, Late.class, void.class, null };
        check(components.length, i -> {
            Object array = Array.newInstance(components[i], i + 2);
            return array.getClass().getName() + Array.getLength(array) + Array.get(array, i + 1);
        });
        check(3, i -> Array.getLength(Array.newInstance(components[i], 1 - i)));
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
        Class<?>[] classes = {
            Base.class,
            Derived.class,
            Late.class,
            Number.class,
            List.class,
            Class.class,
            int[].class
        };
        check(classes.length, i -> {
            try {
                Object instance = unsafe.allocateInstance(classes[i]);
                return instance instanceof Base ? instance : instance.getClass();
            } catch (Exception refusal) {
                return refusal;
            }
        });
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        checkAccessesUnderTests();
        checkAllocations();
        check(CLASSES.length, i -> CLASSES[i].getSuperclass());
        check(CLASSES.length - 1, i -> countInstancesOfSuperclass(CLASSES[(i + 1) % (CLASSES.length - 1)]));
        check(CLASSES.length, i -> CLASSES[i].getModifiers());
        check(CLASSES.length, i -> CLASSES[i].isHidden());
        check(OBJECTS.length, i -> Array.getLength(OBJECTS[i]));
        PhantomReference<Object> phantom = new PhantomReference<>(OBJECTS[1], null);
        check(OBJECTS.length, i -> phantom.refersTo(OBJECTS[i]));
        check(LONGS.length * LONGS.length, i -> Math.multiplyExact(LONGS[i % LONGS.length], LONGS[i / LONGS.length]));
        check(
            4,
            i -> Short.reverseBytes((short) (0x4081 * i)) + ":" + (int) Character.reverseBytes((char) (0x4081 * i))
        );
        check(8, i -> new String(new char[] { '\u0100', 'a', '\u0102' }, 0, 3 - i / 2).chars().sum());
        check(ORIGINALS.length, i -> ORIGINALS[i].copy());
        check(7, i -> Thread.State.values()[i] + ":" + TRUTHS.clone()[i % 3]);
        // Each length, with a difference at each place or at none.
        check(20 * 20, i -> {
            String text = LETTERS.substring(0, i / 20);
            return text.equals(text.replace(LETTERS.charAt(i % 20), '_').concat("!").substring(0, i / 20)) ? 1 : 0;
        });
        check(LONGS.length, i -> Math.pow(LONGS[i], 2));
    }
}
