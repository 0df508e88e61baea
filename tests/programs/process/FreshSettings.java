import java.io.File;
import java.nio.charset.Charset;
import java.nio.file.*;
import java.util.*;

/**
 * Child VMs started one after another must each see their own settings, whatever an earlier start left in a snapshot.
 */
public class FreshSettings {
    static final String CLASSES = System.getProperty("java.class.path");
    static final Set<String> identities = new HashSet<>();
    static int started;

    public static class Child {
        public static void main(String[] args) {
            boolean assertions = false;
            assert assertions = true;
            Path cwd = Path.of("").toAbsolutePath();
            System.out.println(ProcessHandle.current().pid() + " " + System.currentTimeMillis());
            System.out.println(
                new Random().nextLong() +
                " " +
                Math.random() +
                " " +
                java.util.concurrent.ThreadLocalRandom.current().nextLong() +
                " " +
                new SplittableRandom().nextLong() +
                " " +
                UUID.randomUUID()
            );
            System.out.println(
                List.of(args) +
                " property " +
                System.getProperty("colour") +
                " env " +
                System.getenv("FLAVOUR") +
                " cwd " +
                cwd.getFileName() +
                " " +
                new File("").getAbsoluteFile().getName() +
                " zone " +
                TimeZone.getDefault().getID() +
                " " +
                Locale.getDefault() +
                " " +
                Charset.defaultCharset() +
                " small heap " +
                (Runtime.getRuntime().maxMemory() <= 40 << 20) +
                " assertions " +
                assertions +
                " " +
                HashMap.class.desiredAssertionStatus() +
                " resource " +
                (ClassLoader.getSystemResource("marker") != null) +
                " cached box " +
                (Integer.valueOf(500) == Integer.valueOf(500))
            );
        }
    }

    static void child(String directory, Map<String, String> env, String... options) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        for (String flag : System.getenv().getOrDefault("JAVA_FLAGS", "").split(" ")) {
            if (!flag.isEmpty()) {
                command.add(flag);
            }
        }
        command.addAll(List.of("-Xmx256m", "-cp", CLASSES));
        command.addAll(List.of(options));
        command.addAll(List.of(Child.class.getName(), "run " + ++started, ""));
        ProcessBuilder builder = new ProcessBuilder(command)
            .directory(Files.createDirectories(Path.of(directory)).toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(env);
        long before = System.currentTimeMillis();
        Process process = builder.start();
        List<String> lines = process.inputReader().lines().toList();
        String[] own = lines.get(0).split(" ");
        boolean fresh = Long.parseLong(own[0]) == process.pid() && Long.parseLong(own[1]) >= before;
        for (String random : lines.get(1).split(" ")) {
            fresh &= identities.add(random);
        }
        System.out.println(lines.get(2) + " | own pid, clock and seeds " + fresh + ", status " + process.waitFor());
    }

    public static void main(String[] args) throws Exception {
        Files.createFile(Files.createDirectory(Path.of("extra")).resolve("marker"));
        child("a", Map.of());
        child("a", Map.of());
        child("a", Map.of(), "-Dcolour=red");
        child("a", Map.of("FLAVOUR", "sour"), "-Dcolour=blue green");
        child("b", Map.of("TZ", "Asia/Tokyo"));
        child("a", Map.of("LC_ALL", "C"));
        child(
            "a",
            Map.of(),
            "-Duser.language=tr",
            "-Duser.country=TR",
            "-Dfile.encoding=ISO-8859-1",
            "-Duser.timezone=Europe/Paris"
        );
        child("a", Map.of(), "-Xmx32m", "-ea");
        child("a", Map.of(), "-esa", "-Djava.lang.Integer.IntegerCache.high=1000");
        child("a", Map.of(), "-cp", CLASSES + ":../extra");
        child("a", Map.of("JAVA_TOOL_OPTIONS", "-Dcolour=ambient"));
        child("a", Map.of());
    }
}
