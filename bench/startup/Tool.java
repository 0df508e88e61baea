import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A small command-line tool: writes a text file and summarises it. Timed as a whole process. */
public class Tool {
    public static void main(String[] args) throws IOException {
        Path file = Files.writeString(
            Path.of("notes.txt"),
            """
            The owner of a lock is usually about to leave it, so a waiter spins before it sleeps.
            A store of a reference marks a card, and the collector reads the marked cards later.
            """.repeat(20)
        );
        List<String> lines = Files.readAllLines(file);
        Pattern word = Pattern.compile("\\b[A-Za-z]{3,}\\b");
        Map<String, Integer> counts = new TreeMap<>();
        for (String line : lines) {
            for (Matcher m = word.matcher(line); m.find();) {
                counts.merge(m.group().toLowerCase(Locale.ROOT), 1, Integer::sum);
            }
        }
        DateTimeFormatter format = DateTimeFormatter.ofPattern("EEE d MMM yyyy HH:mm xxx", Locale.US);
        System.out.println(
            "Report of " + format.format(Instant.ofEpochSecond(1_700_000_000).atZone(ZoneId.of("Europe/Lisbon")))
        );
        System.out.println(
            file.getFileName() +
            ": " +
            Files.size(file) +
            " bytes, " +
            lines.size() +
            " lines, " +
            counts.size() +
            " distinct words"
        );
        counts
            .entrySet()
            .stream()
            .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
            .limit(5)
            .forEach(e -> System.out.println("  " + e.getKey() + " " + e.getValue()));
    }
}
