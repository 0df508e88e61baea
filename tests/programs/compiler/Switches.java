// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Switches that become trees, tables or both, by their size and by how evenly their keys come. */
public class Switches {
    static IntUnaryOperator generate(int[] keys) throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        String[] interfaces = { "java/util/function/IntUnaryOperator" };
        writer.visit(V17, ACC_PUBLIC, "Choice", null, "java/lang/Object", interfaces);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
        Label[] labels = IntStream.of(keys).mapToObj(key -> new Label()).toArray(Label[]::new);
        Label other = new Label();
        code.visitVarInsn(ILOAD, 1);
        code.visitLookupSwitchInsn(other, keys, labels);
        for (int i = 0; i <= keys.length; i++) {
            code.visitLabel(i < keys.length ? labels[i] : other);
            code.visitLdcInsn(i * i);
            code.visitInsn(IRETURN);
        }
        code.visitMaxs(0, 0);
        Class<?> made = MethodHandles.lookup().defineHiddenClass(writer.toByteArray(), true).lookupClass();
        return (IntUnaryOperator) made.getConstructor().newInstance();
    }

    static long run(int[] keys, int favourites) throws ReflectiveOperationException {
        IntUnaryOperator choice = generate(keys);
        long hash = 0;
        for (int i = 0; i < 20_000; i++) {
            int key = keys[(i / 2) % (i % 2 == 0 ? keys.length : Math.min(favourites, keys.length))];
            hash = hash * 31 + choice.applyAsInt(i % 101 == 0 ? key - 1 : key);
        }
        for (long key = keys[0] - 3L; key <= keys[keys.length - 1] + 3L; key++) {
            hash = hash * 31 + choice.applyAsInt((int) key) + choice.applyAsInt((int) key + Integer.MIN_VALUE);
        }
        return hash;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int count : new int[] { 7, 40, 200 }) {
            for (int stride : new int[] { 1, 3 }) {
                for (int first : new int[] { -20, Integer.MIN_VALUE, Integer.MAX_VALUE - (count - 1) * stride }) {
                    int[] keys = IntStream.range(0, count).map(i -> first + i * stride).toArray();
                    System.out.println(run(keys, count) + " " + run(keys, 2));
                }
            }
        }
    }
}
