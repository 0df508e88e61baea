import java.io.*;
import java.util.*;
import java.util.function.*;

/** Lambdas, records, sealed types, nestmates, default methods and string concatenation. */
public class ModernClasses {
    sealed interface Shape permits Circle, Square, Open {}

    record Circle(double radius) implements Shape, Serializable {
        Circle {
            if (radius < 0) {
                throw new IllegalArgumentException("radius");
            }
        }
    }

    record Square(byte b, char c, long side, float f, boolean filled, String name) implements Shape {}

    static non-sealed class Open implements Shape {
        private int secret = 4;

        private Open() {}

        private static String hidden() {
            return "hidden";
        }
    }

    interface A {
        default String who() {
            return "A" + tag();
        }

        private String tag() {
            return "!";
        }

        static String make() {
            return "static";
        }
    }

    interface B extends A {
        default String who() {
            return "B>" + A.super.who();
        }
    }

    interface C extends A {}

    static class Diamond implements C, B {}

    static class Plain {
        public String who() {
            return "Plain";
        }

        private String own() {
            return "Plain.own";
        }
    }

    static class ClassWins extends Plain implements B {
        String own() {
            return "ClassWins.own";
        }
    }

    interface Again extends B {
        String who();
    }

    interface Marker {}

    enum Op implements IntBinaryOperator {
        ADD {
            public int applyAsInt(int a, int b) {
                return a + b;
            }
        }
    }

    @SuppressWarnings("unchecked")
    static <T> T roundTrip(T value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static void print(Object... values) {
        System.out.println(Arrays.deepToString(values));
    }

    public static void main(String[] args) throws Exception {
        Square square = new Square((byte) -1, 'x', 1L << 40, -0f, true, null);
        print(
            square,
            square.equals(new Square((byte) -1, 'x', 1L << 40, 0f, true, null)),
            new Circle(Double.NaN).equals(new Circle(Double.NaN)),
            roundTrip(new Circle(2))
        );
        print(
            Square.class.getRecordComponents(),
            Square.class.isRecord(),
            Open.class.getRecordComponents(),
            Shape.class.getPermittedSubclasses(),
            Open.class.isSealed(),
            Op.class.isSealed()
        );
        print(
            new Open().secret,
            Open.hidden(),
            Open.class.getNestHost(),
            ModernClasses.class.getNestMembers().length,
            Open.class.isNestmateOf(A.class),
            int[].class.getNestHost()
        );
        Again again = () -> "Again";
        print(
            new Diamond().who(),
            ((C) new Diamond()).who(),
            ((A) new ClassWins()).who(),
            ((Plain) new ClassWins()).own(),
            ((A) again).who(),
            A.make()
        );
        long wide = 1L << 35;
        double half = 0.5;
        char letter = '\u20ac';
        byte small = -3;
        Function<Integer, IntFunction<String>> curried = x ->
            y -> x + ":" + wide + half + letter + small + y + null + '\1' + "\2";
        print(curried.apply(1).apply(2).chars().boxed().toList());
        IntFunction<int[][]> arrays = int[][]::new;
        ToLongFunction<Integer> widening = Integer::intValue;
        Function<Character, Object> boxing = Math::abs;
        BiFunction<String, Object, String> varargs = String::format;
        Supplier<Open> constructor = Open::new;
        UnaryOperator<int[]> cloner = int[]::clone;
        print(
            arrays.apply(2),
            widening.applyAsLong(-4),
            boxing.apply('a'),
            varargs.apply("<%s>", 5),
            constructor.get().secret,
            cloner.apply(new int[] { 7 })
        );
        IntSupplier serial = (IntSupplier & Serializable & Marker) () -> small * 2;
        print(
            roundTrip(serial).getAsInt(),
            serial instanceof Marker,
            serial.getClass().isHidden(),
            serial.getClass().isSynthetic(),
            serial.getClass().getNestHost()
        );
        class Local {
            int twice() {
                return (
                    new Object() {
                        int get() {
                            return small;
                        }
                    }
                        .get() *
                    2
                );
            }
        }
        Object anonymous = new Object() {};
        print(
            new Local().twice(),
            Local.class.getEnclosingMethod(),
            Local.class.getCanonicalName(),
            anonymous.getClass().isAnonymousClass(),
            anonymous.getClass().getSimpleName()
        );
        print(
            Op.ADD.applyAsInt(2, 3),
            Op.ADD.getClass().isEnum(),
            Op.ADD.getDeclaringClass(),
            roundTrip(Op.ADD) == Op.ADD,
            ("ab" + args.length).intern() == "ab0"
        );
    }
}
