// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Short random methods, rich in uninitialised objects, protected members, handlers and stack maps. An argument asks for
 * that many, and for the first line of each message.
 */
public class RandomVerification {
    static final String OBJECT = "java/lang/Object";
    static final String PARENT = "java/util/AbstractList";
    static final List<String> CLASSES = List.of(
        "T",
        "T",
        PARENT,
        OBJECT,
        "java/util/ArrayList",
        "java/util/List",
        "[I",
        "[LT;"
    );
    static final List<Integer> PLAIN = List.of(
        POP,
        POP,
        POP2,
        DUP,
        DUP,
        DUP_X1,
        DUP2,
        SWAP,
        ACONST_NULL,
        ICONST_0,
        LCONST_0,
        MONITORENTER,
        AALOAD,
        ARRAYLENGTH,
        ATHROW,
        RETURN
    );
    static final Random RANDOM = new Random(1);

    static <T> T pick(List<T> choices) {
        return choices.get(RANDOM.nextInt(choices.size()));
    }

    static Object[] types(int most, Label created) {
        List<Object> special = List.of(TOP, NULL, INTEGER, LONG, UNINITIALIZED_THIS, UNINITIALIZED_THIS, created);
        return Stream.generate(() -> RANDOM.nextBoolean() ? pick(special) : pick(CLASSES))
            .limit(RANDOM.nextInt(most + 1))
            .toArray();
    }

    static void instruction(MethodVisitor code, Label target) {
        switch (RANDOM.nextInt(14)) {
            case 0, 1, 2, 3 -> code.visitVarInsn(ALOAD, RANDOM.nextInt(3));
            case 4 -> code.visitVarInsn(ASTORE, RANDOM.nextInt(4));
            case 5, 6 -> code.visitInsn(pick(PLAIN));
            case 7 -> code.visitTypeInsn(pick(List.of(NEW, CHECKCAST)), pick(CLASSES));
            case 8, 9 -> code.visitMethodInsn(INVOKESPECIAL, pick(CLASSES), "<init>", "()V", false);
            case 10 -> code.visitMethodInsn(
                pick(List.of(INVOKEVIRTUAL, INVOKESPECIAL)),
                pick(CLASSES),
                "clone",
                "()Ljava/lang/Object;",
                RANDOM.nextInt(8) == 0
            );
            case 11 -> code.visitFieldInsn(GETFIELD, pick(CLASSES), "modCount", "I");
            case 12 -> {
                code.visitInsn(ICONST_0);
                code.visitFieldInsn(PUTFIELD, pick(CLASSES), pick(List.of("own", "modCount")), "I");
            }
            default -> code.visitJumpInsn(pick(List.of(GOTO, IFNULL)), target);
        }
    }

    static void end(MethodVisitor code) {
        if (RANDOM.nextBoolean()) {
            code.visitInsn(RETURN);
        } else {
            code.visitInsn(ACONST_NULL);
            code.visitInsn(ATHROW);
        }
    }

    static byte[] randomClass() {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC, "T", null, PARENT, null);
        writer.visitField(0, "own", "I", null, null);
        String descriptor = "(L" + pick(CLASSES.subList(0, 6)) + ";" + pick(CLASSES.subList(6, 8)) + ")V";
        MethodVisitor code = writer.visitMethod(0, pick(List.of("<init>", "m")), descriptor, null, null);
        Label created = new Label();
        Label target = new Label();
        if (RANDOM.nextInt(4) == 0) {
            code.visitTryCatchBlock(created, target, target, null);
        }
        code.visitLabel(created);
        code.visitTypeInsn(NEW, pick(CLASSES.subList(0, 5)));
        for (int count = RANDOM.nextInt(5); count > 0; count--) {
            instruction(code, target);
        }
        end(code);
        code.visitLabel(target);
        Object[] locals = types(2, created);
        Object[] stack = RANDOM.nextBoolean() ? new Object[] { OBJECT } : types(2, created);
        code.visitFrame(F_FULL, locals.length, locals, stack.length, stack);
        for (int count = RANDOM.nextInt(3); count > 0; count--) {
            instruction(code, target);
        }
        end(code);
        code.visitMaxs(4, 4);
        return writer.toByteArray();
    }

    static String verify(byte[] bytes) throws ClassNotFoundException {
        try {
            Class.forName(
                "T",
                true,
                new ClassLoader(null) {
                    @Override
                    protected Class<?> findClass(String name) {
                        return defineClass(name, bytes, 0, bytes.length);
                    }
                }
            );
            return "accepted";
        } catch (LinkageError e) {
            return e.getClass().getSimpleName() + ": " + e.getMessage().lines().findFirst().orElseThrow();
        }
    }

    public static void main(String[] args) throws ClassNotFoundException {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 5000;
        for (int i = 0; i < count; i++) {
            String outcome = verify(randomClass());
            if (args.length > 0) {
                System.out.println("method " + i + " " + outcome);
            } else {
                System.out.print(outcome.charAt(0) + (i % 100 == 99 ? "\n" : ""));
            }
        }
    }
}
