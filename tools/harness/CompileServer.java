import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.spi.ToolProvider;

/**
 * Runs javac many times in one VM. Each line of input holds the arguments of one compilation, and is answered by a
 * line that is empty on success and has javac's messages otherwise. NULs separate the arguments, and the messages.
 */
public class CompileServer {
    private static final ToolProvider JAVAC = ToolProvider.findFirst("javac").orElseThrow();

    public static void main(String[] args) {
        PrintWriter answers = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
            .lines()
            .forEach(line -> answers.println(compile(line.split("\0", -1))));
    }

    private static String compile(String[] arguments) {
        StringWriter messages = new StringWriter();
        PrintWriter writer = new PrintWriter(messages);
        int status = JAVAC.run(writer, writer, arguments);
        return status == 0 ? "" : (messages + "javac exited with " + status + "\n").replaceAll("\\R", "\0");
    }
}
