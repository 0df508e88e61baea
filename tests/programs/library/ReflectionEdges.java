import java.lang.annotation.*;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Every conversion and refusal of reflective calls and arrays, and what odd classes say about themselves. */
public class ReflectionEdges {
    static final Class<?>[] TYPES = {
        boolean.class,
        byte.class,
        char.class,
        short.class,
        int.class,
        long.class,
        float.class,
        double.class,
        Number.class
    };
    static final Object[] VALUES = {
        true,
        (byte) -2,
        '\uffee',
        (short) -300,
        -70_000,
        -(1L << 53) - 1,
        -1.5f,
        2.5e300,
        "text",
        null
    };

    @Retention(RetentionPolicy.RUNTIME)
    @Target(
        {
            ElementType.TYPE_USE,
            ElementType.METHOD,
            ElementType.PARAMETER,
            ElementType.RECORD_COMPONENT,
            ElementType.FIELD
        }
    )
    @interface Mark {
        long number() default 1L << 40;

        double ratio() default 0.25;

        float share() default 0.5f;

        char letter() default 'é';

        Class<?>[] types() default { int[].class, void.class };

        ElementType kind() default ElementType.MODULE;
    }

    sealed interface Shape permits Circle, Plain {}

    record Circle<T>(@Mark(number = 3) double radius, List<@Mark T> tags, int... rest) implements Shape {}

    private enum Plain implements Shape {
        ONE,
        TWO {}
    }

    protected abstract static class Base {
        abstract int size();

        private int secret() {
            return 1;
        }
    }

    static class Derived extends Base {
        @Override
        int size() {
            return 7;
        }

        int secret() {
            return 2;
        }
    }

    static class Broken {
        static final int VALUE = Integer.parseInt("x");

        static void run() {}
    }

    static class Throwing {
        Throwing() {
            throw new StackOverflowError("made");
        }
    }

    class Inner {}

    static boolean same(boolean value) {
        return value;
    }

    static byte same(byte value) {
        return value;
    }

    static char same(char value) {
        return value;
    }

    static short same(short value) {
        return value;
    }

    static int same(int value) {
        return value;
    }

    static long same(long value) {
        return value;
    }

    static float same(float value) {
        return value;
    }

    static double same(double value) {
        return value;
    }

    static Number same(Number value) {
        return value;
    }

    static String outcome(Callable<?> action) {
        try {
            Object result = action.call();
            return result instanceof Character letter ? "#" + (int) letter : String.valueOf(result);
        } catch (InvocationTargetException wrapped) {
            return "wrapped " + wrapped.getCause();
        } catch (Exception | LinkageError failure) {
            return "<" + failure.getClass().getSimpleName() + ": " + failure.getMessage() + ">";
        }
    }

    static void show(String label, Callable<?> action) {
        System.out.println(label + ": " + outcome(action));
    }

    static void conversions() throws Exception {
        for (Class<?> type : TYPES) {
            Method method = ReflectionEdges.class.getDeclaredMethod("same", type);
            Object array = Array.newInstance(type, 1);
            for (Object value : VALUES) {
                show(type + " argument " + outcome(() -> value), () -> method.invoke(null, value));
                show("  element", () -> {
                    Array.set(array, 0, value);
                    return Array.get(array, 0);
                });
            }
            System.out.println(
                Stream.<Callable<?>>of(
                    () -> Array.getBoolean(array, 0),
                    () -> Array.getByte(array, 0),
                    () -> Array.getChar(array, 0),
                    () -> Array.getShort(array, 0),
                    () -> Array.getInt(array, 0),
                    () -> Array.getLong(array, 0),
                    () -> Array.getFloat(array, 0),
                    () -> Array.getDouble(array, 0)
                )
                    .map(ReflectionEdges::outcome)
                    .toList()
            );
            show("set byte", () -> {
                Array.setByte(array, 0, (byte) -1);
                return Array.get(array, 0);
            });
            show("set char", () -> {
                Array.setChar(array, 0, '\uffff');
                return Array.get(array, 0);
            });
            show("set float", () -> {
                Array.setFloat(array, 0, -0.1f);
                return Array.get(array, 0);
            });
            show("past the end", () -> Array.get(array, 1));
            show("wrong twice", () -> {
                Array.set(array, -1, "text");
                return null;
            });
        }
    }

