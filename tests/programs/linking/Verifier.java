// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.function.*;
import jdk.internal.org.objectweb.asm.*;

/** Type-unsafe methods are refused, and odd but safe ones accepted, under old and new class versions. */
public class Verifier {
    static final String OBJECT = "java/lang/Object";

    static void verify(String label, String signature, Consumer<MethodVisitor> body) {
        StringBuilder line = new StringBuilder(label + ":");
        for (int version : new int[] { V1_5, V1_6, V17 }) {
            ClassWriter writer = new ClassWriter(0);
            writer.visit(version, ACC_PUBLIC, "T", null, OBJECT, null);
            boolean constructor = signature.equals("<init>");
            MethodVisitor code = constructor
                ? writer.visitMethod(0, "<init>", "()V", null, null)
                : writer.visitMethod(ACC_STATIC, "m", signature, null, null);
            body.accept(code);
            code.visitMaxs(3, 3);
            byte[] bytes = writer.toByteArray();
            try {
                Class.forName(
                    "T",
                    true,
                    new ClassLoader(null) {
                        protected Class<?> findClass(String name) {
                            return defineClass(name, bytes, 0, bytes.length);
                        }
                    }
                );
                line.append(" accepted");
            } catch (LinkageError | ClassNotFoundException e) {
                line.append(' ').append(e.getClass().getSimpleName());
                line.append(e.getMessage().startsWith("Operand stack underflow") ? " (underflow)" : "");
            }
        }
        System.out.println(line);
    }

    static void ops(MethodVisitor code, int... opcodes) {
        for (int opcode : opcodes) {
            code.visitInsn(opcode);
        }
    }

    static void plain(String label, String signature, int... opcodes) {
        verify(label, signature, m -> ops(m, opcodes));
    }

    static void onArgument(String label, String signature, int... opcodes) {
        verify(label, signature, m -> {
            m.visitVarInsn(ALOAD, 0);
            ops(m, opcodes);
        });
    }

