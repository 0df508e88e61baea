// flags: -Xms1g -Xmx1g
import java.util.LinkedHashMap;
import java.util.Map;

/** An LRU cache with about 300 MB live. Half the requests miss and replace the eldest entry. */
public class LruCache {
    static final int CAPACITY = 500_000;

    static final Map<Long, byte[]> CACHE = new LinkedHashMap<>(2 * CAPACITY, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Long, byte[]> eldest) {
            return size() > CAPACITY;
        }
    };
    static long seed = 11;

    static int sizeOf(long key) {
        return 256 + (int) ((key * 131) & 511);
    }

    static byte[] load(long key) {
        byte[] value = new byte[sizeOf(key)];
        value[0] = (byte) key;
        value[value.length - 1] = (byte) (key >> 8);
        return value;
    }

    static long requests(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            seed = Harness.next(seed);
            long key = Harness.pick(seed, 2 * CAPACITY);
            byte[] value = CACHE.get(key);
            if (value == null) {
                CACHE.put(key, value = load(key));
            } else {
                sum++;
            }
            byte[] response = value.clone(); // Short-lived garbage, as a server would make.
            published = response;
            sum = sum * 31 + response[0] + response.length;
        }
        return sum;
    }

    static Object published;

    public static void main(String[] args) throws Exception {
        Harness.init(args, 2.8);
        if (!Harness.selected("lru")) {
            return;
        }
        for (long key = 0; key < CAPACITY; key++) {
            CACHE.put(key, load(key));
        }
        Harness.stalls("lru", 50_000, 32, LruCache::requests);
        Harness.check(CACHE.size() == CAPACITY, "wrong cache size");
        CACHE.forEach((key, value) ->
            Harness.check(
                value.length == sizeOf(key) &&
                value[0] == key.byteValue() &&
                value[value.length - 1] == (byte) (key >> 8),
                "an entry is damaged"
            )
        );
    }
}
