// flags: -Xmx96m
import java.util.*;

/** Arrays around every likely region size are zeroed, kept intact, reclaimed, and keep their identity hash. */
public class Humongous {
    static final class Entry {
        final Object array;
        final int length, stamp, hash;

        Entry(Object array, int length, int stamp) {
            this.array = array;
            this.length = length;
            this.stamp = stamp;
            hash = System.identityHashCode(array);
        }
    }

    static int dirty, corrupt, rehashed;

    static Entry create(int bytes, int stamp) {
        if (stamp % 2 == 0) {
            byte[] array = new byte[bytes];
            for (int i = bytes - 1; i >= 0; i -= 509) {
                if (array[i] != 0) {
                    dirty++;
                }
            }
            Arrays.fill(array, (byte) (stamp | 1));
            return new Entry(array, bytes, stamp);
        }
        Object[] array = new Object[bytes / 4];
        for (int i = array.length - 1; i >= 0; i -= 1021) {
            if (array[i] != null) {
                dirty++;
            }
            array[i] = new int[] { stamp + i };
        }
        array[array.length - 2] = array;
        return new Entry(array, array.length, stamp);
    }

    static void verify(Entry entry) {
        if (entry.array.hashCode() != entry.hash) {
            rehashed++;
        }
        if (entry.array instanceof byte[] array) {
            for (int i = entry.length - 1; i >= 0; i -= 509) {
                if (array[i] != (byte) (entry.stamp | 1)) {
                    corrupt++;
                }
            }
        } else if (entry.array instanceof Object[] array) {
            for (int i = entry.length - 1; i >= 0; i -= 1021) {
                if (((int[]) array[i])[0] != entry.stamp + i) {
                    corrupt++;
                }
            }
            if (array[entry.length - 2] != array) {
                corrupt++;
            }
        }
    }

    public static void main(String[] args) {
        Random random = new Random(5);
        Entry[] live = new Entry[6];
        long total = 0;
        for (int stamp = 0; stamp < 700; stamp++) {
            int bytes = (1 << (16 + random.nextInt(7))) + random.nextInt(65) - 40, slot = random.nextInt(live.length);
            if (live[slot] != null) {
                verify(live[slot]);
            }
            live[slot] = null;
            live[slot] = create(bytes, stamp);
            total += bytes;
            if (stamp % 200 == 199) {
                System.gc();
            }
        }
        for (Entry entry : live) {
            verify(entry);
        }
        System.out.println(total + " bytes: dirty " + dirty + ", corrupt " + corrupt + ", rehashed " + rehashed);
        Arrays.fill(live, null);
        for (int i = 0; i < 4; i++) {
            System.out.println("half of the heap at once: " + create(48 << 20, 2).length);
        }
    }
}
