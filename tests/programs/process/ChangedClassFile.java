import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.nio.file.attribute.FileTime;
import java.util.*;

/**
 * A hot, inlined method is edited between runs with its file's size and time unchanged: no cache may serve the old
 * code.
 */
public class ChangedClassFile {
    static final String WORKER = "ChangedClassFile$Worker", STEP = "ChangedClassFile$Step";

    public static class Step {
        static int apply(int x) {
            return x * 0x41414141 + 0x1234;
        }

        static String name() {
            return "first";
        }
    }

    public static class Worker {
        static int run() {
            int x = 0;
            for (int i = 0; i < 2000; i++) {
                x = Step.apply(x ^ i);
            }
            return x;
        }

        public static void main(String[] args) {
            long sum = 0;
            for (int i = 0; i < 1500; i++) {
                sum += run();
            }
            System.out.println(Step.name() + " " + sum);
        }
    }

    static String read(String name) throws Exception {
        return new String(
            ChangedClassFile.class.getResourceAsStream(name + ".class").readAllBytes(),
            StandardCharsets.ISO_8859_1
        );
    }

    static void write(String directory, String name, String content) throws Exception {
        Path file = Files.createDirectories(Path.of(directory)).resolve(name + ".class");
        Files.writeString(file, content, StandardCharsets.ISO_8859_1);
        Files.setLastModifiedTime(file, FileTime.fromMillis(1_600_000_000_000L));
    }

    static void run(String label) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        for (String flag : System.getenv().getOrDefault("JAVA_FLAGS", "").split(" ")) {
            if (!flag.isEmpty()) {
                command.add(flag);
            }
        }
        command.addAll(List.of("-cp", "front:classes", WORKER));
        Process process = new ProcessBuilder(command).start();
        System.out.println(label + ": " + process.inputReader().lines().toList() + ", status " + process.waitFor());
    }

    public static void main(String[] args) throws Exception {
        String step = read(STEP);
        write("classes", WORKER, read(WORKER));
        write("classes", STEP, step);
        for (int i = 0; i < 3; i++) {
            run("original");
        }
        write("classes", STEP, step.replace("AAAA", "AAAC"));
        run("constant changed");
        write("classes", STEP, step.replace("\u0011\u0012\u0034\u0060", "\u0011\u0012\u0034\u0064"));
        run("iadd changed to isub");
        write("classes", STEP, step.replace("first", "other"));
        run("string changed");
        write("classes", STEP, step);
        run("restored");
        write("front", STEP, step.replace("first", "front").replace("AAAA", "CAAA"));
        run("shadowed from earlier in the class path");
        for (String directory : List.of("front", "classes")) {
            Files.delete(Path.of(directory, STEP + ".class"));
        }
        run("deleted");
    }
}
