// flags: -Xmx256m
import java.util.Hashtable;
import java.util.Vector;

/**
 * Monitors used by one thread. Every lock is read from a volatile field just before it is taken,
 * so a compiler can neither elide it nor merge it with the one before.
 */
public class Uncontended {
    static final class Counter {
        long value;

        synchronized void add(int amount) {
            value += amount;
        }

        synchronized void addNested(int depth) {
            value += depth;
            if (depth > 1) {
                counter.addNested(depth - 1);
            }
        }
    }

    static volatile Counter counter;
    static volatile StringBuffer buffer = new StringBuffer();
    static volatile Hashtable<Integer, Integer> table = new Hashtable<>();
    static volatile Vector<Integer> vector = new Vector<>();
    static final Integer[] KEYS = new Integer[256];

    static long block(int n) {
        counter.value = 0;
        for (int i = 0; i < n; i++) {
            Counter c = counter;
            synchronized (c) {
                c.value += i;
            }
        }
        return counter.value;
    }

    static long method(int n) {
        counter.value = 0;
        for (int i = 0; i < n; i++) {
            counter.add(i);
        }
        return counter.value;
    }

    /** One operation takes the same lock four deep. */
    static long recursive(int n) {
        counter.value = 0;
        for (int i = 0; i < n; i++) {
            counter.addNested(4);
        }
        return counter.value;
    }

    static long stringBuffer(int n) {
        long sum = 0;
        buffer.setLength(0);
        for (int i = 0; i < n; i++) {
            buffer.append((char) ('a' + (i & 15)));
            if ((i & 255) == 255) {
                sum += buffer.charAt((i >> 8) & 255);
                buffer.setLength(0);
            }
        }
        return sum;
    }

    static long hashtable(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += table.get(KEYS[(i * 7) & 255]);
        }
        return sum;
    }

    static long vector(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += vector.get((i * 7) & 255);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.4);
        for (int i = 0; i < KEYS.length; i++) {
            KEYS[i] = i * 31;
            table.put(KEYS[i], i);
            vector.add(i * i);
        }
        counter = new Counter();
        Harness.time("block", 10_000, Uncontended::block);
        Harness.time("method", 10_000, Uncontended::method);
        Harness.time("recursive", 10_000, Uncontended::recursive);
        counter = new Counter();
        Harness.sink = System.identityHashCode(counter);
        Harness.time("hashed", 10_000, Uncontended::block);
        counter = new Counter();
        synchronized (counter) {
            counter.wait(1);
        } // Forces most VMs to give it a full monitor.
        Harness.time("inflated", 10_000, Uncontended::block);
        Harness.time("stringbuffer", 10_000, Uncontended::stringBuffer);
        Harness.time("hashtable", 10_000, Uncontended::hashtable);
        Harness.time("vector", 10_000, Uncontended::vector);
    }
}
