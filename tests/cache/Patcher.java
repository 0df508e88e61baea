import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.text.SimpleDateFormat;
import java.util.Formatter;
import java.util.Locale;
import java.util.Map;
import javax.tools.ToolProvider;

/**
 * An agent and its program. It changes classes that the boot image holds: one that other classes there refer to, the
 * superclass of another, and one of the application loader.
 */
public class Patcher implements ClassFileTransformer {
    static final Map<String, String> WORDS = Map.of(
        "java/util/Formatter$FormatSpecifier",
        "Infinity",
        "java/text/Format",
        "Format.java",
        "com/sun/tools/javac/api/JavacTool",
        "JavacTool.java"
    );

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (name == null || !WORDS.containsKey(name)) {
            return null;
        }
        System.out.println("changing ".concat(name));
        String word = WORDS.get(name);
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        return text.replace(word, "_".repeat(word.length())).getBytes(StandardCharsets.ISO_8859_1);
    }

    public static void premain(String options, Instrumentation instrumentation) {
        instrumentation.addTransformer(new Patcher());
    }

    public static void agentmain(String options, Instrumentation instrumentation) {
        premain(options, instrumentation);
    }

    public static void main(String[] args) {
        System.out.println(new Formatter(Locale.ROOT).format("%f", Double.POSITIVE_INFINITY));
        try {
            new SimpleDateFormat("y", Locale.ROOT).format("no date");
        } catch (IllegalArgumentException refused) {
            System.out.println(refused.getStackTrace()[1].getFileName());
        }
        System.out.println(ToolProvider.getSystemJavaCompiler().name());
    }
}
