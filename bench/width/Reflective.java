// flags: -Xmx512m
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Reflection, proxies and serialisation. A case's name ends with its number of objects or methods. */
public class Reflective {
    static Object kept;

    public static class Item implements Serializable {
        public int number;
        public double weight = 0.5;
        public String name = "item";

        public Item(int number) {
            this.number = number;
        }

        public int plus(int other) {
            return number + other;
        }
    }

    static long keep(Object result) {
        kept = result;
        return 1;
    }

    static byte[] serialise(Object object) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream output = new ObjectOutputStream(bytes)) {
            output.writeObject(object);
        }
        return bytes.toByteArray();
    }

    static int call(MethodHandle handle, Item item, int operand) {
        try {
            return (int) handle.invokeExact(item, operand);
        } catch (Throwable thrown) {
            throw new IllegalStateException(thrown);
        }
    }

    static int call(MethodHandle handle, int operand) {
        try {
            return (int) handle.invokeExact(operand);
        } catch (Throwable thrown) {
            throw new IllegalStateException(thrown);
        }
    }

    static void members() throws Exception {
        Item item = new Item(3);
        Method method = Item.class.getMethod("plus", int.class);
        Field number = Item.class.getField("number"), name = Item.class.getField("name");
        Constructor<Item> constructor = Item.class.getConstructor(int.class);
        Harness.each("invoke", i -> (Integer) method.invoke(item, i & 63));
        Harness.each("construct", i -> keep(constructor.newInstance(i & 63)));
        Harness.each("field", i -> {
            name.set(item, "other");
            return number.getInt(item);
        });
        // The library generates no accessor for a hidden class, so this is also how a seldom-used method is called.
        IntUnaryOperator hidden = operand -> operand + 1;
        Method natively = hidden.getClass().getMethod("applyAsInt", int.class);
        Harness.each("invoke-natively", i -> (Integer) natively.invoke(hidden, i & 63));
        Harness.each("get-method", i -> keep(Item.class.getMethod("plus", int.class)));
        Harness.each("declared-methods-1", i -> keep(Item.class.getDeclaredMethods()));
        Harness.each("declared-methods-200", i -> keep(java.util.Arrays.class.getDeclaredMethods()));
        MethodType type = MethodType.methodType(int.class, int.class);
        Harness.each("find-virtual", i -> keep(MethodHandles.lookup().findVirtual(Item.class, "plus", type)));
        MethodHandle direct = MethodHandles.lookup().findVirtual(Item.class, "plus", type), bound = direct.bindTo(item);
        Harness.each("handle-direct", i -> call(direct, item, i));
        Harness.each("handle-bound", i -> call(bound, i));
    }

    static void classes() throws Exception {
        Class<?>[] classes = { Item.class, java.util.Map.Entry.class, String.class, Thread.State.class };
        Harness.each("enclosing", i -> keep(classes[i & 3].getEnclosingClass()));
        Harness.each("declared-classes", i -> keep(classes[i & 3].getDeclaredClasses()));
        Harness.each("nest-host", i -> keep(classes[i & 3].getNestHost()));
        Harness.each("generic-super", i -> keep(classes[i & 3].getGenericSuperclass()));
        Harness.each("protection-domain", i -> keep(classes[i & 3].getProtectionDomain()));
        Harness.each("is-anonymous", i -> classes[i & 3].isAnonymousClass() ? 1 : 0);
        Harness.each("new-array", i -> keep(Array.newInstance(i % 2 == 0 ? int.class : Item.class, 4)));
        Object[] arrays = { new int[4], new Object[] { 1, 2, 3, 4 } };
        Harness.each("array-element", i -> {
            Array.set(arrays[i & 1], i & 3, 7);
            return (Integer) Array.get(arrays[i & 1], i & 3);
        });
    }

    static IntUnaryOperator proxy() {
        return (IntUnaryOperator) Proxy.newProxyInstance(
            Reflective.class.getClassLoader(),
            new Class<?>[] { IntUnaryOperator.class },
            (proxy, method, arguments) -> arguments[0]
        );
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1);
        members();
        classes();
        IntUnaryOperator proxy = proxy();
        Harness.each("proxy-call", i -> proxy.applyAsInt(i));
        Harness.each("proxy-instance", i -> keep(proxy()));
        for (int count : new int[] { 10, 100_000 }) {
            List<Item> items = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                items.add(new Item(i));
            }
            byte[] bytes = serialise(items);
            Harness.each("serialise-" + count, i -> serialise(items).length);
            Harness.each("deserialise-" + count, i ->
                keep(new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject())
            );
        }
    }
}
