import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.instrument.*;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.function.Supplier;
import java.util.jar.*;

/** A Java agent changes classes as they load and while their code is hot, whether it came early or late. */
public class Instrumenting {
    static final String SUBJECT = "Instrumenting$Subject";
    static Instrumentation instrumentation;

    static class Subject {
        static int calls;
        private final int base;

        Subject(int base) {
            this.base = base;
        }

        String colour() {
            calls++;
            return "tone:red";
        }

        synchronized int sum(int value) {
            Supplier<Integer> deferred = () -> base + value;
            return deferred.get() + 0x41414141;
        }

        StackTraceElement place() {
            return new Throwable().getStackTrace()[0];
        }
    }

    record Replacer(String target, String from, String to) implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
            return target.equals(name) ? replace(bytes, from, to) : null;
        }
    }

    static byte[] replace(byte[] bytes, String from, String to) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    public static void premain(String options, Instrumentation given) {
        System.out.println("premain " + options);
        instrumentation = given;
        given.addTransformer(new Replacer(SUBJECT, "tone:red", "tone:tan"));
    }

    public static void agentmain(String options, Instrumentation given) {
        System.out.println("agentmain " + options);
        instrumentation = given;
    }

    static void show(String label, Subject subject) {
        Set<String> colours = new TreeSet<>();
        int total = 0;
        for (int i = 0; i < 100_000; i++) {
            colours.add(subject.colour());
            total += subject.sum(i);
        }
        System.out.println(
            label +
            ": " +
            colours +
            " " +
            total +
            " " +
            Subject.calls +
            " " +
            subject.place() +
            " " +
            new Subject(1).sum(2)
        );
    }

    static void redefine(String from, String to) throws Exception {
        try (var in = Instrumenting.class.getResourceAsStream(SUBJECT + ".class")) {
            instrumentation.redefineClasses(new ClassDefinition(Subject.class, replace(in.readAllBytes(), from, to)));
        } catch (UnsupportedOperationException | LinkageError refusal) {
            System.out.println(refusal);
        }
    }

    static void retransformLibraryClass() throws Exception {
        Replacer replacer = new Replacer("java/util/Optional", "Optional.empty", "Optional.EMPTY");
        System.out.println(Optional.empty());
        instrumentation.addTransformer(replacer, true);
        instrumentation.retransformClasses(Optional.class);
        System.out.println(Optional.empty());
        instrumentation.removeTransformer(replacer);
        try {
            instrumentation.redefineClasses(new ClassDefinition(Optional.class, new byte[8]));
        } catch (ClassFormatError refusal) {
            System.out.println("a refused version leaves the original to start from");
        }
        instrumentation.retransformClasses(Optional.class);
        System.out.println(Optional.empty());
    }

    static boolean dumpRepeatsNoId() throws Exception {
        final int headerSize = 31, text = 1, loadClass = 2;
        Path file = Path.of("redefined \ud83d\ude00.hprof");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(file.toString(), true);
        ByteBuffer dump = ByteBuffer.wrap(Files.readAllBytes(file));
        Files.delete(file);
        ByteBuffer name = ByteBuffer.wrap(SUBJECT.getBytes(StandardCharsets.UTF_8));
        long nameId = 0;
        List<Long> ids = new ArrayList<>();
        // A record is a kind, a time, a length and a body.
        for (int at = headerSize; at < dump.limit(); at += 9 + dump.getInt(at + 5)) {
            ByteBuffer body = dump.slice(at + 9, dump.getInt(at + 5));
            if (dump.get(at) == text && body.slice(8, body.limit() - 8).equals(name)) {
                nameId = body.getLong(0);
            } else if (dump.get(at) == loadClass && body.getLong(16) == nameId) {
                ids.add(body.getLong(4));
            }
        }
        return !ids.isEmpty() && Set.copyOf(ids).size() == ids.size();
    }

    static void work() throws Exception {
        Subject subject = new Subject(7);
        show("loaded", subject);
        Replacer replacer = new Replacer(SUBJECT, "tone:", "tint:");
        instrumentation.addTransformer(replacer, true);
        instrumentation.retransformClasses(Subject.class);
        var constant = new java.lang.ref.WeakReference<>(subject.colour());
        System.gc();
        System.out.println("the new version keeps its constants: " + !constant.refersTo(null));
        show("retransformed", subject);
        instrumentation.removeTransformer(replacer);
        redefine("AAAA", "BBBB");
        show("redefined", subject);
        redefine("$Subject", "$Subjekt");
        redefine("calls", "walls");
        redefine("NestHost", "NoneSuch");
        System.gc();
        show("refused", subject);
        retransformLibraryClass();
        System.out.println(
            Arrays.stream(instrumentation.getAllLoadedClasses()).filter(c -> c == Subject.class).count()
        );
        System.out.println("a heap dump repeats no id of the class: " + dumpRepeatsNoId());
        System.out.println(instrumentation.isModifiableClass(int[].class));
        System.out.println(instrumentation.getObjectSize(new long[100]) >= 800);
    }

    static void writeAgent() throws Exception {
        Manifest manifest = new Manifest();
        Map.of(
            "Manifest-Version",
            "1.0",
            "Premain-Class",
            "Instrumenting",
            "Agent-Class",
            "Instrumenting",
            "Can-Redefine-Classes",
            "true",
            "Can-Retransform-Classes",
            "true"
        ).forEach(manifest.getMainAttributes()::putValue);
        new JarOutputStream(Files.newOutputStream(Path.of("an agent \ud83d\ude00.jar")), manifest).close();
    }

    static void run(String flag, String mode) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", flag));
        command.addAll(List.of(System.getenv().getOrDefault("JAVA_FLAGS", "").split(" ")));
        command.removeIf(String::isEmpty);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "Instrumenting", mode));
        System.out.println("status " + new ProcessBuilder(command).inheritIO().start().waitFor());
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            writeAgent();
            run("-javaagent:an agent \ud83d\ude00.jar=a=b", "early");
            run("-Djdk.attach.allowAttachSelf=true", "late");
            return;
        }
        if (args[0].equals("late")) {
            var machine = com.sun.tools.attach.VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
            machine.loadAgent("an agent \ud83d\ude00.jar", "c");
            machine.detach();
        }
        work();
    }
}
