// flags: -Xmx32m
import java.util.*;
import java.util.function.*;

/** The heap is exhausted in several ways; live data must be intact and the space usable again afterwards. */
public class OutOfMemory {
    static final Object LOCK = new Object();

    static final class Link {
        Link next;
        Object payload;
        int depth;
    }

    static Link head;

    static void exhaust(String name, IntFunction<Object> payload) {
        String caught = null;
        try {
            synchronized (LOCK) {
                for (int depth = 0;; depth++) {
                    Link link = new Link();
                    link.payload = payload.apply(depth);
                    link.depth = depth;
                    link.next = head;
                    head = link;
                }
            }
        } catch (OutOfMemoryError e) {
            boolean intact = true;
            for (Link link = head; link != null; link = link.next) {
                intact &= link.depth == (link.next == null ? 0 : link.next.depth + 1);
            }
            head = null;
            caught = e.getClass().getName() + ", intact " + intact;
        }
        System.out.println(name + ": " + caught + ", lock held " + Thread.holdsLock(LOCK) + ", refill " + refill());
    }

    static long refill() {
        long[][] blocks = new long[2000][1000];
        long sum = 0;
        for (long[] block : blocks) {
            sum += block[0] + block[999] + block.length;
            Arrays.fill(block, -1);
        }
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        long max = Runtime.getRuntime().maxMemory();
        System.out.println("limit respected: " + (max > 24 << 20 && max <= 32 << 20));
        int[] template = new int[700];
        exhaust("small objects", depth -> new long[12]);
        exhaust("humongous arrays", depth -> new byte[1_500_000]);
        exhaust("multi-dimensional", depth -> new int[30][30][3]);
        exhaust("clones", depth -> template.clone());
        exhaust("strings", depth -> "x".repeat(900) + depth);
        exhaust("reflection", depth -> java.lang.reflect.Array.newInstance(String.class, 5000));
        for (int length : new int[] { 1 << 23, 1 << 29, (1 << 29) + 1, Integer.MAX_VALUE - 8 }) {
            try {
                System.out.println(new long[length].clone()[0]);
            } catch (OutOfMemoryError e) {
                System.out.println(length + " longs: " + e.getMessage());
            }
        }
        Thread dying = new Thread(() -> {
            List<Object> hoard = new ArrayList<>();
            while (true) {
                hoard.add(new byte[200_000]);
            }
        });
        dying.setUncaughtExceptionHandler((thread, e) -> System.out.println("uncaught " + e));
        dying.start();
        dying.join();
        System.out.println("after the thread died: " + refill());
    }
}
