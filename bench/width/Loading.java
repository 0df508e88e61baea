// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: -Xmx512m --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Defining, verifying and finding classes. A case's name ends with its number of classes, members or branches. */
public class Loading implements Opcodes {
    /** Defines these classes anew, and leaves the rest to its parent. */
    static final class Loader extends ClassLoader {
        final Map<String, byte[]> files;

        Loader(Map<String, byte[]> files) {
            this.files = files;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolves) throws ClassNotFoundException {
            byte[] file = files.get(name);
            if (file == null) {
                return super.loadClass(name, resolves);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : defineClass(name, file, 0, file.length);
        }
    }

    static Map<String, byte[]> compilerClasses() throws Exception {
        Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/jdk.compiler");
        Map<String, byte[]> files = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(root.resolve("com"))) {
            for (Path path : paths.filter(path -> path.toString().endsWith(".class")).toList()) {
                String name = root.relativize(path).toString();
                files.put(name.substring(0, name.lastIndexOf('.')).replace('/', '.'), Files.readAllBytes(path));
            }
        }
        return files;
    }

    /** Asking for its constructors links a class, and so verifies it. */
    static long link(Map<String, byte[]> files, List<String> names) throws Exception {
        Loader loader = new Loader(files);
        long count = 0;
        for (String name : names) {
            count += loader.loadClass(name).getDeclaredConstructors().length;
        }
        return count;
    }

    /** Each method has a field to read, and `run` calls them all. */
    static byte[] classWithMembers(int count) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, "Made", null, "java/lang/Object", null);
        MethodVisitor run = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()V", null, null);
        for (int i = 0; i < count; i++) {
            writer.visitField(ACC_STATIC, "field" + i, "I", null, null);
            MethodVisitor method = writer.visitMethod(ACC_STATIC, "method" + i, "()I", null, null);
            method.visitFieldInsn(GETSTATIC, "Made", "field" + i, "I");
            method.visitInsn(IRETURN);
            method.visitMaxs(0, 0);
            run.visitMethodInsn(INVOKESTATIC, "Made", "method" + i, "()I", false);
            run.visitInsn(POP);
        }
        run.visitInsn(RETURN);
        run.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    static byte[] classWithBranches(int count) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V17, ACC_PUBLIC, "Made", null, "java/lang/Object", null);
        MethodVisitor run = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()V", null, null);
        for (int i = 0; i < count; i++) {
            Label next = new Label();
            run.visitInsn(ICONST_1);
            run.visitJumpInsn(IFEQ, next);
            run.visitInsn(ICONST_0);
            run.visitVarInsn(ISTORE, i % 50);
            run.visitLabel(next);
        }
        run.visitInsn(RETURN);
        run.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    static long defineAndRun(byte[] file) throws Exception {
        Class<?> made = new Loader(Map.of("Made", file)).loadClass("Made");
        made.getMethod("run").invoke(null);
        return made.getDeclaredFields().length;
    }

    /** Subclasses of one class, which each override a method. */
    static Map<String, byte[]> siblings(int count) {
        Map<String, byte[]> files = new TreeMap<>();
        for (int i = 0; i < count; i++) {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            writer.visit(
                V17,
                ACC_PUBLIC,
                "Sibling" + i,
                null,
                "java/util/ArrayList",
                new String[] { "java/lang/Runnable" }
            );
            MethodVisitor size = writer.visitMethod(ACC_PUBLIC, "size", "()I", null, null);
            size.visitInsn(ICONST_0);
            size.visitInsn(IRETURN);
            size.visitMaxs(0, 0);
            files.put("Sibling" + i, writer.toByteArray());
        }
        return files;
    }

    static long isAbsent(String name) {
        try {
            return Class.forName(name) == null ? 1 : 0;
        } catch (ClassNotFoundException expected) {
            return 1;
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.5);
        Map<String, byte[]> files = compilerClasses();
        List<String> names = files
            .keySet()
            .stream()
            .filter(name -> name.matches(".*javac.(code|tree|util|comp|parser|jvm).*"))
            .toList();
        for (int count : new int[] { 10, 1000 }) {
            Harness.each("link-" + count, i -> link(files, names.subList(0, count)));
        }
        for (int count : new int[] { 10, 5000 }) {
            byte[] members = classWithMembers(count), branches = classWithBranches(count);
            Harness.each("members-" + count, i -> defineAndRun(members));
            Harness.each("branches-" + count, i -> defineAndRun(branches));
        }
        for (int count : new int[] { 100, 30_000 }) {
            Map<String, byte[]> siblings = siblings(count);
            List<String> all = List.copyOf(siblings.keySet());
            Harness.each("siblings-" + count, i -> link(siblings, all));
        }
        byte[] small = classWithMembers(2);
        Harness.each("hidden", i -> MethodHandles.lookup().defineHiddenClass(small, true).lookupModes());
        for (Class<?> type : List.of(Comparable.class, java.sql.ResultSet.class)) {
            Class<?>[] interfaces = { type };
            Harness.each("proxy-class-" + type.getMethods().length, i ->
                Proxy.newProxyInstance(new Loader(Map.of()), interfaces, (proxy, method, arguments) -> 1).hashCode()
            );
        }
        Harness.each("for-name", i -> Class.forName(i % 2 == 0 ? "java.util.ArrayList" : "Loading").getModifiers());
        Harness.each("not-found", i -> isAbsent("no.such.Name"));
    }
}
