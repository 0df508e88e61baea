import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import jdk.jfr.Event;
import jdk.jfr.Name;

/** Work whose flight recording is known. Each argument names a piece of it. */
public class Recorded {
    static final String ODD_NAME = "</script><b>\"é\u0000😀&";
    static volatile Object sink;
    static volatile long total;

    static final class Gate {}

    @Name("shop.Order")
    static final class Order extends Event {
        int number;
        String item;
    }

    public static final class Passing implements LongUnaryOperator {
        @Override
        public long applyAsLong(long value) {
            for (int i = 0; i < 100_000; i++) {
                value = value / 3 + i;
            }
            sink = new Passing[10_000];
            return value;
        }
    }

    // Each step waits for the one before, so all take equally long. Neither method has a safepoint.
    static long seven(long x) {
        x = (x ^ x >>> 7) * 0x9e3779b97f4a7c15L;
        x = (x ^ x >>> 8) * 0x9e3779b97f4a7c15L;
        x = (x ^ x >>> 9) * 0x9e3779b97f4a7c15L;
        x = (x ^ x >>> 10) * 0x9e3779b97f4a7c15L;
        x = (x ^ x >>> 11) * 0x9e3779b97f4a7c15L;
        x = (x ^ x >>> 12) * 0x9e3779b97f4a7c15L;
        return (x ^ x >>> 13) * 0x9e3779b97f4a7c15L;
    }

    static long three(long x) {
        x = (x ^ x >>> 14) * 0x9e3779b97f4a7c15L;
        x = (x ^ x >>> 15) * 0x9e3779b97f4a7c15L;
        return (x ^ x >>> 16) * 0x9e3779b97f4a7c15L;
    }

    static void split() {
        long x = total | 1;
        for (int i = 0; i < 50_000; i++) {
            x = three(seven(x));
        }
        total = x;
    }

    static void deflate() {
        Deflater deflater = new Deflater(9);
        deflater.setInput(new byte[1 << 20]);
        deflater.finish();
        deflater.deflate(new byte[1 << 16]);
        deflater.end();
    }

    static void allocate() {
        for (int i = 0; i < 1000; i++) {
            sink = new Gate[1000];
        }
    }

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void block() throws InterruptedException {
        Thread main = Thread.currentThread();
        Gate gate = new Gate();
        Thread holder = new Thread(() -> {
            synchronized (gate) {
                gate.notify();
                pause(30);
            }
            while (main.getState() != Thread.State.TIMED_WAITING) {
                Thread.yield();
            }
            synchronized (gate) {
                sink = gate;
                while (main.getState() != Thread.State.BLOCKED) {
                    Thread.yield();
                }
                pause(30);
            }
        }, ODD_NAME);
        synchronized (gate) {
            holder.start();
            gate.wait();
        }
        while (sink != gate) {
            pause(1);
        }
        synchronized (gate) {
            LockSupport.parkNanos(gate, 30_000_000);
        }
    }

    static void contend() throws InterruptedException {
        Gate gate = new Gate();
        Runnable work = () -> repeat(300, () -> {
            synchronized (gate) {
                total = seven(total + 1);
            }
        });
        Thread rival = new Thread(work, ODD_NAME);
        rival.start();
        work.run();
        rival.join();
    }

    static int guess(Object value) {
        return value instanceof String text ? text.length() : 1;
    }

    static void surprise() {
        for (int i = 0; i < 500_000; i++) {
            total += guess("usual");
        }
        total += guess(new Gate());
    }

    static void unload() throws Exception {
        byte[] bytes = Files.readAllBytes(Path.of("recorded", "Recorded$Passing.class"));
        for (int i = 0; i < 60; i++) {
            Class<?> passing = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            LongUnaryOperator work = (LongUnaryOperator) passing.getConstructor().newInstance();
            repeat(3, () -> total = work.applyAsLong(total));
            sink = null;
            System.gc();
        }
    }

    static void order(int count) {
        for (int i = 0; i < count; i++) {
            Order order = new Order();
            order.number = i;
            order.item = "a cortado with oat milk";
            order.commit();
        }
    }

    // The library pools a string when it sees it again, so these are more constants than the recorder keeps.
    static void flood() {
        IntStream.range(0, 200_000).parallel().forEach(number -> {
            Order order = new Order();
            order.number = number;
            order.item = "-".repeat(100) + number / 2;
            order.commit();
        });
    }

    static void repeat(long millis, Runnable work) {
        for (long end = System.nanoTime() + millis * 1_000_000; System.nanoTime() < end; ) {
            work.run();
        }
    }

    public static void main(String[] args) throws Exception {
        for (String piece : args) {
            switch (piece) {
                case "split" -> {
                    for (int i = 0; i < 1000; i++) {
                        split();
                    }
                }
                case "spin" -> repeat(300, () -> total = seven(total));
                case "hang" -> pause(60_000);
                case "native" -> repeat(300, Recorded::deflate);
                case "allocate" -> repeat(300, Recorded::allocate);
                case "block" -> block();
                case "contend" -> contend();
                case "surprise" -> surprise();
                case "unload" -> unload();
                case "order" -> order(1000);
                case "flood" -> flood();
                case "collect" -> System.gc();
                case "park" -> repeat(3300, () -> LockSupport.parkNanos(1));
                case "trace" -> {
                    Thread worker = new Thread(() -> repeat(400, Recorded::deflate));
                    worker.start();
                    repeat(300, worker::getStackTrace);
                }
                default -> System.out.println(piece);
            }
        }
    }
}
