// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Monitors used as no Java compiler would: out of order, in loops, and left unbalanced. */
public class UnstructuredLocks {
    static final String OBJECT = "java/lang/Object";

    public interface Locker {
        void run(Object[] locks);
    }

    public static void report(Object[] locks) {
        System.gc();
        System.out.println("  holding " + Arrays.stream(locks).filter(Thread::holdsLock).count());
    }

    static void check(String name, int access, Consumer<MethodVisitor> body) throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V17, ACC_PUBLIC, name, null, OBJECT, new String[] { "UnstructuredLocks$Locker" });
        MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        constructor.visitVarInsn(ALOAD, 0);
        constructor.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
        constructor.visitInsn(RETURN);
        constructor.visitMaxs(0, 0);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | access, "run", "([Ljava/lang/Object;)V", null, null);
        body.accept(code);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        Locker locker = (Locker) MethodHandles.lookup()
            .defineClass(writer.toByteArray())
            .getConstructor()
            .newInstance();
        Object[] locks = new Object[300];
        Arrays.setAll(locks, index -> index == 2 ? locker : new Object());
        System.out.println(name);
        try {
            locker.run(locks);
        } catch (RuntimeException e) {
            System.out.println("  " + e.getClass().getName());
        }
        report(locks);
    }

    static void use(MethodVisitor code, int opcode, int... indices) {
        for (int index : indices) {
            code.visitVarInsn(ALOAD, 1);
            code.visitLdcInsn(index);
            code.visitInsn(AALOAD);
            code.visitInsn(opcode);
        }
    }

    static void useAll(MethodVisitor code, int opcode) {
        Label next = new Label();
        code.visitInsn(ICONST_0);
        code.visitVarInsn(ISTORE, 2);
        code.visitLabel(next);
        code.visitVarInsn(ALOAD, 1);
        code.visitVarInsn(ILOAD, 2);
        code.visitInsn(AALOAD);
        code.visitInsn(opcode);
        code.visitIincInsn(2, 1);
        code.visitVarInsn(ILOAD, 2);
        code.visitVarInsn(ALOAD, 1);
        code.visitInsn(ARRAYLENGTH);
        code.visitJumpInsn(IF_ICMPLT, next);
    }

    static void callReport(MethodVisitor code) {
        code.visitVarInsn(ALOAD, 1);
        code.visitMethodInsn(INVOKESTATIC, "UnstructuredLocks", "report", "([Ljava/lang/Object;)V", false);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        check("HandOverHand", 0, code -> {
            use(code, MONITORENTER, 0, 1);
            use(code, MONITOREXIT, 0);
            use(code, MONITORENTER, 2);
            callReport(code);
            use(code, MONITOREXIT, 1, 2);
        });
        check("InALoop", ACC_SYNCHRONIZED, code -> {
            useAll(code, MONITORENTER);
            callReport(code);
            useAll(code, MONITOREXIT);
            callReport(code);
        });
        check("NeverEntered", 0, code -> use(code, MONITOREXIT, 0));
        check("ExitedTwice", 0, code -> {
            use(code, MONITORENTER, 0);
            use(code, MONITOREXIT, 0, 0);
        });
        check("ReturnsHolding", 0, code -> use(code, MONITORENTER, 0, 1));
        check("ReturnsHoldingMany", ACC_SYNCHRONIZED, code -> useAll(code, MONITORENTER));
        check("ThrowsHolding", 0, code -> use(code, MONITORENTER, 0, -1));
        check("ExitsItsOwn", ACC_SYNCHRONIZED, code -> {
            use(code, MONITOREXIT, 2);
            callReport(code);
        });
        check("ReentersItsOwn", ACC_SYNCHRONIZED, code -> {
            use(code, MONITOREXIT, 2);
            callReport(code);
            use(code, MONITORENTER, 2);
        });
    }
}