    static void arrays() {
        show("length of text", () -> Array.getLength("text"));
        show("length of null", () -> Array.getLength(null));
        show("int of text", () -> Array.getInt("text", 0));
        show("void", () -> Array.newInstance(void.class, 1));
        show("voids", () -> Array.newInstance(void.class, 1, 1));
        show("negative", () -> Array.newInstance(int.class, -3));
        show("negative inside", () -> Array.newInstance(int.class, 0, -4));
        show("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        show("256 dimensions", () -> Array.newInstance(int.class, new int[256]));
        show("255 more", () -> Array.newInstance(int[].class, new int[255]));
        show("one more", () -> Array.newInstance(Array.newInstance(int.class, new int[255]).getClass(), 0));
        show("nested", () -> Arrays.deepToString((Object[]) Array.newInstance(long[].class, 2, 1)));
    }

    static void calls() throws Exception {
        Method size = Base.class.getDeclaredMethod("size");
        show("overridden", () -> size.invoke(new Derived()));
        show("private", () -> Base.class.getDeclaredMethod("secret").invoke(new Derived()));
        show("stranger", () -> size.invoke("text"));
        show("too many", () -> size.invoke(new Derived(), 1));
        show("on an array", () -> Object.class.getMethod("getClass").invoke(new int[0]));
        show("interface", () -> Comparable.class.getMethod("compareTo", Object.class).invoke("b", "a"));
        show("abstract", () -> Base.class.getDeclaredConstructor().newInstance());
        show("throwing", () -> Throwing.class.getDeclaredConstructor().newInstance());
        show("initialiser", () -> Broken.class.getDeclaredMethod("run").invoke(null));
        show("again", () -> Broken.class.getDeclaredMethod("run").invoke(null));
        for (String name : List.of(
            "int",
            "[I",
            "[V",
            "[Ljava.lang.String;",
            "[Lno.Such;",
            "java/lang/String",
            "",
            "[",
            "Ljava.lang.String;"
        )) {
            show("boot " + name, () -> Class.forName(name, false, null));
            show("app " + name, () -> Class.forName(name));
        }
    }

    static String sorted(Object[] items) {
        return items == null ? "null" : Arrays.stream(items).map(String::valueOf).sorted().toList().toString();
    }

    static void describe(Class<?> type) {
        System.out.println(
            type.toGenericString() +
            " " +
            type.getModifiers() +
            " '" +
            type.getSimpleName() +
            "' " +
            type.getCanonicalName()
        );
        System.out.println(
            "  " +
            Arrays.asList(
                type.getSuperclass(),
                type.getDeclaringClass(),
                type.getEnclosingClass(),
                type.getEnclosingMethod(),
                type.getNestHost(),
                type.getModule().getName(),
                type.getSigners(),
                type.desiredAssertionStatus(),
                type.getProtectionDomain().getCodeSource() != null
            )
        );
        System.out.println(
            "  " +
            sorted(type.getGenericInterfaces()) +
            sorted(type.getPermittedSubclasses()) +
            sorted(type.getDeclaredFields()) +
            sorted(type.getDeclaredConstructors()) +
            sorted(type.getDeclaredMethods()) +
            sorted(type.getDeclaredClasses())
        );
    }

    static String values(Mark mark) {
        return mark == null
            ? "none"
            : List.of(
                mark.number(),
                mark.ratio(),
                mark.share(),
                (int) mark.letter(),
                List.of(mark.types()),
                mark.kind()
            ).toString();
    }

    static void classes() throws Exception {
        class Local {}
        for (Class<?> type : List.of(
            void.class,
            int.class,
            int[][].class,
            Plain[].class,
            Base[][].class,
            Shape[].class,
            Shape.class,
            Circle.class,
            Plain.class,
            Plain.TWO.getClass(),
            Base.class,
            Inner.class,
            Local.class,
            Mark.class,
            new Object() {}.getClass()
        )) {
            describe(type);
        }
        for (RecordComponent component : Circle.class.getRecordComponents()) {
            System.out.println(
                component.getAccessor() +
                " " +
                component.getGenericSignature() +
                " " +
                values(component.getAnnotation(Mark.class)) +
                " " +
                values(component.getAnnotatedType().getAnnotation(Mark.class))
            );
        }
        for (Parameter parameter : Circle.class.getDeclaredConstructors()[0].getParameters()) {
            System.out.println(
                parameter + " " + parameter.isNamePresent() + " " + values(parameter.getAnnotation(Mark.class))
            );
        }
        System.out.println(sorted(Inner.class.getNestMembers()));
        byte[] bytes = ReflectionEdges.class.getResourceAsStream("ReflectionEdges$Derived.class").readAllBytes();
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        System.out.println(
            List.of(
                hidden.isHidden(),
                hidden.getModifiers(),
                hidden.getNestHost() == hidden,
                hidden.getNestMembers().length,
                hidden.arrayType().isHidden(),
                hidden.arrayType().getName().replaceAll("0x\\p{XDigit}+", "0x")
            )
        );
        System.out.println(outcome(hidden::getDeclaringClass).replaceAll("0x\\p{XDigit}+", "0x"));
    }

    public static void main(String[] args) throws Exception {
        conversions();
        arrays();
        calls();
        classes();
    }
}
