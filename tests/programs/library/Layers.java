import java.lang.module.*;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.spi.ToolProvider;

/** Modules defined while the program runs, and the packages that the boot loader reports. */
public class Layers {
    static void write(String path, String text) throws Exception {
        Files.createDirectories(Path.of(path).getParent());
        Files.writeString(Path.of(path), text);
    }

    static void compile(String... arguments) {
        if (ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.out, arguments) != 0) {
            throw new AssertionError("the modules do not compile");
        }
    }

    static void show(String label, Callable<?> action) {
        try {
            System.out.println(label + ": " + action.call());
        } catch (Exception | LinkageError failure) {
            Throwable cause = failure instanceof InvocationTargetException ? failure.getCause() : failure;
            System.out.println(label + ": " + cause.toString().replaceAll("@(0x)?\\p{XDigit}+", "@"));
        }
    }

    static Configuration resolve() {
        return ModuleLayer.boot()
            .configuration()
            .resolveAndBind(ModuleFinder.of(Path.of("out")), ModuleFinder.of(), Set.of("user"));
    }

    static ModuleLayer.Controller define() {
        return ModuleLayer.defineModulesWithOneLoader(
            resolve(),
            List.of(ModuleLayer.boot()),
            ClassLoader.getSystemClassLoader()
        );
    }

    static Object call(ModuleLayer layer, String method) throws Exception {
        return layer.findLoader("user").loadClass("user.Main").getMethod(method).invoke(null);
    }

    static void layers() throws Exception {
        write(
            "src/store/module-info.java",
            "module store { exports store.api; provides Runnable with store.inner.Secret; }"
        );
        write(
            "src/store/store/api/Shelf.java",
            "package store.api; public class Shelf { public static Object where() { return new Error().getStackTrace()[0]; } }"
        );
        write(
            "src/store/store/inner/Secret.java",
            "package store.inner; public class Secret implements Runnable { public void run() {} }"
        );
        write("src/user/module-info.java", "module user { requires store; exports user; uses Runnable; }");
        write(
            "src/user/user/Main.java",
            """
            package user;
            public class Main {
                public static Object exported() { return store.api.Shelf.where(); }
                public static Object concealed() { return new store.inner.Secret().getClass(); }
                public static Object unread() { return java.sql.Types.class; }
                public static Object service() { return java.util.ServiceLoader.load(Main.class.getModule().getLayer(), Runnable.class).findFirst().get().getClass(); }
            }"""
        );
        compile(
            "-d",
            "out",
            "--module-source-path",
            "src",
            "--module-version",
            "1.2",
            "-m",
            "store,user",
            "--add-exports",
            "store/store.inner=user",
            "--add-modules",
            "java.sql",
            "--add-reads",
            "user=java.sql"
        );
        ModuleLayer strict = define().layer();
        ModuleLayer.Controller relaxed = define();
        Module user = relaxed.layer().findModule("user").orElseThrow();
        relaxed.addExports(relaxed.layer().findModule("store").orElseThrow(), "store.inner", user);
        relaxed.addReads(user, java.sql.Types.class.getModule());
        for (String method : List.of("exported", "concealed", "unread", "service")) {
            show("strict " + method, () -> call(strict, method));
            show("relaxed " + method, () -> call(relaxed.layer(), method));
        }
        Configuration store = ModuleLayer.boot()
            .configuration()
            .resolve(ModuleFinder.of(Path.of("out")), ModuleFinder.of(), Set.of("store"));
        show("twice in one loader", () -> ModuleLayer.boot().defineModules(store, name -> strict.findLoader("user")));
    }

    static void packages() {
        Proxy.newProxyInstance(null, new Class<?>[] { Runnable.class }, (proxy, method, arguments) -> null);
        List<String> names = Arrays.stream(Package.getPackages()).map(Package::getName).toList();
        System.out.println(
            List.of(names.contains("java.lang"), names.contains("java.util.spi"), names.contains("javax.swing"))
        );
        System.out.println(
            String.class.getPackage() + " " + String.class.getPackage().isSealed() + " " + int[].class.getPackage()
        );
    }

    public static void main(String[] args) throws Exception {
        layers();
        packages();
    }
}
