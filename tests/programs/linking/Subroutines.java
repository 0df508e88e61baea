// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Collections inside subroutines, while locals that they do not touch hold objects for one caller and not another. */
public class Subroutines {
    static final int KEPT = 0;
    static final int OUTER_ADDRESS = 1;
    static final int INNER_ADDRESS = 2;
    static final int SECOND_KEPT = 3;

    public static Object make() {
        return new StringBuilder("kept");
    }

    public static void collect() {
        System.gc();
    }

    public static void collectAndFail() {
        System.gc();
        throw new IllegalStateException();
    }

    public static void show(Object kept) {
        System.out.print(" " + kept);
    }

    public static void show(int kept) {
        System.out.print(" " + kept);
    }

    static void call(MethodVisitor code, String name, String descriptor) {
        code.visitMethodInsn(INVOKESTATIC, "Subroutines", name, descriptor, false);
    }

    /** Calls the subroutine with a number in the local, and again with an object. */
    static void callTwice(MethodVisitor code, Label subroutine, int local) {
        code.visitLdcInsn(0x12345);
        code.visitVarInsn(ISTORE, local);
        code.visitJumpInsn(JSR, subroutine);
        code.visitVarInsn(ILOAD, local);
        call(code, "show", "(I)V");
        call(code, "make", "()Ljava/lang/Object;");
        code.visitVarInsn(ASTORE, local);
        code.visitJumpInsn(JSR, subroutine);
        code.visitVarInsn(ALOAD, local);
        call(code, "show", "(Ljava/lang/Object;)V");
    }

    static void check(String name, Consumer<MethodVisitor> subroutine) throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V1_4, ACC_PUBLIC, name, null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()V", null, null);
        Label start = new Label();
        callTwice(code, start, KEPT);
        code.visitInsn(RETURN);
        code.visitLabel(start);
        subroutine.accept(code);
        code.visitMaxs(3, 4);
        System.out.print(name + ":");
        MethodHandles.lookup().defineClass(writer.toByteArray()).getMethod("run").invoke(null);
        System.out.println();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        check("AddressOnTheStack", code -> {
            call(code, "collect", "()V");
            code.visitVarInsn(ASTORE, OUTER_ADDRESS);
            code.visitVarInsn(RET, OUTER_ADDRESS);
        });
        check("Nested", code -> {
            Label inner = new Label();
            code.visitVarInsn(ASTORE, OUTER_ADDRESS);
            callTwice(code, inner, SECOND_KEPT);
            code.visitVarInsn(RET, OUTER_ADDRESS);
            code.visitLabel(inner);
            code.visitVarInsn(ASTORE, INNER_ADDRESS);
            call(code, "collect", "()V");
            code.visitVarInsn(RET, INNER_ADDRESS);
        });
        check("InnerLeftByAnException", code -> {
            Label start = new Label();
            Label inner = new Label();
            Label handler = new Label();
            code.visitTryCatchBlock(start, handler, handler, null);
            code.visitVarInsn(ASTORE, OUTER_ADDRESS);
            code.visitLabel(start);
            code.visitJumpInsn(JSR, inner);
            code.visitInsn(RETURN);
            code.visitLabel(inner);
            code.visitVarInsn(ASTORE, INNER_ADDRESS);
            call(code, "collectAndFail", "()V");
            code.visitVarInsn(RET, INNER_ADDRESS);
            code.visitLabel(handler);
            call(code, "collect", "()V");
            code.visitInsn(POP);
            code.visitVarInsn(RET, OUTER_ADDRESS);
        });
    }
}
