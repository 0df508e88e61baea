import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.spi.ToolProvider;

/**
 * Runs javac many times in one VM. Each line of the file named on the command line is a log file and the arguments of
 * one compilation, separated by NULs. The log receives javac's messages if it fails, and is empty if not.
 */
public class BatchCompiler {
    private static final ToolProvider JAVAC = ToolProvider.findFirst("javac").orElseThrow();

    public static void main(String[] args) throws IOException {
        Files.readAllLines(Path.of(args[0])).parallelStream().forEach(line -> compile(line.split("\0", -1)));
    }

    private static void compile(String[] words) {
        StringWriter messages = new StringWriter();
        PrintWriter writer = new PrintWriter(messages);
        int status = JAVAC.run(writer, writer, Arrays.copyOfRange(words, 1, words.length));
        try {
            Files.writeString(Path.of(words[0]), status == 0 ? "" : messages + "exit status " + status + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
