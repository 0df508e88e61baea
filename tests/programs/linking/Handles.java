import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.nio.ByteOrder;
import java.util.*;

/** Method handles of every kind, combinators, VarHandles, and call sites retargeted under hot code. */
public class Handles {
    interface Action {
        Object run() throws Throwable;
    }

    static class Base {
        String name() {
            return "base";
        }
    }

    static class Sub extends Base {
        byte b;
        double d;
        volatile long l;
        String s;
        final int fixed = 1;
        static short shared;

        String name() {
            return "sub";
        }

        static Lookup own() {
            return lookup();
        }
    }

    static final MutableCallSite SITE = new MutableCallSite(identity(int.class));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static String many(byte a, long b, float c, Object d, double e, char f, int g, long h, double i, boolean j) {
        return "" + a + b + c + d + e + f + g + h + i + j;
    }

    static int step(int total, int i) {
        return total * 3 + i;
    }

    static long hot(int rounds) throws Throwable {
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum += (int) INVOKER.invokeExact(i);
        }
        return sum;
    }

    static void show(String label, Action action) {
        try {
            System.out.println(label + ": " + action.run());
        } catch (Throwable t) {
            System.out.println(label + ": " + t.getClass().getName());
        }
    }

    public static void main(String[] args) throws Throwable {
        Lookup lookup = lookup();
        MethodHandle step = lookup.findStatic(Handles.class, "step", methodType(int.class, int.class, int.class));
        MethodHandle name = lookup.findVirtual(Base.class, "name", methodType(String.class));
        MethodHandle divide = lookup.findStatic(Math.class, "floorDiv", step.type());
        MethodHandle many = lookup.findStatic(
            Handles.class,
            "many",
            MethodType.fromMethodDescriptorString("(BJFLjava/lang/Object;DCIJDZ)Ljava/lang/String;", null)
        );
        show("virtual", () -> name.invoke(new Sub()) + " " + lookup.revealDirect(name));
        show("special", () ->
            Sub.own().findSpecial(Base.class, "name", methodType(String.class), Sub.class).invoke(new Sub())
        );
        show("interface", () -> lookup.findVirtual(List.class, "size", methodType(int.class)).invoke(List.of(1, 2)));
        show("object method of interface", () ->
            lookup.findVirtual(List.class, "toString", methodType(String.class)).invoke(List.of(1))
        );
        show("constructor", () ->
            lookup.findConstructor(StringBuilder.class, methodType(void.class, String.class)).invoke("new")
        );
        show("varargs", () ->
            lookup.findStatic(Arrays.class, "asList", methodType(List.class, Object[].class)).invoke(1, 2L, 'c')
        );
        show("many", () -> many.invokeWithArguments((byte) -1, 2, 3, "x", 5f, 'c', 'd', 8L, 9, true));
        show("inexact", () -> (long) step.invokeExact(1, 2));
        show("null receiver", () -> name.invoke((Base) null));
        show("bad cast", () -> name.invoke((Object) "text"));
        show("missing", () -> lookup.findVirtual(Base.class, "none", methodType(void.class)));
        show("not static", () -> lookup.findStatic(Base.class, "name", methodType(String.class)));
        show("final setter", () -> lookup.findSetter(Sub.class, "fixed", int.class));
        show(
            "permute",
            () ->
                permuteArguments(step, step.type(), 1, 0).invoke(1, 10) +
                " " +
                foldArguments(step, insertArguments(step, 0, 2)).invoke(5)
        );
        show("loop", () -> countedLoop(constant(int.class, 9), constant(int.class, 1), step).invoke());
        show("catch", () ->
            catchException(divide, ArithmeticException.class, dropArguments(step, 0, ArithmeticException.class)).invoke(
                7,
                0
            )
        );
        show(
            "spread",
            () ->
                step.asSpreader(int[].class, 2).invoke(new int[] { 4, 5 }) +
                " " +
                explicitCastArguments(step, methodType(byte.class, double.class, boolean.class)).invoke(99.9, true)
        );
        Sub sub = new Sub();
        VarHandle b = lookup.findVarHandle(Sub.class, "b", byte.class), d = lookup.findVarHandle(
            Sub.class,
            "d",
            double.class
        ), l = lookup.findVarHandle(Sub.class, "l", long.class);
        VarHandle shared = lookup.findStaticVarHandle(Sub.class, "shared", short.class), view = byteArrayViewVarHandle(
            int[].class,
            ByteOrder.BIG_ENDIAN
        );
        show(
            "byte",
            () ->
                b.getAndAdd(sub, (byte) 200) +
                " " +
                b.compareAndExchange(sub, (byte) -56, (byte) 3) +
                " " +
                b.getAndBitwiseXor(sub, (byte) 6) +
                " " +
                sub.b
        );
        show(
            "double",
            () ->
                d.compareAndSet(sub, -0.0, 1.0) +
                " " +
                d.compareAndSet(sub, 0.0, 1.5) +
                " " +
                d.getAndAdd(sub, 2.0) +
                " " +
                d.getOpaque(sub)
        );
        show(
            "long",
            () ->
                l.getAndSet(sub, Long.MIN_VALUE) +
                " " +
                l.getAcquire(sub) +
                " " +
                shared.getAndBitwiseOr((short) -2) +
                " " +
                Sub.shared
        );
        show("view", () -> view.get(new byte[] { 0, 1, 2, 3, 4 }, 1));
        show("view bounds", () -> view.get(new byte[5], 2));
        show("array store", () -> arrayElementVarHandle(Object[].class).getAndSet(new String[1], 0, (Object) 1));
        for (int k = 1; k <= 4; k++) {
            System.out.println("site: " + hot(150_000));
            SITE.setTarget(insertArguments(k % 2 == 0 ? step : divide, 1, k + 1));
        }
        SwitchPoint point = new SwitchPoint();
        SITE.setTarget(point.guardWithTest(identity(int.class), insertArguments(step, 1, 0)));
        System.out.println("valid: " + hot(150_000));
        SwitchPoint.invalidateAll(new SwitchPoint[] { point });
        System.out.println("invalidated: " + hot(150_000));
    }
}
