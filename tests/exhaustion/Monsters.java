import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import jdk.internal.org.objectweb.asm.AnnotationVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Small class files whose sizes multiply. Each works or is refused, in little time and memory. */
public class Monsters extends ClassLoader {
    static final String OBJECT = "java/lang/Object";
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
    static final int MOST_LOCALS = 60_000;
    static final long MOST_KIB = 700 << 10;

    static ClassWriter start(int version, int access, String name, String parent, String... interfaces) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(version, access, name, null, parent, interfaces);
        return writer;
    }

    Class<?> define(byte[] bytes) {
        return defineClass(null, bytes, 0, bytes.length);
    }

    Class<?> define(ClassWriter writer) {
        return define(writer.toByteArray());
    }

    Class<?> link(ClassWriter writer) throws ClassNotFoundException {
        return Class.forName(define(writer).getName(), true, this);
    }

    static byte[] withMethod(int version, int stack, int locals, Consumer<MethodVisitor> body) {
        ClassWriter writer = start(version, ACC_PUBLIC, "M", OBJECT);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()V", null, null);
        body.accept(code);
        code.visitInsn(RETURN);
        code.visitMaxs(stack, locals);
        return writer.toByteArray();
    }

    Object run(byte[] bytes) throws ReflectiveOperationException {
        define(bytes).getMethod("run").invoke(null);
        return "ran";
    }

    Class<?> chain(int depth, int access) {
        Class<?> last = define(start(V17, access, "Level0", OBJECT));
        for (int i = 1; i < depth; i++) {
            String name = "Level" + i;
            last = define(
                access == INTERFACE
                    ? start(V17, access, name, OBJECT, last.getName())
                    : start(V17, access, name, last.getName())
            );
        }
        return last;
    }

    /** All declare the same method, and one of their own. */
    Object interfaces(int count) throws ClassNotFoundException {
        String[] names = IntStream.range(0, count).mapToObj(i -> "I" + i).toArray(String[]::new);
        for (String name : names) {
            ClassWriter writer = start(V17, INTERFACE, name, OBJECT);
            writer.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "shared", "()V", null, null);
            writer.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, name, "()V", null, null);
            define(writer);
        }
        return link(start(V17, ACC_PUBLIC, "All", OBJECT, names));
    }

    static ClassWriter overloads(int access) {
        ClassWriter writer = start(V17, access, "Overloads", OBJECT);
        IntStream.range(0, 65_000).forEach(i ->
            writer.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "m", "(LT" + i + ";)V", null, null)
        );
        return writer;
    }

    /** Each is small until it is linked. */
    Object implementations() throws ClassNotFoundException {
        define(overloads(INTERFACE));
        IntStream.range(0, 5000).forEach(i -> define(start(V17, ACC_PUBLIC, "C" + i, OBJECT, "Overloads")));
        for (int i = 0; i < 5000; i++) {
            Class.forName("C" + i, true, this);
        }
        return "linked";
    }

    Object fields() {
        String parent = OBJECT;
        for (int level = 0; level < 3; level++) {
            ClassWriter writer = start(V17, ACC_PUBLIC, "Fields" + level, parent);
            IntStream.range(0, 60_000).forEach(i -> writer.visitField(0, "f" + i, "J", null, null));
            parent = define(writer).getName();
        }
        return parent;
    }

    /** What is refused must leave nothing behind. */
    Object refusals() {
        ClassWriter writer = start(V17, ACC_PUBLIC, "Refused", OBJECT, "java/lang/constant/ConstantDesc");
        writer.newUTF8("x".repeat(60_000));
        byte[] bytes = writer.toByteArray();
        for (int i = 0; i < 5000; i++) {
            try {
                return define(bytes);
            } catch (IncompatibleClassChangeError expected) {
                continue;
            }
        }
        return define(bytes);
    }

    Object annotations() throws ClassNotFoundException {
        ClassWriter writer = start(V17, ACC_PUBLIC, "Annotated", OBJECT);
        AnnotationVisitor outer = writer.visitAnnotation("Ljava/lang/Deprecated;", true);
        AnnotationVisitor inner = outer.visitArray("since");
        outer.visitEnd();
        for (int i = 0; i < 200_000; i++) {
            outer = inner;
            inner = outer.visitArray(null);
            outer.visitEnd();
        }
        return link(writer);
    }

    static void manyLocals(MethodVisitor code) {
        code.visitFrame(F_FULL, MOST_LOCALS, Collections.nCopies(MOST_LOCALS, TOP).toArray(), 0, null);
        code.visitInsn(NOP);
    }

    static void frames(MethodVisitor code) {
        manyLocals(code);
        for (int i = 0; i < 30_000; i++) {
            code.visitFrame(F_APPEND, 1, new Object[] { TOP }, 0, null);
            code.visitInsn(NOP);
            code.visitFrame(F_CHOP, 1, null, 0, null);
            code.visitInsn(NOP);
        }
    }

    /** All cover the body. */
    static Consumer<MethodVisitor> handlers(int count, Consumer<MethodVisitor> body) {
        return code -> {
            Label start = new Label();
            Label handler = new Label();
            IntStream.range(0, count).forEach(i -> code.visitTryCatchBlock(start, handler, handler, "java/lang/Error"));
            code.visitLabel(start);
            body.accept(code);
            code.visitInsn(RETURN);
            code.visitLabel(handler);
            code.visitFrame(F_SAME1, 0, null, 1, new Object[] { OBJECT });
        };
    }

    static Consumer<MethodVisitor> stores(int opcode) {
        return code ->
            IntStream.range(0, 15_000).forEach(i -> {
                code.visitInsn(i % 2 == 0 ? ICONST_0 : opcode);
                code.visitVarInsn(i % 2 == 0 || opcode == ICONST_0 ? ISTORE : FSTORE, 0);
            });
    }

    /** With a collection in the last. */
    static Consumer<MethodVisitor> subroutines(int count) {
        return code -> {
            for (int i = 0; i < count; i++) {
                Label subroutine = new Label();
                Label after = new Label();
                code.visitJumpInsn(JSR, subroutine);
                code.visitJumpInsn(GOTO, after);
                code.visitLabel(subroutine);
                code.visitVarInsn(ASTORE, 0);
                if (i == count - 1) {
                    code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
                }
                code.visitVarInsn(RET, 0);
                code.visitLabel(after);
            }
        };
    }

    /** Control runs from the last block to the first, which throws null. The message needs a pass for each block. */
    static void distantNull(MethodVisitor code) {
        Label[] blocks = IntStream.range(0, 4000).mapToObj(i -> new Label()).toArray(Label[]::new);
        code.visitJumpInsn(GOTO, blocks[blocks.length - 1]);
        for (int i = 0; i < blocks.length; i++) {
            code.visitLabel(blocks[i]);
            code.visitFrame(F_SAME, 0, null, 0, null);
            IntStream.of(LCONST_0, DUP2, DUP2_X2, LADD, POP2).forEach(code::visitInsn);
            code.visitInsn(i == 0 ? ACONST_NULL : POP2);
            if (i == 0) {
                code.visitInsn(ATHROW);
            } else {
                code.visitJumpInsn(GOTO, blocks[i - 1]);
            }
        }
        code.visitFrame(F_SAME, 0, null, 0, null);
    }

    static void longArrayNames(MethodVisitor code) {
        String name = "x".repeat(65_000);
        code.visitInsn(RETURN);
        code.visitFrame(F_SAME1, 0, null, 1, new Object[] { INTEGER });
        for (int i = 0; i < 16_000; i++) {
            code.visitTypeInsn(ANEWARRAY, name);
            code.visitInsn(ARRAYLENGTH);
        }
    }

    /** The constant is its own argument. */
    static byte[] circularConstant() {
        Handle bootstrap = new Handle(H_INVOKESTATIC, "java/lang/System", "gc", "()V", false);
        byte[] bytes = withMethod(V17, 1, 0, code -> code.visitLdcInsn(new ConstantDynamic("c", "I", bootstrap, 0)));
        int load = new String(bytes, StandardCharsets.ISO_8859_1).lastIndexOf(RETURN) - 1;
        bytes[bytes.length - 1] = bytes[load];
        return bytes;
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (InvocationTargetException e) {
            outcome = e.getCause();
        } catch (Exception | Error e) {
            outcome = e;
        }
        System.out.println(label + ": " + outcome);
        System.gc();
    }

    static void hierarchies() {
        show("deepest", () -> new Monsters().chain(2000, ACC_PUBLIC));
        show("too deep", () -> new Monsters().chain(2001, INTERFACE));
        show("most interfaces", () -> new Monsters().interfaces(2000));
        show("too many interfaces", () -> new Monsters().interfaces(2001));
        show("overloads", () -> new Monsters().link(overloads(ACC_ABSTRACT)));
        show("implementations", () -> new Monsters().implementations());
        show("arrays", () -> Array.newInstance(new Monsters().chain(1000, INTERFACE), new int[255]));
        show("dimensions", () -> Class.forName("[".repeat(255) + "I").arrayType());
        show("fields", () -> new Monsters().fields());
        show("refusals", () -> new Monsters().refusals());
        show("annotations", () -> new Monsters().annotations());
        show("constant", () -> new Monsters().run(circularConstant()));
    }

    static void method(String label, int version, int locals, Consumer<MethodVisitor> body) {
        show(label, () -> new Monsters().run(withMethod(version, 6, locals, body)));
    }

    static void methods() {
        method("frames", V17, MOST_LOCALS + 1, Monsters::frames);
        method("handlers to verify", V17, 1, handlers(60_000, stores(FCONST_0)));
        method("handlers to trace", V17, 1, handlers(60_000, stores(ICONST_0)));
        method("handlers and locals", V17, MOST_LOCALS, handlers(1000, stores(ICONST_0)));
        method("subroutines", V1_4, 200, subroutines(300));
        method("too many subroutines", V1_4, MOST_LOCALS, subroutines(1000));
        method("array names", V17, 0, Monsters::longArrayNames);
        method("null", V17, 0, Monsters::distantNull);
    }

    public static void main(String[] args) throws Exception {
        hierarchies();
        methods();
        String peak = Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");
        System.out.println(Long.parseLong(peak) < MOST_KIB ? "small" : peak + " KiB");
    }
}
