// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.util.function.*;
import jdk.internal.org.objectweb.asm.*;

/** Code that javac never emits, run until hot: jsr/ret, irreducible loops, wide forms and implicit narrowing. */
public class OldBytecode {
    static final String OBJECT = "java/lang/Object";

    static void run(String name, Consumer<MethodVisitor> body) throws Exception {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(
            V1_4,
            ACC_PUBLIC | ACC_SUPER,
            name,
            null,
            OBJECT,
            new String[] { "java/util/function/IntUnaryOperator" }
        );
        for (String type : new String[] { "Z", "B", "C", "S" }) {
            writer.visitField(0, "f", type, null, null);
            MethodVisitor narrow = writer.visitMethod(ACC_STATIC, "narrow", "(I)" + type, null, null);
            narrow.visitVarInsn(ILOAD, 0);
            narrow.visitInsn(IRETURN);
            narrow.visitMaxs(1, 1);
        }
        MethodVisitor init = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        init.visitVarInsn(ALOAD, 0);
        init.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
        init.visitInsn(RETURN);
        init.visitMaxs(1, 1);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
        body.accept(code);
        code.visitMaxs(10, name.equals("Wide") ? 400 : 6);
        IntUnaryOperator f = (IntUnaryOperator) MethodHandles.lookup()
            .defineClass(writer.toByteArray())
            .getConstructor()
            .newInstance();
        long hash = 0;
        for (int i = 0; i < 150_000; i++) {
            hash = hash * 31 + f.applyAsInt(i);
        }
        System.out.println(name + " " + f.applyAsInt(2) + " " + f.applyAsInt(98_431) + " " + hash);
    }

    public static void collect(int i) {
        if (i % 40_000 == 39_999) {
            System.gc();
        }
    }

    static void ops(MethodVisitor code, int... opcodes) {
        for (int opcode : opcodes) {
            code.visitInsn(opcode);
        }
    }

    public static void main(String[] args) throws Exception {
        run("Subroutines", m -> { // local 4 is an int at one call of the subroutine and a reference at the other
            Label outer = new Label(), inner = new Label();
            ops(m, ICONST_5);
            m.visitVarInsn(ISTORE, 4);
            m.visitJumpInsn(JSR, outer);
            m.visitVarInsn(ILOAD, 4);
            m.visitIntInsn(NEWARRAY, T_INT);
            m.visitVarInsn(ASTORE, 4);
            m.visitJumpInsn(JSR, outer);
            m.visitVarInsn(ALOAD, 4);
            ops(m, ARRAYLENGTH);
            m.visitVarInsn(ILOAD, 1);
            ops(m, IMUL, IRETURN);
            m.visitLabel(outer);
            m.visitVarInsn(ASTORE, 2);
            m.visitJumpInsn(JSR, inner);
            m.visitIincInsn(1, 3);
            m.visitVarInsn(RET, 2);
            m.visitLabel(inner);
            m.visitVarInsn(ASTORE, 3);
            m.visitVarInsn(ILOAD, 1);
            m.visitMethodInsn(INVOKESTATIC, "OldBytecode", "collect", "(I)V", false);
            m.visitVarInsn(RET, 3);
        });
        run("Irreducible", m -> { // a loop with two entries, and its accumulator on the operand stack
            Label first = new Label(), second = new Label();
            m.visitVarInsn(ILOAD, 1);
            m.visitIntInsn(BIPUSH, 15);
            ops(m, IAND);
            m.visitVarInsn(ISTORE, 2);
            m.visitVarInsn(ILOAD, 1);
            ops(m, DUP, ICONST_1, IAND);
            m.visitJumpInsn(IFEQ, second);
            m.visitLabel(first);
            ops(m, ICONST_3, IMUL);
            m.visitLabel(second);
            m.visitVarInsn(ILOAD, 2);
            ops(m, IXOR);
            m.visitIincInsn(2, -1);
            m.visitVarInsn(ILOAD, 2);
            m.visitJumpInsn(IFGT, first);
            ops(m, IRETURN);
        });
        run("Wide", m -> {
            Label far = new Label();
            m.visitVarInsn(ILOAD, 1);
            m.visitVarInsn(ISTORE, 300);
            m.visitIincInsn(300, -30_000);
            m.visitVarInsn(ILOAD, 300);
            ops(m, I2D);
            m.visitVarInsn(DSTORE, 398);
            m.visitVarInsn(ILOAD, 1);
            m.visitJumpInsn(IFNE, far);
            for (int i = 0; i < 40_000; i++) {
                ops(m, NOP);
            }
            m.visitLabel(far);
            m.visitVarInsn(DLOAD, 398);
            ops(m, D2I, IRETURN);
        });
        run("Shuffles", m -> {
            m.visitVarInsn(ILOAD, 1);
            ops(
                m,
                ICONST_2,
                ICONST_3,
                ICONST_5,
                DUP2_X2,
                ISUB,
                DUP_X2,
                IMUL,
                DUP2_X1,
                SWAP,
                ISUB,
                IXOR,
                IMUL,
                ISUB,
                IADD,
                ISUB,
                I2L,
                LCONST_1,
                DUP2_X2,
                LSUB,
                LSUB,
                L2I,
                IRETURN
            );
        });
        run("HandlerLoop", m -> { // the handler is also reached by falling into it
            Label start = new Label(), end = new Label(), handler = new Label();
            m.visitTryCatchBlock(start, end, handler, null);
            m.visitLabel(start);
            m.visitIincInsn(1, 1);
            ops(m, ICONST_1);
            m.visitVarInsn(ILOAD, 1);
            m.visitIntInsn(SIPUSH, 255);
            ops(m, IAND, IDIV, POP);
            m.visitIincInsn(1, 9);
            m.visitLabel(end);
            ops(m, ACONST_NULL);
            m.visitLabel(handler);
            ops(m, POP);
            m.visitVarInsn(ILOAD, 1);
            ops(m, IRETURN);
        });
        for (String type : new String[] { "Z", "B", "C", "S" }) {
            run("Return" + type, m -> {
                m.visitVarInsn(ILOAD, 1);
                m.visitMethodInsn(INVOKESTATIC, "Return" + type, "narrow", "(I)" + type, false);
                ops(m, IRETURN);
            });
            run("Field" + type, m -> {
                m.visitVarInsn(ALOAD, 0);
                ops(m, DUP);
                m.visitVarInsn(ILOAD, 1);
                m.visitFieldInsn(PUTFIELD, "Field" + type, "f", type);
                m.visitFieldInsn(GETFIELD, "Field" + type, "f", type);
                ops(m, IRETURN);
            });
        }
    }
}
