// native: GeneratedClasses.c
// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -XX:-WarmCache
// run: -Drounds=8000 -Xcomp -XX:TieredStopAtLevel=1 -XX:+ExplicitGCInvokesConcurrent
// run: -Drounds=2000 -XX:+UseSerialGC -Xint -XX:ReservedCodeCacheSize=512k
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/**
 * Defines and drops classes in which everything is new each time: packages, modules, names, constants, and the
 * signatures of interpreted and native methods. Nothing of them may stay in the metaspace, the code cache or the C heap.
 */
public class GeneratedClasses implements Opcodes {
    static final int ARGUMENTS = 40;
    static final int STATIC = ACC_PUBLIC | ACC_STATIC;
    static final int ROUNDS_PER_COLLECTION = 500;
    /** So that all names have the same length. */
    static final int FIRST_ROUND = 100_000_000;
    /** Tables keep the size of their fullest moment, and metadata comes in chunks of 64 KiB. */
    static final long SLACK = 160 * 1024;

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    record Usage(long metadata, long code, long malloc) {}

    static native boolean bind(Class<?> holder, String name, String descriptor);

    static native long nativeBytes();

    static String randomDescriptor(Random random, String ownName) {
        String[] types = { "I", "J", "F", "D", "L" + ownName + ";" };
        StringBuilder descriptor = new StringBuilder("(");
        for (int i = 0; i < ARGUMENTS; i++) {
            descriptor.append(types[random.nextInt(types.length)]);
        }
        return descriptor + ")I";
    }

    static void addCall(ClassWriter writer, String owner, String name, String own, String callee, String descriptor) {
        MethodVisitor code = writer.visitMethod(STATIC, name, own, null, null);
        code.visitLdcInsn("constant of " + owner);
        code.visitInsn(POP);
        for (Type type : Type.getArgumentTypes(descriptor)) {
            code.visitInsn(
                switch (type.getSort()) {
                    case Type.INT -> ICONST_1;
                    case Type.LONG -> LCONST_1;
                    case Type.FLOAT -> FCONST_1;
                    case Type.DOUBLE -> DCONST_1;
                    default -> ACONST_NULL;
                }
            );
        }
        code.visitMethodInsn(INVOKESTATIC, owner, callee, descriptor, false);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
    }

    /** Its method runN calls a method of a random signature, which calls a native one. */
    static byte[] plugin(String name, int round, String nativeDescriptor, Random random) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
        writer.visitField(STATIC, "field" + round, "[L" + name + ";", null, null);
        writer.visitMethod(STATIC | ACC_NATIVE, "native" + round, nativeDescriptor, null, null);
        String descriptor = randomDescriptor(random, name);
        addCall(writer, name, "inner" + round, descriptor, "native" + round, nativeDescriptor);
        addCall(writer, name, "run" + round, "(L" + name + ";)I", "inner" + round, descriptor);
        return writer.toByteArray();
    }

    static byte[] emptyType(String name, int access) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC | access, name, null, "java/lang/Object", null);
        return writer.toByteArray();
    }

    static void runPlugin(Loader loader, int round, Random random) throws Throwable {
        String name = "package" + round + "/Plugin" + round;
        String nativeDescriptor = randomDescriptor(random, name);
        byte[] bytes = plugin(name, round, nativeDescriptor, random);
        Class<?> plugin = loader.define(bytes);
        new Loader().define(bytes);
        Array.newInstance(plugin, 1, 1);
        if (!bind(plugin, "native" + round, nativeDescriptor)) {
            throw new AssertionError("not bound");
        }
        // With this class as the caller, its loader and the new one must agree on the type in the descriptor.
        MethodType type = MethodType.methodType(int.class, plugin);
        Object answer = MethodHandles.lookup().findStatic(plugin, "run" + round, type).invoke((Object) null);
        if (!answer.equals(42) || plugin.getField("field" + round).get(null) != null) {
            throw new AssertionError("a wrong result in round " + round);
        }
    }

    static void runRound(int round, Random random) throws Throwable {
        Loader loader = new Loader();
        runPlugin(loader, round, random);
        MethodHandles.lookup().defineHiddenClass(emptyType("Hidden" + round, 0), true);
        if (round % 8 == 0) {
            Class<?> service = loader.define(emptyType("service" + round + "/Service", ACC_INTERFACE | ACC_ABSTRACT));
            Proxy.newProxyInstance(loader, new Class<?>[] { service }, (self, method, arguments) -> "").toString();
        }
        if (Class.forName(Object.class.getModule(), "missing" + round + ".Missing") != null) {
            throw new AssertionError("found");
        }
    }

    static long poolBytes(String name) {
        long bytes = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            bytes += pool.getName().startsWith(name) ? pool.getUsage().getUsed() : 0;
        }
        return bytes;
    }

    /** Collections at the same distances make the tables equally full each time. */
    static Usage runRounds(int first, int count, Random random) throws Throwable {
        for (int round = first; round < first + count; round++) {
            runRound(FIRST_ROUND + round, random);
            if ((round + 1) % ROUNDS_PER_COLLECTION == 0) {
                System.gc();
            }
        }
        System.gc();
        return new Usage(poolBytes("Metaspace"), poolBytes("Code"), nativeBytes());
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("GeneratedClasses");
        int rounds = Integer.getInteger("rounds");
        Random random = new Random(1);
        int start = 2 * ROUNDS_PER_COLLECTION;
        // Measuring loads classes of its own.
        runRounds(0, start, random);
        Usage before = runRounds(start, start, random);
        Usage after = runRounds(2 * start, rounds, random);
        System.out.println(before + " then " + after);
        long growth = Math.max(after.metadata - before.metadata, after.code - before.code);
        System.exit(Math.max(growth, after.malloc - before.malloc) <= SLACK ? 0 : 1);
    }
}
