import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;

/** An agent that gives Shape the bytes in the file that the property `swap` names: as it loads, or after that. */
public class Swapper implements ClassFileTransformer {
    private final byte[] replacement;

    Swapper(byte[] replacement) {
        this.replacement = replacement;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        return "Shape".equals(name) ? replacement : null;
    }

    public static void premain(String options, Instrumentation instrumentation) throws Exception {
        byte[] replacement = Files.readAllBytes(Path.of(System.getProperty("swap")));
        if (Boolean.getBoolean("redefine")) {
            instrumentation.redefineClasses(new ClassDefinition(Class.forName("Shape"), replacement));
        } else {
            instrumentation.addTransformer(new Swapper(replacement));
        }
    }

    public static void agentmain(String options, Instrumentation instrumentation) throws Exception {
        premain(options, instrumentation);
    }
}
