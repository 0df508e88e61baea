// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.*;
import java.util.function.*;
import jdk.internal.org.objectweb.asm.*;

/** Malformed class files must be rejected with the right error and never crash the VM. */
public class BadClassFiles {
    static final String OBJECT = "java/lang/Object";

    static byte[] build(int access, String parent, String[] interfaces, Consumer<ClassWriter> members) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, access, "T", null, parent, interfaces);
        members.accept(writer);
        return writer.toByteArray();
    }

    static byte[] build(Consumer<ClassWriter> members) {
        return build(ACC_PUBLIC, OBJECT, null, members);
    }

    static void body(ClassWriter writer, int access, String name, String descriptor, int locals) {
        MethodVisitor code = writer.visitMethod(access, name, descriptor, null, null);
        code.visitInsn(RETURN);
        code.visitMaxs(0, locals);
    }

    static String load(String name, byte[] bytes) {
        try {
            return new ClassLoader(null) {
                Class<?> define() {
                    return defineClass(name, bytes, 0, bytes.length);
                }
            }
                .define()
                .getName();
        } catch (LinkageError e) {
            return e.getClass().getSimpleName();
        }
    }

    static void show(String label, byte[] bytes) {
        System.out.println(label + ": " + load("T", bytes));
    }

    static byte[] edit(byte[] bytes, int at, int value) {
        byte[] copy = bytes.clone();
        copy[at] = (byte) value;
        return copy;
    }

    public static void main(String[] args) {
        byte[] good = build(w -> {
            w.visitField(ACC_STATIC, "f", "J", null, 5L);
            body(w, ACC_STATIC, "m", "()V", 0);
            w.visitSource("T.java", null);
        });
        show("good", good);
        System.out.println("wrong name: " + load("U", good));
        Map<String, Integer> truncated = new TreeMap<>();
        for (int length = 0; length < good.length; length++) {
            truncated.merge(load("T", Arrays.copyOf(good, length)), 1, Integer::sum);
        }
        System.out.println("truncated: " + truncated);
        show("trailing byte", Arrays.copyOf(good, good.length + 1));
        show("magic", edit(good, 0, 0));
        for (int major : new int[] { 44, 45, 61, 62 }) {
            show("major " + major, edit(good, 7, major));
        }
        show("minor", edit(good, 5, 1));
        show("empty pool", edit(good, 9, 0));
        show("huge pool", edit(good, 8, 255));
        show("pool tag", edit(good, 10, 2));
        show("zero in utf8", edit(good, 13, 0));
        show("bad utf8", edit(good, 13, 0xf8));
        show("pool index", edit(good, 15, 0x70));
        show("final abstract", build(ACC_FINAL | ACC_ABSTRACT, OBJECT, null, w -> {}));
        show("concrete interface", build(ACC_INTERFACE, OBJECT, null, w -> {}));
        for (String parent : new String[] {
            null,
            "T",
            "Missing",
            "[I",
            "java/lang/String",
            "java/lang/Runnable",
            "java/lang/AbstractStringBuilder"
        }) {
            show("extends " + parent, build(ACC_PUBLIC, parent, null, w -> {}));
        }
        for (String type : new String[] {
            OBJECT,
            "java/lang/constant/ConstantDesc",
            "java/lang/Runnable,java/lang/Runnable"
        }) {
            show("implements " + type, build(ACC_PUBLIC, OBJECT, type.split(","), w -> {}));
        }
        for (String type : new String[] {
            "V",
            "L;",
            "Lx",
            "[",
            "II",
            "La.b;",
            "[".repeat(256) + "I",
            "[".repeat(255) + "I"
        }) {
            show("field type of length " + type.length(), build(w -> w.visitField(0, "f", type, null, null)));
        }
        for (String name : new String[] { "", "a.b", "a/b", "<x>", "a b-\u00e9" }) {
            show("method name '" + name + "'", build(w -> body(w, ACC_STATIC, name, "()V", 0)));
        }
        show(
            "duplicate field",
            build(w -> {
                w.visitField(0, "f", "I", null, null);
                w.visitField(0, "f", "I", null, null);
            })
        );
        show(
            "duplicate method",
            build(w -> {
                body(w, 0, "m", "()V", 1);
                body(w, 0, "m", "()V", 1);
            })
        );
        show("constant type", build(w -> w.visitField(ACC_STATIC, "f", "I", null, "text")));
        show("final volatile", build(w -> w.visitField(ACC_FINAL | ACC_VOLATILE, "f", "I", null, null)));
        show("public private", build(w -> body(w, ACC_PUBLIC | ACC_PRIVATE, "m", "()V", 1)));
        show("no code", build(w -> w.visitMethod(0, "m", "()V", null, null)));
        show("native with code", build(w -> body(w, ACC_NATIVE, "m", "()V", 1)));
        show("static constructor", build(w -> body(w, ACC_STATIC, "<init>", "()V", 1)));
        show("256 argument slots", build(w -> body(w, ACC_STATIC, "m", "(" + "J".repeat(128) + ")V", 256)));
        show("overrides final", build(w -> body(w, ACC_PUBLIC, "notify", "()V", 1)));
    }
}
