// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** The edges of what an interpreter can keep in an instruction's own bytes, in registers and in a small frame. */
public class InterpreterLimits {
    static final String BUILDER = "java/lang/StringBuilder";

    /** Defines a class with a method `static Object run()`, and prints what two calls give. */
    static void run(String name, Consumer<ClassWriter> members, Consumer<MethodVisitor> body) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_5, ACC_PUBLIC | ACC_SUPER, name, null, "java/lang/Object", null);
        members.accept(writer);
        MethodVisitor init = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        init.visitVarInsn(ALOAD, 0);
        init.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        init.visitInsn(RETURN);
        init.visitMaxs(0, 0);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/Object;", null, null);
        body.accept(code);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        var method = MethodHandles.lookup().defineClass(writer.toByteArray()).getMethod("run");
        for (int call = 0; call < 2; call++) {
            try {
                System.out.println(name + ": " + method.invoke(null));
            } catch (InvocationTargetException failure) {
                System.out.println(name + ": " + failure.getCause().getClass().getName());
            }
        }
    }

    static void construct(MethodVisitor code, String name) {
        code.visitTypeInsn(NEW, name);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
    }

    static void append(MethodVisitor code, String type) {
        code.visitMethodInsn(INVOKEVIRTUAL, BUILDER, "append", "(" + type + ")L" + BUILDER + ";", false);
    }

    /** Nine thousand longs push fields beyond what sixteen bits of offset reach. */
    static void farFields() throws Exception {
        String[][] fields = { { "long8999", "J" }, { "number", "I" }, { "text", "Ljava/lang/String;" } };
        Object[] values = { 1L << 40, -7, "far" };
        Consumer<ClassWriter> members = writer -> {
            for (int i = 0; i < 9000; i++) {
                writer.visitField(0, "long" + i, "J", null, null);
            }
            writer.visitField(ACC_VOLATILE, fields[1][0], fields[1][1], null, null);
            writer.visitField(0, fields[2][0], fields[2][1], null, null);
        };
        run("FarFields", members, code -> {
            construct(code, "FarFields");
            code.visitVarInsn(ASTORE, 0);
            construct(code, BUILDER);
            for (int i = 0; i < fields.length; i++) {
                code.visitVarInsn(ALOAD, 0);
                code.visitLdcInsn(values[i]);
                code.visitFieldInsn(PUTFIELD, "FarFields", fields[i][0], fields[i][1]);
                code.visitVarInsn(ALOAD, 0);
                code.visitFieldInsn(GETFIELD, "FarFields", fields[i][0], fields[i][1]);
                append(code, fields[i][1]);
            }
        });
    }

    static void generatedMethods() throws Exception {
        run(
            "MostCalls",
            writer -> {},
            code -> {
                code.visitLdcInsn(" chained ");
                for (int i = 0; i < 21_840; i++) {
                    code.visitMethodInsn(
                        INVOKEVIRTUAL,
                        "java/lang/String",
                        i < 21_839 ? "toString" : "trim",
                        "()Ljava/lang/String;",
                        false
                    );
                }
            }
        );
        run(
            "ManyConstants",
            writer -> {},
            code -> {
                code.visitInsn(ICONST_0);
                for (int i = 0; i < 900; i++) {
                    code.visitLdcInsn(1_000_003 * (i % 300));
                    code.visitInsn(i % 2 == 0 ? IXOR : IADD);
                }
                code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
            }
        );
        run(
            "HugeFrame",
            writer -> {},
            code -> {
                code.visitInsn(ACONST_NULL);
                code.visitVarInsn(ASTORE, 60_000);
                code.visitMethodInsn(INVOKESTATIC, "HugeFrame", "run", "()Ljava/lang/Object;", false);
            }
        );
        run(
            "NullIsOfAMissingClass",
            writer -> {},
            code -> {
                code.visitInsn(ACONST_NULL);
                code.visitTypeInsn(CHECKCAST, "Missing");
            }
        );
        // The second of two loads runs first as a branch's target, and then after its neighbour.
        run(
            "IntoAPair",
            writer -> {},
            code -> {
                Label first = new Label();
                Label second = new Label();
                for (int local = 0; local < 3; local++) {
                    code.visitIntInsn(BIPUSH, 2 + 10 * local);
                    code.visitVarInsn(ISTORE, local);
                }
                code.visitInsn(ICONST_5);
                code.visitJumpInsn(GOTO, second);
                code.visitLabel(first);
                code.visitVarInsn(ILOAD, 1);
                code.visitLabel(second);
                code.visitVarInsn(ILOAD, 2);
                code.visitInsn(IMUL);
                code.visitVarInsn(ISTORE, 1);
                code.visitIincInsn(0, -1);
                code.visitVarInsn(ILOAD, 0);
                code.visitJumpInsn(IFNE, first);
                code.visitVarInsn(ILOAD, 1);
                code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
            }
        );
    }

    static Thread[] readers;

    /** Its initialiser runs the readers' instructions first, which must not spare the readers their wait. */
    static class Slow {
        static int value = 1;

        final int seen = value;

        static int get() {
            return value;
        }

        static {
            for (int way = 0; way < readers.length; way++) {
                read(way);
                readers[way].start();
            }
            try {
                Thread.sleep(100);
            } catch (InterruptedException interruption) {
                throw new AssertionError(interruption);
            }
            value = 2;
        }
    }

    static int read(int way) {
        return way == 0 ? Slow.value : way == 1 ? Slow.get() : new Slow().seen;
    }

    static void initializationIsAwaited() throws InterruptedException {
        int[] results = new int[3];
        readers = new Thread[results.length];
        for (int i = 0; i < results.length; i++) {
            int way = i;
            readers[way] = new Thread(() -> results[way] = read(way));
        }
        Slow.get();
        for (int way = 0; way < results.length; way++) {
            readers[way].join();
            System.out.println("reader " + way + " saw " + results[way]);
        }
    }

    static byte staticByte;
    static volatile char staticChar;
    volatile short volatileShort;

    synchronized String spread(
        int a,
        double b,
        long c,
        float d,
        String e,
        double f,
        byte g,
        double h,
        long i,
        float j,
        char k,
        double l,
        String m,
        double n,
        boolean o,
        double p,
        short q,
        float r
    ) {
        return "" + a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r;
    }

    public static void main(String[] args) throws Exception {
        farFields();
        generatedMethods();
        initializationIsAwaited();
        InterpreterLimits limits = new InterpreterLimits();
        for (int round = 0; round < 2; round++) {
            staticByte -= 100;
            staticChar -= 100;
            limits.volatileShort -= 30_000;
            System.out.println(
                limits.spread(
                    -1,
                    2,
                    1L << 33,
                    4,
                    "e",
                    6,
                    staticByte,
                    8,
                    -9,
                    10,
                    'k',
                    staticChar,
                    null,
                    14,
                    true,
                    16,
                    limits.volatileShort,
                    18
                )
            );
        }
    }
}
