// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Random methods with `finally` and `synchronized` as old compilers made them, with jsr and ret. Each gets hot, and
 * then takes new branches, throws and collects, inside subroutines too.
 */
public class HotSubroutines {
    static final int SUM = 1, TEXT = 2, FIRST_FREE = 3;
    public static int phase;
    static int collections;

    public static int mix(int sum, String text) {
        if (phase > 0 && sum % 13 == 0) {
            throw new IllegalStateException();
        }
        if (phase > 0 && sum % 61 == 0 && collections-- > 0) {
            System.gc();
        }
        return sum * 31 + text.hashCode();
    }

    /** The end of a loop, or a subroutine that a jump out of its `try` must call. */
    record Enclosing(Label label, boolean isLoop) {}

    final Random random;
    final MethodVisitor code;
    final List<Enclosing> enclosing = new ArrayList<>();

    HotSubroutines(Random random, MethodVisitor code) {
        this.random = random;
        this.code = code;
    }

    Label here() {
        Label label = new Label();
        code.visitLabel(label);
        return label;
    }

    void within(Enclosing construct, int depth, int free) {
        enclosing.add(construct);
        statements(depth, free);
        enclosing.remove(enclosing.size() - 1);
    }

    /** Some conditions hold only once the method is hot. */
    void sometimes(Runnable body) {
        Label skip = new Label();
        if (random.nextBoolean()) {
            code.visitFieldInsn(GETSTATIC, "HotSubroutines", "phase", "I");
            code.visitJumpInsn(IFEQ, skip);
        }
        code.visitVarInsn(ILOAD, SUM);
        code.visitLdcInsn(3 << random.nextInt(8));
        code.visitInsn(IAND);
        code.visitJumpInsn(IFNE, skip);
        body.run();
        code.visitLabel(skip);
    }

    /** Breaks out of the nearest loop, or else returns. */
    void leave(int free) {
        code.visitVarInsn(ILOAD, SUM);
        code.visitVarInsn(ISTORE, free + 20);
        for (int i = enclosing.size() - 1; i >= 0; i--) {
            code.visitJumpInsn(enclosing.get(i).isLoop ? GOTO : JSR, enclosing.get(i).label);
            if (enclosing.get(i).isLoop) {
                return;
            }
        }
        code.visitVarInsn(ILOAD, free + 20);
        code.visitInsn(IRETURN);
    }

    void loop(int depth, int free) {
        Label end = new Label();
        code.visitLdcInsn(2 + random.nextInt(3));
        code.visitVarInsn(ISTORE, free);
        Label start = here();
        within(new Enclosing(end, true), depth, free + 1);
        code.visitIincInsn(free, -1);
        code.visitVarInsn(ILOAD, free);
        code.visitJumpInsn(IFGT, start);
        code.visitLabel(end);
    }

    void tryFinally(int depth, int free, Runnable cleanUp) {
        Label subroutine = new Label(), end = new Label(), start = here();
        within(new Enclosing(subroutine, false), depth, free + 2);
        Label covered = here();
        code.visitJumpInsn(JSR, subroutine);
        code.visitJumpInsn(GOTO, end);
        code.visitTryCatchBlock(start, covered, here(), null);
        code.visitVarInsn(ASTORE, free);
        code.visitJumpInsn(JSR, subroutine);
        code.visitVarInsn(ALOAD, free);
        code.visitInsn(ATHROW);
        code.visitLabel(subroutine);
        code.visitVarInsn(ASTORE, free + 1);
        cleanUp.run();
        code.visitVarInsn(RET, free + 1);
        code.visitLabel(end);
    }

    void lockOrUnlock(int opcode) {
        code.visitVarInsn(ALOAD, 0);
        code.visitInsn(opcode);
    }

    void tryCatch(int depth, int free) {
        Label end = new Label(), start = here();
        statements(depth, free);
        code.visitJumpInsn(GOTO, end);
        Label handler = here();
        code.visitTryCatchBlock(start, handler, handler, "java/lang/IllegalStateException");
        code.visitInsn(POP);
        code.visitIincInsn(SUM, 5);
        code.visitLabel(end);
    }

    void makeText() {
        code.visitVarInsn(ILOAD, SUM);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "toHexString", "(I)Ljava/lang/String;", false);
        code.visitVarInsn(ASTORE, TEXT);
    }

    void statements(int depth, int free) {
        code.visitVarInsn(ILOAD, SUM);
        code.visitVarInsn(ALOAD, TEXT);
        code.visitMethodInsn(INVOKESTATIC, "HotSubroutines", "mix", "(ILjava/lang/String;)I", false);
        code.visitVarInsn(ISTORE, SUM);
        for (int count = 1 + random.nextInt(2); count > 0; count--) {
            switch (random.nextInt(depth == 0 ? 2 : 8)) {
                case 0 -> sometimes(this::makeText);
                case 1 -> sometimes(() -> leave(free));
                case 2 -> loop(depth - 1, free);
                case 3 -> tryCatch(depth - 1, free);
                case 4 -> {
                    lockOrUnlock(MONITORENTER);
                    tryFinally(depth - 1, free, () -> lockOrUnlock(MONITOREXIT));
                }
                default -> tryFinally(depth - 1, free, () -> statements(depth - 1, free + 2));
            }
        }
    }

    static byte[] generate(int seed) {
        ClassWriter writer = new ClassWriter(0);
        String[] interfaces = { "java/util/function/IntUnaryOperator" };
        writer.visit(V1_4, ACC_PUBLIC, "Old" + seed, null, "java/lang/Object", interfaces);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(1, 1);
        code = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
        HotSubroutines generator = new HotSubroutines(new Random(seed * 7919L), code);
        generator.makeText();
        generator.statements(1 + (seed % 3), FIRST_FREE);
        code.visitVarInsn(ILOAD, SUM);
        code.visitInsn(IRETURN);
        code.visitMaxs(2, 40);
        return writer.toByteArray();
    }

    static long run(IntUnaryOperator method, int times) {
        long hash = 0;
        for (int i = 0; i < times; i++) {
            try {
                hash = hash * 31 + method.applyAsInt(i);
            } catch (IllegalStateException | IllegalMonitorStateException thrown) {
                hash += thrown.getClass().getName().length();
            }
        }
        return hash;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int seed = 0; seed < Integer.getInteger("seeds", 40); seed++) {
            try {
                Class<?> made = MethodHandles.lookup().defineClass(generate(seed));
                IntUnaryOperator method = (IntUnaryOperator) made.getConstructor().newInstance();
                phase = 0;
                long hot = run(method, 8000);
                phase = 1;
                collections = 3;
                System.out.println(seed + " " + hot + " " + run(method, 2000));
            } catch (VerifyError refused) {
                System.out.println(seed + " is refused");
            }
        }
    }
}