    public static void main(String[] args) {
        plain("valid", "()I", ICONST_1, ICONST_2, SWAP, DUP_X1, IADD, IMUL, IRETURN);
        plain("underflow", "()V", POP, RETURN);
        plain("one slot for a long", "()V", ICONST_0, L2I, RETURN);
        plain("one slot for a long result", "()J", ICONST_0, LRETURN);
        plain("overflow", "()V", LCONST_0, LCONST_0, RETURN);
        plain("falls off the end", "()V", NOP);
        plain("int as reference", "()Ljava/lang/Object;", ICONST_1, ARETURN);
        plain("float as int", "()I", FCONST_1, IRETURN);
        plain("void from int method", "()I", RETURN);
        plain("half a long", "()V", LCONST_0, POP, RETURN);
        plain("swap a long", "()V", LCONST_0, SWAP, RETURN);
        plain("unknown opcode", "()V", 230, RETURN);
        plain("dead code", "()V", RETURN, NOP, RETURN);
        plain("null as array", "()I", ACONST_NULL, ARRAYLENGTH, IRETURN);
        plain("no super call", "<init>", RETURN);
        onArgument("throw a string", "(Ljava/lang/String;)V", ATHROW);
        onArgument("downcast", "(Ljava/lang/Object;)Ljava/lang/String;", ARETURN);
        onArgument("object as interface", "(Ljava/lang/Object;)Ljava/lang/Runnable;", ARETURN);
        onArgument("array covariance", "([[Ljava/lang/Integer;)[[Ljava/lang/Number;", ARETURN);
        onArgument("int array as objects", "([I)[Ljava/lang/Object;", ARETURN);
        onArgument("wrong array load", "([B)I", ICONST_0, IALOAD, IRETURN);
        onArgument("baload of booleans", "([Z)I", ICONST_0, BALOAD, IRETURN);
        onArgument("unset local", "()V", POP, RETURN);
        verify("local out of range", "()V", m -> {
            ops(m, LCONST_0);
            m.visitVarInsn(LSTORE, 2);
            ops(m, RETURN);
        });
        verify("broken long", "(J)J", m -> {
            ops(m, ICONST_0);
            m.visitVarInsn(ISTORE, 1);
            m.visitVarInsn(LLOAD, 0);
            ops(m, LRETURN);
        });
        verify("uninitialised result", "()Ljava/lang/Object;", m -> {
            m.visitTypeInsn(NEW, OBJECT);
            ops(m, ARETURN);
        });
        verify("wrong constructor", "()V", m -> {
            m.visitTypeInsn(NEW, "java/lang/String");
            m.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
            ops(m, RETURN);
        });
        verify("protected clone", "(Ljava/lang/String;)V", m -> {
            m.visitVarInsn(ALOAD, 0);
            m.visitMethodInsn(INVOKEVIRTUAL, OBJECT, "clone", "()Ljava/lang/Object;", false);
            ops(m, RETURN);
        });
        verify("wrong receiver", "(Ljava/lang/Object;)I", m -> {
            m.visitVarInsn(ALOAD, 0);
            m.visitFieldInsn(GETFIELD, "java/lang/Integer", "value", "I");
            ops(m, IRETURN);
        });
        verify("missing frame", "()V", m -> {
            Label l = new Label();
            m.visitJumpInsn(GOTO, l);
            m.visitLabel(l);
            ops(m, RETURN);
        });
        verify("lying frame", "(I)V", m -> {
            Label l = new Label();
            m.visitJumpInsn(GOTO, l);
            m.visitLabel(l);
            m.visitFrame(F_NEW, 1, new Object[] { OBJECT }, 0, new Object[0]);
            ops(m, RETURN);
        });
        verify("growing stack", "()V", m -> {
            Label l = new Label();
            m.visitLabel(l);
            ops(m, ICONST_0);
            m.visitJumpInsn(GOTO, l);
        });
        for (int[] afterwards : new int[][] { { NOP }, { POP } }) {
            verify("uninitialised object around a loop", "()V", m -> {
                Label made = new Label();
                Label loop = new Label();
                m.visitLabel(made);
                m.visitTypeInsn(NEW, OBJECT);
                ops(m, DUP);
                m.visitVarInsn(ASTORE, 0);
                ops(m, afterwards);
                m.visitLabel(loop);
                m.visitFrame(F_NEW, 1, new Object[] { made }, afterwards[0] == NOP ? 1 : 0, new Object[] { made });
                m.visitJumpInsn(GOTO, loop);
            });
        }
        verify("loop before the super call", "<init>", m -> {
            Label loop = new Label();
            m.visitLabel(loop);
            m.visitFrame(F_NEW, 1, new Object[] { UNINITIALIZED_THIS }, 0, null);
            m.visitJumpInsn(GOTO, loop);
        });
        for (int end : new int[] { ATHROW, RETURN, NOP }) {
            for (Object self : new Object[] { TOP, UNINITIALIZED_THIS, "T" }) {
                verify("handler around the super call " + end + " " + self, "<init>", m -> {
                    Label start = new Label();
                    Label done = new Label();
                    Label handler = new Label();
                    m.visitTryCatchBlock(start, done, handler, null);
                    m.visitVarInsn(ALOAD, 0);
                    m.visitLabel(start);
                    m.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
                    m.visitLabel(done);
                    ops(m, RETURN);
                    m.visitLabel(handler);
                    m.visitFrame(F_NEW, 1, new Object[] { self }, 1, new Object[] { "java/lang/Throwable" });
                    ops(m, end);
                });
            }
        }
        verify("lock on an uninitialised object", "<init>", m -> {
            m.visitVarInsn(ALOAD, 0);
            ops(m, DUP, MONITORENTER, ACONST_NULL, ATHROW);
        });
        verify("static field of an array", "()V", m -> {
            m.visitFieldInsn(GETSTATIC, "[I", "length", "I");
            ops(m, RETURN);
        });
        verify("subroutine", "()V", m -> {
            Label l = new Label();
            m.visitJumpInsn(JSR, l);
            ops(m, RETURN);
            m.visitLabel(l);
            m.visitVarInsn(ASTORE, 0);
            m.visitVarInsn(RET, 0);
        });
        verify("ret to an int", "(I)V", m -> m.visitVarInsn(RET, 0));
    }
}
