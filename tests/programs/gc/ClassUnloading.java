// flags: -Xmx48m
import java.lang.ref.*;
import java.util.*;
import java.util.function.*;

/** Unreachable loaders go away, even after their code was inlined into a surviving caller; reachable ones stay. */
public class ClassUnloading {
    public static class Plugin implements IntUnaryOperator {
        static final byte[] BALLAST = new byte[400_000];
        static int calls;

        public int applyAsInt(int x) {
            IntSupplier inner = () -> x ^ ++calls;
            return inner.getAsInt() + BALLAST[x];
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static final List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
    static final List<Object> anchors = new ArrayList<>();

    static long drive(IntUnaryOperator plugin, int rounds) {
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum += plugin.applyAsInt(i);
        }
        return sum;
    }

    static long loadAndRun(byte[] bytes, int generation) throws Exception {
        Class<?> type = new Loader().define(bytes);
        IntUnaryOperator plugin = (IntUnaryOperator) type.getConstructor().newInstance();
        loaders.add(new WeakReference<>(type.getClassLoader()));
        if (generation == 10) {
            anchors.add(plugin);
        }
        if (generation == 20) {
            anchors.add(type);
        }
        if (generation == 30) {
            anchors.add(java.lang.reflect.Array.newInstance(type, 0, 0));
        }
        return drive(plugin, generation % 50 == 0 ? 200_000 : 500);
    }

    static List<Integer> survivors(int expected) throws InterruptedException {
        for (int attempt = 0;; attempt++) {
            System.gc();
            List<Integer> alive = java.util.stream.IntStream.range(0, loaders.size())
                .filter(i -> !loaders.get(i).refersTo(null))
                .boxed()
                .toList();
            if (alive.size() <= expected || attempt == 50) {
                return alive;
            }
            Thread.sleep(10);
        }
    }

    static long useAnchors() throws Exception {
        long sum = drive((IntUnaryOperator) anchors.get(0), 1000);
        for (Class<?> type : List.of(
            (Class<?>) anchors.get(1),
            anchors.get(2).getClass().componentType().componentType()
        )) {
            sum += drive((IntUnaryOperator) type.getConstructor().newInstance(), 1000);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = ClassUnloading.class.getResourceAsStream("ClassUnloading$Plugin.class").readAllBytes();
        long sum = 0;
        for (int generation = 0; generation < 300; generation++) {
            sum += loadAndRun(bytes, generation);
        }
        System.out.println("sum " + sum + ", survivors " + survivors(3) + ", their statics " + useAnchors());
        anchors.clear();
        System.out.println("survivors " + survivors(0) + ", caller still works " + drive(x -> x * 2, 100_000));
    }
}
