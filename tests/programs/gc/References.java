// flags: -Xmx32m
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;

/** Soft, weak and phantom references, finalizers with resurrection, and Cleaner. */
public class References {
    static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();
    static final AtomicInteger finalized = new AtomicInteger();
    static volatile Phoenix revived;

    static class Phoenix {
        final int[] child = { 4, 2 };

        @SuppressWarnings("deprecation")
        @Override
        protected void finalize() {
            finalized.incrementAndGet();
            revived = this;
            throw new IllegalStateException("ignored");
        }
    }

    static void collectUntil(BooleanSupplier done) throws InterruptedException {
        for (int i = 0; i < 200 && !done.getAsBoolean(); i++) {
            System.gc();
            Thread.sleep(5);
        }
    }

    static void weak() throws InterruptedException {
        List<Reference<Object>> references = new ArrayList<>();
        List<Object> kept = new ArrayList<>();
        Map<Object, Integer> map = new WeakHashMap<>();
        Runnable fill = () -> {
            for (int i = 0; i < 9000; i++) {
                Object referent = new int[] { i };
                references.add(
                    i % 2 == 0 ? new WeakReference<>(referent, QUEUE) : new PhantomReference<>(referent, QUEUE)
                );
                if (i == 1) {
                    references.get(i).clear(); // While the referent is alive, so that it is never enqueued.
                }
                map.put(referent, i);
                if (i % 3 == 0) {
                    kept.add(referent);
                }
            }
        };
        fill.run();
        System.out.println(
            "enqueue by hand: " +
            references.get(0).enqueue() +
            " " +
            references.get(0).enqueue() +
            " " +
            references.get(0).get()
        );
        Set<Object> queued = new HashSet<>();
        collectUntil(() -> {
            for (Object r; (r = QUEUE.poll()) != null;) {
                queued.add(r);
            }
            return queued.size() >= 6000 && map.size() == 3000;
        });
        System.out.println(
            "queued " +
            queued.size() +
            ", cleared " +
            references.stream().filter(r -> r.refersTo(null)).count() +
            ", map " +
            map.size() +
            " sum " +
            kept.stream().mapToInt(map::get).sum() +
            ", phantom " +
            references.get(3).get() +
            " " +
            references.get(3).refersTo(kept.get(1))
        );
    }

    static List<Reference<Object>> watchPhoenix() {
        Phoenix p = new Phoenix();
        return List.of(
            new WeakReference<>(p),
            new PhantomReference<>(p, QUEUE),
            new PhantomReference<>(p.child, QUEUE)
        );
    }

    static String state(List<Reference<Object>> references) {
        return "finalized " + finalized + ", cleared " + references.stream().map(r -> r.refersTo(null)).toList();
    }

    static String revivedChild() {
        return Arrays.toString(revived.child);
    }

    static void soft() {
        List<SoftReference<byte[]>> cache = new ArrayList<>();
        byte[] strong = new byte[1000];
        SoftReference<byte[]> held = new SoftReference<>(strong);
        for (int i = 0; i < 2000; i++) {
            cache.add(new SoftReference<>(new byte[100_000]));
        }
        System.out.println(
            "200 MB of soft references fit: some cleared " +
            cache.stream().anyMatch(r -> r.get() == null) +
            ", strong one kept " +
            (held.get() == strong)
        );
    }

    public static void main(String[] args) throws InterruptedException {
        weak();
        List<Reference<Object>> watchers = watchPhoenix();
        collectUntil(() -> revived != null);
        System.gc();
        System.out.println("revived " + revivedChild() + ": " + state(watchers));
        revived = null;
        collectUntil(() -> watchers.get(2).refersTo(null));
        System.out.println("dropped again: " + state(watchers));
        AtomicLong cleaned = new AtomicLong();
        Cleaner cleaner = Cleaner.create();
        for (int i = 1; i <= 1000; i++) {
            int id = i;
            Cleaner.Cleanable cleanable = cleaner.register(new Object(), () -> cleaned.addAndGet(id));
            if (i % 10 == 0) {
                cleanable.clean();
            }
        }
        collectUntil(() -> cleaned.get() >= 500_500);
        System.out.println("cleaned " + cleaned);
        soft();
    }
}
