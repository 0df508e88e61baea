// javac: -parameters
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;

/** Class metadata, annotations, reflective calls, proxies and module encapsulation. */
public class Reflection {
    @Retention(RetentionPolicy.RUNTIME)
    @Inherited
    @interface Info {
        int id() default 7;

        String[] tags() default { "a" };

        Class<?> type() default void.class;

        ElementType kind() default ElementType.FIELD;

        double ratio() default 0.5;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Checked {
        long value();
    }

    @Info(id = 1, tags = { "x", "y" }, type = int[].class)
    static class Box<T extends Comparable<T>> implements Comparable<Box<T>> {
        @Info
        protected transient volatile List<@Checked(3) ? super T[]> items;

        private final char letter;
        static final Integer CONSTANT = 5;

        Box(@Info(id = 2) final char letter) {
            this.letter = letter;
        }

        public int compareTo(Box<T> other) {
            return 0;
        }

        static synchronized <E extends Exception> double add(long a, float b, int... rest) throws E {
            return a + b + rest[0];
        }
    }

    static class SubBox extends Box<String> {
        SubBox() {
            super('s');
        }
    }

    public interface Service {
        int twice(int x);

        default String name() {
            return "n" + twice(2);
        }

        void fail() throws java.io.IOException;
    }

    static void show(String label, Callable<?> action) {
        try {
            System.out.println(label + ": " + Arrays.deepToString(new Object[] { action.call() }));
        } catch (Throwable t) {
            System.out.println(
                label +
                ": " +
                t.getClass().getName() +
                (t.getCause() == null ? "" : " from " + t.getCause().getClass().getName())
            );
        }
    }

    static String text(Info i) {
        return i.id() + Arrays.toString(i.tags()) + i.type() + i.kind() + i.ratio();
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> c : List.of(
            Box.class,
            Info.class,
            int.class,
            void.class,
            Box[][].class,
            byte[].class,
            Map.Entry.class
        )) {
            show(c.getName(), () ->
                new Object[] {
                    c.toGenericString(),
                    c.getModifiers(),
                    c.getSuperclass(),
                    c.getGenericInterfaces(),
                    c.getDeclaringClass(),
                    c.getComponentType(),
                    c.descriptorString(),
                    c.getModule().getName()
                }
            );
        }
        show("methods", () ->
            Arrays.stream(Box.class.getDeclaredMethods())
                .map(m -> m.toGenericString() + m.isBridge() + Arrays.toString(m.getParameters()))
                .sorted()
                .toList()
        );
        Field items = Box.class.getDeclaredField("items"), letter = Box.class.getDeclaredField("letter"), constant =
            Box.class.getDeclaredField("CONSTANT");
        Constructor<?> constructor = Box.class.getDeclaredConstructor(char.class);
        show("annotations", () ->
            List.of(
                text(SubBox.class.getAnnotation(Info.class)),
                text(items.getAnnotation(Info.class)),
                text((Info) constructor.getParameterAnnotations()[0][0]),
                items.getAnnotatedType()
            )
        );
        Object box = constructor.newInstance('q');
        show("widening get", () -> letter.getDouble(box));
        show("narrowing get", () -> letter.getShort(box));
        show("final set", () -> {
            letter.set(box, 'r');
            return 0;
        });
        show("accessible final set", () -> {
            letter.setAccessible(true);
            letter.set(box, 'r');
            return letter.get(box);
        });
        show("static final set", () -> {
            constant.setAccessible(true);
            constant.set(null, 6);
            return 0;
        });
        Method add = Box.class.getDeclaredMethod("add", long.class, float.class, int[].class);
        show("wrong count", () -> add.invoke(null, 1));
        show("wrong type", () -> add.invoke(null, 1.0, 1f, new int[1]));
        show("throws", () -> add.invoke(null, 1, 1, new int[0]));
        show("wrong receiver", () -> String.class.getMethod("length").invoke(box));
        show("hot", () -> {
            double sum = 0;
            for (int i = 0; i < 30_000; i++) {
                sum += (Double) add.invoke(null, 'a', (byte) i, new int[] { i });
            }
            return sum;
        });
        show("abstract", () -> Number.class.getConstructor().newInstance());
        show("arrays", () -> {
            Object a = Array.newInstance(float.class, 2, 2);
            Array.setChar(Array.get(a, 1), 0, 'A');
            return a;
        });
        show("array narrowing", () -> {
            Array.setLong(new int[1], 0, 1);
            return 0;
        });
        show("array bounds", () -> Array.get(new int[1], 1));
        show("dimensions", () -> Array.newInstance(int.class, new int[256]));
        Service service = (Service) Proxy.newProxyInstance(
            Reflection.class.getClassLoader(),
            new Class<?>[] { Service.class },
            (proxy, method, arguments) -> {
                if (method.isDefault()) {
                    return InvocationHandler.invokeDefault(proxy, method, arguments);
                }
                if (arguments == null) {
                    throw new java.io.IOException();
                }
                return (Integer) arguments[0] * 2;
            }
        );
        show("proxy", () -> service.name() + Proxy.isProxyClass(service.getClass()));
        show("declared", () -> {
            service.fail();
            return 0;
        });
        show("undeclared", service::toString);
        show("closed package", () -> {
            String.class.getDeclaredField("value").setAccessible(true);
            return 0;
        });
        show("unexported package", () -> Class.forName("jdk.internal.misc.VM").getMethod("isBooted").invoke(null));
        show("modules", () ->
            List.of(
                java.sql.Date.class.getModule(),
                java.sql.Date.class.getClassLoader().getName(),
                Object.class.getModule().isExported("sun.nio.ch"),
                Reflection.class.getModule().isNamed()
            )
        );
    }
}
