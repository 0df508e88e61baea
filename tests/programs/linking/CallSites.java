import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.*;

/** Lambdas, string concatenation and record methods behave as the library's bootstrap methods make them. */
public class CallSites {
    static final StringBuilder LOG = new StringBuilder();

    interface Marker {}

    interface Loose<T> {
        T apply(T value);
    }

    interface Tight {
        String apply(String value);
    }

    interface Both extends Loose<String>, Tight {}

    interface Greeter {
        Object INITIALISED = LOG.append("Greeter");

        String greet();

        default Supplier<String> twice() {
            return () -> greet() + greet();
        }
    }

    /** Tells when it is printed, hashed or compared. */
    record Noisy(String name) {
        @Override
        public String toString() {
            LOG.append(name);
            return name.isEmpty() ? null : name;
        }

        @Override
        public int hashCode() {
            LOG.append(name);
            return name.length();
        }

        @Override
        public boolean equals(Object other) {
            LOG.append(name);
            return true;
        }
    }

    record Empty() {}

    record Pair(Object first, Object second) {}

    record Wide(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text) {}

    static void show(String label, Callable<?> action) {
        LOG.setLength(0);
        try {
            System.out.println(label + ": " + action.call() + " " + LOG);
        } catch (Exception e) {
            System.out.println(label + ": " + e);
        }
    }

    static <T> T same(T value) {
        return value;
    }

    static double half(double value) {
        return value / 2;
    }

    static Object copy(Object value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static List<String> members(Object lambda) {
        Class<?> type = lambda.getClass();
        List<String> members = new ArrayList<>();
        Arrays.stream(type.getDeclaredFields()).forEach(field ->
            members.add(field.getModifiers() + " " + field.getType() + " " + field.getName())
        );
        Arrays.stream(type.getDeclaredMethods()).forEach(method ->
            members.add(method.getModifiers() + " " + method.getReturnType() + method.getName())
        );
        members.sort(null);
        members.add(Modifier.toString(type.getDeclaredConstructors()[0].getModifiers()));
        members.add(Arrays.toString(type.getInterfaces()) + type.getModifiers() + type.getNestHost());
        members.add(type.getName().replaceAll("\\d+/0x\\p{XDigit}{16}", "N"));
        members.add("" + (type.getProtectionDomain() == CallSites.class.getProtectionDomain()));
        return members;
    }

    static Runnable stateless() {
        return () -> {};
    }

    @SuppressWarnings("unchecked")
    static void lambdas(long wide, double real, char letter) {
        show("one instance", () -> stateless() == stateless());
        show("captures", () -> members((IntSupplier) () -> (int) (wide + real + letter)));
        show("marker", () -> members((Runnable & Marker & Serializable) () -> {}));
        show("bridges", () -> members((Both) value -> value));
        show("through a bridge", () -> ((Loose<String>) (Both) value -> value + wide).apply("v"));
        show("interface initialised", () -> ((Greeter) () -> "hi").twice().get());
        show("widening", () -> ((IntToDoubleFunction) CallSites::half).applyAsDouble(3));
        show("long widening", () -> ((LongToDoubleFunction) CallSites::half).applyAsDouble(wide));
        show("unboxing", () -> ((Function<Character, Object>) CallSites::half).apply(letter));
        show("boxing", () -> ((IntFunction<Object>) CallSites::same).apply(1000).getClass());
        show("generic result", () -> ((LongUnaryOperator) CallSites::same).applyAsLong(wide));
        show("generic truth", () -> ((Predicate<Boolean>) CallSites::same).test(true));
        show("dropped result", () -> {
            ((DoubleConsumer) LOG::append).accept(real);
            ((DoubleConsumer) CallSites::half).accept(real);
            return null;
        });
        show("null to unbox", () -> ((ToDoubleFunction<Float>) CallSites::half).applyAsDouble(null));
        show("null receiver", () -> ((ToIntFunction<String>) String::length).applyAsInt(null));
        show("bad cast", () -> ((ToIntFunction<Object>) (Object) (ToIntFunction<String>) String::length).applyAsInt(1));
        show("constructor", () -> ((BiFunction<Object, Object, Pair>) Pair::new).apply(1, 2));
        show("interface method", () -> ((Function<List<?>, String>) List::toString).apply(List.of(wide)));
        show("bound", () -> ((IntSupplier) List.of(1, 2)::size).getAsInt());
        show("serialised", () ->
            ((Supplier<?>) copy((Supplier<?> & Serializable) () -> "" + wide + real + letter)).get()
        );
        show("serialised reference", () ->
            ((ToIntFunction<String>) copy((ToIntFunction<String> & Serializable) String::length)).applyAsInt("ab")
        );
        show("serialised library lambda", () -> {
            Comparator<Map.Entry<String, String>> order = Map.Entry.comparingByKey();
            return ((Comparator<Object>) copy(order)).compare(Map.entry("a", ""), Map.entry("c", ""));
        });
    }

    static void concatenations(String none, byte small, float single, char euro) {
        show(
            "types",
            () -> none + small + single + euro + (small > 0) + (short) small + Long.MIN_VALUE * small + 0.1 * single
        );
        show("tags in constants", () -> "\1" + small + "\2\0\u00e9" + none + "\u20ac");
        show("order", () -> new Noisy("a") + "-" + new Noisy("") + new Noisy("b"));
        show("always new", () -> {
            String text = "text";
            return (text + "") == text;
        });
    }

    static void records() {
        Wide wide = new Wide(true, (byte) -1, '\u20ac', (short) -2, 3, 1L << 40, Float.NaN, -0.0, "%s");
        Pair pair = new Pair(new Noisy("a"), new Noisy(""));
        show("empty", () -> new Empty() + " " + new Empty().hashCode() + " " + new Empty().equals(new Empty()));
        show("wide", () -> wide + " " + wide.hashCode() + " " + wide.equals(null) + " " + wide.equals(pair));
        for (double last : new double[] { -0.0, 0.0 }) {
            Wide other = new Wide(true, (byte) -1, '\u20ac', (short) -2, 3, 1L << 40, Float.NaN, last, "%s");
            show("equal", () -> wide.equals(other));
        }
        show("printing order", pair::toString);
        show("hashing order", new Pair(new Noisy("a"), new Noisy("bb"))::hashCode);
        show("comparing order", () -> new Pair(new Noisy("a"), new Noisy("b")).equals(pair));
    }

    public static void main(String[] args) {
        lambdas(1L << 35, 0.25, 'x');
        concatenations(null, (byte) -7, 1.5f, '\u20ac');
        records();
    }
}
