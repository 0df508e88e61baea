// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Methods at the limits of the class file, with collections while their frames are full of objects. */
public class ExtremeMethods {
    static final String OBJECT = "java/lang/Object";
    static final String MOST_PARAMETERS = "(" + "Ljava/lang/Object;JF".repeat(63) + "DI)I";
    static int calls;

    public static Object box(int number) {
        if (++calls % 5000 == 1000) {
            System.gc();
        }
        return new int[] { number };
    }

    public static int add(Object box, int sum) {
        return sum * 31 + ((int[]) box)[0];
    }

    static void box(MethodVisitor code, int number) {
        code.visitIntInsn(SIPUSH, number);
        code.visitMethodInsn(INVOKESTATIC, "ExtremeMethods", "box", "(I)Ljava/lang/Object;", false);
    }

    static void add(MethodVisitor code) {
        code.visitMethodInsn(INVOKESTATIC, "ExtremeMethods", "add", "(Ljava/lang/Object;I)I", false);
    }

    /** Adds up the objects in some locals, starting from the argument in local `start`. */
    static void addLocals(MethodVisitor code, int start, IntStream locals) {
        code.visitVarInsn(ILOAD, start);
        locals.forEach(local -> {
            code.visitVarInsn(ALOAD, local);
            code.visitInsn(SWAP);
            add(code);
        });
    }

    static void method(ClassWriter writer, String name, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, descriptor, null, null);
        body.accept(code);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
    }

    static void check(String name, Consumer<MethodVisitor> body) throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V17, ACC_PUBLIC, name, null, OBJECT, null);
        method(writer, "run", "(I)I", body);
        method(writer, "takeMost", MOST_PARAMETERS, code -> {
            box(code, 0);
            code.visitInsn(POP);
            addLocals(code, 254, IntStream.range(0, 63).map(i -> 4 * i));
        });
        Method run = MethodHandles.lookup().defineClass(writer.toByteArray()).getMethod("run", int.class);
        int hash = 0;
        for (int i = 0; i < 5; i++) {
            hash = hash * 31 + (int) run.invoke(null, i * 499);
        }
        System.out.println(name + " " + hash);
    }

    static void manyLocals(MethodVisitor code) {
        for (int local = 65534; local > 0; local -= 33) {
            box(code, local % 1000);
            code.visitVarInsn(ASTORE, local);
        }
        addLocals(code, 0, IntStream.iterate(65534, local -> local > 0, local -> local - 33));
    }

    static void deepStack(MethodVisitor code) {
        IntStream.range(0, 5000).forEach(i -> box(code, i));
        code.visitVarInsn(ILOAD, 0);
        IntStream.range(0, 5000).forEach(i -> add(code));
    }

    static void mostArguments(MethodVisitor code) {
        for (int i = 0; i < 63; i++) {
            box(code, i);
            code.visitInsn(LCONST_1);
            code.visitInsn(FCONST_2);
        }
        code.visitInsn(DCONST_1);
        code.visitVarInsn(ILOAD, 0);
        code.visitMethodInsn(INVOKESTATIC, "MostArguments", "takeMost", MOST_PARAMETERS, false);
    }

    /** Each case falls into the next. */
    static void largeSwitch(MethodVisitor code) {
        int[] keys = IntStream.range(0, 2500).map(i -> i == 0 ? Integer.MIN_VALUE : i).toArray();
        Label[] cases = IntStream.of(keys).mapToObj(key -> new Label()).toArray(Label[]::new);
        code.visitVarInsn(ILOAD, 0);
        code.visitLookupSwitchInsn(cases[0], keys, cases);
        for (int i = 0; i < cases.length; i++) {
            code.visitLabel(cases[i]);
            box(code, i);
            code.visitVarInsn(ILOAD, 0);
            add(code);
            code.visitVarInsn(ISTORE, 0);
        }
        code.visitVarInsn(ILOAD, 0);
    }

    /** Each handler throws again, to the next. */
    static void manyHandlers(MethodVisitor code) {
        Label[] handlers = IntStream.rangeClosed(0, 2000).mapToObj(i -> new Label()).toArray(Label[]::new);
        for (int i = 1; i < handlers.length; i++) {
            code.visitTryCatchBlock(handlers[i - 1], handlers[i], handlers[i], "java/lang/RuntimeException");
        }
        code.visitInsn(ACONST_NULL);
        for (int i = 0; i < handlers.length; i++) {
            code.visitLabel(handlers[i]);
            box(code, i);
            code.visitVarInsn(ILOAD, 0);
            add(code);
            code.visitVarInsn(ISTORE, 0);
            code.visitInsn(i + 1 < handlers.length ? ATHROW : POP);
        }
        code.visitVarInsn(ILOAD, 0);
    }

    /** Control runs from the last block to the first. */
    static void backwardChain(MethodVisitor code) {
        Label[] blocks = IntStream.range(0, 2000).mapToObj(i -> new Label()).toArray(Label[]::new);
        Label end = new Label();
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(GOTO, blocks[blocks.length - 1]);
        for (int i = 0; i < blocks.length; i++) {
            code.visitLabel(blocks[i]);
            box(code, i);
            code.visitInsn(SWAP);
            add(code);
            code.visitJumpInsn(GOTO, i == 0 ? end : blocks[i - 1]);
        }
        code.visitLabel(end);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        check("ManyLocals", ExtremeMethods::manyLocals);
        check("DeepStack", ExtremeMethods::deepStack);
        check("MostArguments", ExtremeMethods::mostArguments);
        check("LargeSwitch", ExtremeMethods::largeSwitch);
        check("ManyHandlers", ExtremeMethods::manyHandlers);
        check("BackwardChain", ExtremeMethods::backwardChain);
    }
}
