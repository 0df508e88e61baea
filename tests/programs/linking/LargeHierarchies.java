// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Deep chains, lattices of interfaces and very wide classes load in reasonable time, and their types and fields work. */
public class LargeHierarchies extends ClassLoader {
    static final String OBJECT = "java/lang/Object";

    ClassWriter start(int access, String name, String parent, String... interfaces) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC | access, name, null, parent, interfaces);
        if ((access & ACC_INTERFACE) == 0) {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
            code.visitInsn(RETURN);
            code.visitMaxs(0, 0);
        }
        return writer;
    }

    static void addMethod(ClassWriter writer, String name, int result) {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, name, "()I", null, null);
        code.visitIntInsn(SIPUSH, result);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
    }

    Class<?> define(ClassWriter writer) {
        byte[] bytes = writer.toByteArray();
        return defineClass(null, bytes, 0, bytes.length);
    }

    /** Counts the pairs of which the first is a supertype of the second, as classes and as arrays. */
    static String countSubtypes(Class<?>[] types) {
        int plain = 0;
        int arrays = 0;
        for (Class<?> upper : types) {
            for (Class<?> lower : types) {
                plain += upper.isAssignableFrom(lower) ? 1 : 0;
                arrays += upper.arrayType().arrayType().isInstance(Array.newInstance(lower, 0, 0)) ? 1 : 0;
            }
        }
        return plain + " " + arrays;
    }

    void chain(int depth) throws Exception {
        Class<?>[] chain = new Class<?>[depth];
        for (int i = 0; i < depth; i++) {
            ClassWriter writer = start(0, "Level" + i, i == 0 ? OBJECT : "Level" + (i - 1));
            addMethod(writer, "level", i);
            chain[i] = define(writer);
        }
        Object deepest = chain[depth - 1].getConstructor().newInstance();
        System.out.println("chain " + countSubtypes(chain) + " " + chain[0].getMethod("level").invoke(deepest));
    }

    /** Each pair extends both of the pair above, so the paths from the bottom to the top double with each. */
    void lattice(int height) throws Exception {
        Class<?>[] types = new Class<?>[2 * height + 1];
        String[] above = {};
        for (int i = 0; i < height; i++) {
            String[] pair = { "Left" + i, "Right" + i };
            for (int side = 0; side < 2; side++) {
                ClassWriter writer = start(ACC_INTERFACE | ACC_ABSTRACT, pair[side], OBJECT, above);
                if (side == 0) {
                    addMethod(writer, "level", i);
                }
                types[2 * i + side] = define(writer);
            }
            above = pair;
        }
        types[2 * height] = define(start(0, "Bottom", OBJECT, above));
        Object bottom = types[2 * height].getConstructor().newInstance();
        System.out.println("lattice " + countSubtypes(types) + " " + types[0].getMethod("level").invoke(bottom));
    }

    void wide(int count) throws Exception {
        String[] descriptors = { "B", "J", "Ljava/lang/Object;", "S", "I" };
        ClassWriter writer = start(0, "Wide", OBJECT);
        for (int i = 0; i < count; i++) {
            writer.visitField(ACC_PUBLIC | (i % 2 == 0 ? 0 : ACC_STATIC), "f" + i, descriptors[i % 5], null, null);
            addMethod(writer, "m" + i, i);
        }
        Class<?> type = define(writer);
        Object instance = type.getConstructor().newInstance();
        Field[] fields = type.getFields();
        for (Field field : fields) {
            field.set(
                instance,
                field.getType() == Object.class ? new int[] { 7 } : (Object) (byte) field.getName().hashCode()
            );
        }
        System.gc();
        long sum = 0;
        for (Field field : fields) {
            sum += field.get(instance) instanceof int[] array ? array[0] : field.getLong(instance);
        }
        System.out.println("wide " + sum + " " + type.getMethod("m" + (count - 1)).invoke(instance));
    }

    public static void main(String[] args) throws Exception {
        LargeHierarchies loader = new LargeHierarchies();
        loader.chain(120);
        loader.lattice(12);
        loader.wide(8000);
    }
}
