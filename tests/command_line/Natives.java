import java.lang.module.ModuleFinder;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;

/** Lists the JDK's native methods that none of its libraries defines, given a file of those libraries' symbols. */
public class Natives {
    static String escape(String name) {
        return name.replace("_", "_1").replace("$", "_00024").replace('.', '_');
    }

    static void list(Class<?> type, Set<String> symbols) {
        String prefix = "Java_" + escape(type.getName()) + "_";
        if (symbols.contains(prefix + "registerNatives")) { // That library binds the rest by itself.
            return;
        }
        for (Method method : type.getDeclaredMethods()) {
            boolean isPolymorphic = method.isVarArgs() && type.getPackageName().equals("java.lang.invoke");
            if (
                Modifier.isNative(method.getModifiers()) &&
                !isPolymorphic &&
                !symbols.contains(prefix + escape(method.getName()))
            ) {
                System.out.println(type.getName().replace('.', '/') + "." + method.getName());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Set<String> symbols = new HashSet<>();
        for (String symbol : Files.readAllLines(Path.of(args[0]))) {
            symbols.add(symbol.replaceAll("(@|__(?![01])).*", ""));
        }
        for (String name : Arrays.asList(args).subList(1, args.length)) {
            Module module = ModuleLayer.boot().findModule(name).orElseThrow();
            for (String file : ModuleFinder.ofSystem().find(name).orElseThrow().open().list().toList()) {
                if (file.endsWith(".class") && !file.equals("module-info.class")) {
                    list(Class.forName(module, file.replaceAll("\\.class$", "").replace('/', '.')), symbols);
                }
            }
        }
    }
}
