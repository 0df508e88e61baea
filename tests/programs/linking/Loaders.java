import java.io.*;
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.*;

/** Loader namespaces, loader constraints, run-time packages, lazy resolution and hidden classes. */
public class Loaders {
    public static class Token {
        public static int count;
    }

    public static class Api {
        public static Token make() {
            return new Token();
        }

        static int packagePrivate() {
            return 1;
        }

        int id() {
            return 1;
        }

        public int callId() {
            return id();
        }
    }

    public static class Counter implements Callable<Object> {
        public Object call() {
            return ++Token.count;
        }
    }

    public static class Violator implements Callable<Object> {
        public Object call() {
            new Token();
            return Api.make() != null;
        }
    }

    public static class Intruder implements Callable<Object> {
        public Object call() {
            return Api.packagePrivate();
        }
    }

    public static class Overrider extends Api implements Callable<Object> {
        int id() {
            return 2;
        }

        public Object call() {
            return callId() + " " + id();
        }
    }

    public static class Lazy implements Callable<Object> {
        int calls;

        public Object call() {
            return calls++ == 0 ? "not needed yet" : Token.count;
        }
    }

    public static class Hidden implements Callable<Object> {
        public Object call() {
            return secret + " " + (getClass() == Hidden.class);
        }
    }

    private static int secret = 99;

    static byte[] bytes(String name) {
        try (InputStream in = Loaders.class.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static class Isolating extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        final List<String> own;
        volatile String refused = "";

        Isolating(String... own) {
            super("isolating", Loaders.class.getClassLoader());
            this.own = List.of(own);
        }

        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals(refused)) {
                throw new ClassNotFoundException(name);
            }
            if (!own.contains(name.replace("Loaders$", ""))) {
                return super.loadClass(name, resolve);
            }
            synchronized (getClassLoadingLock(name)) {
                Class<?> known = findLoadedClass(name);
                return known != null ? known : define(name, bytes(name));
            }
        }

        Callable<?> first() throws Exception {
            return (Callable<?>) loadClass("Loaders$" + own.get(0)).getConstructor().newInstance();
        }
    }

    /** Takes no lock of its own, and has not said that it needs none. */
    static class Careless extends ClassLoader {
        final List<String> requests = Collections.synchronizedList(new ArrayList<>());

        Class<?> define(String name) {
            byte[] bytes = bytes(name);
            return defineClass(name, bytes, 0, bytes.length);
        }

        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException {
            if (name.equals("Loaders$Token")) {
                requests.add("locked " + Thread.holdsLock(this));
                Thread.yield();
                return define(name);
            }
            return name.equals("Alias") ? Token.class : name.equals("Nothing") ? null : super.loadClass(name);
        }
    }

    /** The distinct outcomes of the same action on eight threads, and how many of the threads succeeded. */
    static String race(ExecutorService pool, Callable<Class<?>> action) throws InterruptedException {
        Set<String> outcomes = new TreeSet<>();
        int successes = 0;
        for (Future<Class<?>> future : pool.invokeAll(Collections.nCopies(8, action))) {
            try {
                outcomes.add(future.get().getName());
                successes++;
            } catch (ExecutionException e) {
                outcomes.add(e.getCause().getClass().getName());
            }
        }
        return outcomes + " " + successes;
    }

    static void races(ExecutorService pool) throws InterruptedException {
        Set<String> seen = new TreeSet<>();
        for (int round = 0; round < 50; round++) {
            Careless loader = new Careless();
            seen.add("load " + race(pool, () -> Class.forName("Loaders$Token", true, loader)) + " " + loader.requests);
            seen.add("define " + race(pool, () -> loader.define("Loaders$Counter")));
            Isolating parallel = new Isolating();
            seen.add(
                "define in parallel " + race(pool, () -> parallel.define("Loaders$Token", bytes("Loaders$Token")))
            );
        }
        seen.forEach(System.out::println);
        show("another name", () -> Class.forName("Alias", true, new Careless()));
        show("null for a class", () -> Class.forName("Nothing", true, new Careless()));
    }

    static void show(String label, Callable<?> action) {
        try {
            System.out.println(label + ": " + action.call());
        } catch (Throwable t) {
            System.out.println(label + ": " + t.getClass().getName());
        }
    }

    public static void main(String[] args) throws Exception {
        Api.make();
        for (int i = 0; i < 2; i++) {
            show("own statics", new Isolating("Counter", "Token").first());
            show("shared statics", new Isolating("Counter").first());
        }
        show("cast", () -> (Counter) new Isolating("Counter").first());
        show("constraint", new Isolating("Violator", "Token").first());
        show("no conflict", new Isolating("Violator").first());
        show("other run-time package", new Isolating("Intruder").first());
        show("override in the same package", new Overrider());
        show("override from another loader", new Isolating("Overrider").first());
        Isolating loader = new Isolating("Lazy", "Token");
        loader.refused = "Loaders$Token";
        Callable<?> lazy = loader.first();
        show("lazy", lazy);
        show("missing", lazy);
        loader.refused = "";
        show("failure is remembered", lazy);
        show("duplicate", () -> loader.define("Loaders$Lazy", bytes("Loaders$Lazy")));
        show("array", () -> Class.forName("[[LLoaders$Token;", false, loader).getClassLoader().getName());
        for (String name : List.of("[[I", "int", "[V", "java/lang/String", "[Ljava.lang.String", "")) {
            show("forName " + name, () -> Class.forName(name));
        }
        ExecutorService pool = Executors.newFixedThreadPool(8);
        int distinct = 0;
        for (int round = 0; round < 50; round++) {
            Isolating racing = new Isolating("Counter", "Token");
            Set<Object> seen = new HashSet<>();
            for (Future<Object> f : pool.invokeAll(
                Collections.<Callable<Object>>nCopies(8, () -> Class.forName("Loaders$Counter", true, racing))
            )) {
                seen.add(f.get());
            }
            distinct += seen.size();
        }
        races(pool);
        pool.shutdown();
        System.out.println("racing loads: " + distinct);
        for (var options : List.of(
            new MethodHandles.Lookup.ClassOption[0],
            MethodHandles.Lookup.ClassOption.values()
        )) {
            Class<?> hidden = MethodHandles.lookup()
                .defineHiddenClass(bytes("Loaders$Hidden"), true, options)
                .lookupClass();
            System.out.println(
                hidden.isHidden() +
                " " +
                hidden.getName().startsWith("Loaders$Hidden/") +
                " " +
                (hidden.getNestHost() == Loaders.class)
            );
            show("private access", (Callable<?>) hidden.getConstructor().newInstance());
            show("by name", () -> Class.forName(hidden.getName()));
        }
    }
}
