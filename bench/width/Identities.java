// flags: -Xmx512m
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.IntStream;

/** Interning, identity hashes, references and direct buffers. A case's name ends with its live objects or bytes. */
public class Identities {
    static Object kept;

    static long keep(Object result) {
        kept = result;
        return 1;
    }

    /** The i-th of a scattered order of `count` places, a power of two. */
    static int place(int i, int count) {
        return (i * 40_503) & (count - 1);
    }

    static void interning(int count) throws Exception {
        String[] interned = IntStream.range(0, count).mapToObj(i -> ("word " + i).intern()).toArray(String[]::new);
        String[] copies = IntStream.range(0, count).mapToObj(i -> "word " + i).toArray(String[]::new);
        Harness.each("intern-known-" + count, i -> copies[place(i, count)].intern().length());
        long[] serial = { 0 };
        Harness.each("intern-new-" + count, i -> keep(interned[place(i, count)] = ("new " + serial[0]++).intern()));
        // Nothing keeps this string, so each collection drops it.
        Harness.each("intern-again-" + count, i -> keep(new int[256]) + ("again " + (i & 1)).intern().length());
    }

    static void hashes(int count) throws Exception {
        Object[] objects = IntStream.range(0, count).mapToObj(i -> new Object()).toArray();
        Harness.each("identity-map-" + count, i -> {
            Map<Object, Object> map = new IdentityHashMap<>();
            for (Object object : objects) {
                map.put(object, object);
            }
            return map.size();
        });
    }

    static void references(int count) throws Exception {
        Object[] referents = new Object[count], references = new Object[count];
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Harness.each("weak-" + count, i -> {
            queue.poll();
            return keep(references[place(i, count)] = new WeakReference<>(new Object(), queue));
        });
        Map<Object, Object> map = new WeakHashMap<>();
        Harness.each("weak-map-" + count, i -> keep(map.put(referents[place(i, count)] = new Object(), "value")));
    }

    static void buffers(int size) throws Exception {
        ByteBuffer direct = ByteBuffer.allocateDirect(size);
        byte[] bytes = new byte[size];
        int[] ints = new int[size / Integer.BYTES];
        IntBuffer swapped = direct.asIntBuffer();
        Harness.each("direct-copy-" + size, i -> direct.put(0, bytes).get(0, bytes).capacity());
        Harness.each("direct-swap-" + size, i -> swapped.put(0, ints).get(0, ints).capacity());
        Harness.each("direct-read-" + size, i -> {
            long sum = 0;
            for (int at = 0; at < size; at += Long.BYTES) {
                sum += direct.getLong(at);
            }
            return sum;
        });
        Harness.each("direct-allocate-" + size, i -> keep(ByteBuffer.allocateDirect(size)));
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.5);
        // The large ones come first, before the small ones have left the cleaner a long queue.
        buffers(1 << 20);
        buffers(64);
        String[] words = IntStream.range(0, 128).mapToObj(i -> "word " + i).toArray(String[]::new);
        try (
            Harness.Team team = new Harness.Team(2, (id, n) ->
                IntStream.range(0, n).map(i -> words[place(i, 128)].intern().length()).sum()
            )
        ) {
            Harness.time("intern-two-threads", 100, team);
        }
        Harness.each("first-hash", i -> keep(new Object()) + (kept.hashCode() >>> 31));
        SoftReference<Object> soft = new SoftReference<>(args);
        Harness.each("soft-get", i -> keep(soft.get()));
        for (int count : new int[] { 128, 1 << 19 }) {
            interning(count);
            hashes(count);
            references(count);
        }
    }
}
