import java.util.*;

/** Identity hashes, locks and moving collections share the object header; exceptions must unwind every lock. */
public class LockWords {
    int uses;

    synchronized void throwing(Object other, int depth) {
        synchronized (other) {
            if (depth == 0) {
                throw new IllegalStateException();
            }
            throwing(other, depth - 1);
        }
    }

    static int holdAll(LockWords[] objects, int[] hashes, int at) {
        if (at == 1500) {
            System.gc();
            return 0;
        }
        synchronized (objects[at]) {
            int bad = holdAll(objects, hashes, at + 1);
            return (
                bad +
                (Thread.holdsLock(objects[at]) &&
                        !Thread.holdsLock(objects[at + 1]) &&
                        objects[at].hashCode() == hashes[at]
                        ? 0
                        : 1)
            );
        }
    }

    public static void main(String[] args) throws Exception {
        LockWords[] objects = new LockWords[1_000_000];
        int[] hashes = new int[objects.length];
        for (int i = 0; i < objects.length; i++) {
            LockWords o = objects[i] = new LockWords();
            if (i % 3 == 0) {
                hashes[i] = o.hashCode();
            }
            synchronized (o) {
                o.uses++;
                if (i % 3 == 1) {
                    synchronized (o) {
                        hashes[i] = o.hashCode();
                    }
                }
                if (i % 7 == 0) {
                    o.notify();
                }
                if (i % 50_000 == 0) {
                    o.wait(1);
                }
            }
            if (i % 3 == 2) {
                hashes[i] = o.hashCode();
            }
        }
        System.out.println("wrong while holding 1500 locks: " + holdAll(objects, hashes, 0));
        int[] changed = new int[3];
        Thread[] threads = new Thread[changed.length];
        for (int t = 0; t < threads.length; t++) {
            int id = t;
            (threads[t] = new Thread(() -> {
                    for (int i = 0; i < objects.length; i++) {
                        if (objects[i].hashCode() != hashes[i]) {
                            changed[id]++;
                        }
                        synchronized (objects[i]) {
                            objects[i].uses++;
                        }
                    }
                })).start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(
            "changed " +
            Arrays.toString(changed) +
            " " +
            Arrays.stream(objects).mapToInt(o -> o.uses).summaryStatistics()
        );
        System.out.println("hashes are spread: " + (Arrays.stream(hashes).limit(50_000).distinct().count() > 49_000));

        LockWords lock = new LockWords();
        int unwound = 0, refused = 0;
        for (int i = 0; i < 30_000; i++) {
            try {
                lock.throwing(hashes, i % 5);
            } catch (IllegalStateException e) {
                if (!Thread.holdsLock(lock) && !Thread.holdsLock(hashes)) {
                    unwound++;
                }
            }
            try {
                if (i % 2 == 0) {
                    lock.notifyAll();
                } else {
                    lock.wait();
                }
            } catch (IllegalMonitorStateException e) {
                refused++;
            }
        }
        System.out.println("unwound " + unwound + ", refused " + refused);
        synchronized (lock) {
            Thread other = new Thread(() -> {
                try {
                    lock.notify();
                } catch (IllegalMonitorStateException e) {
                    System.out.println("not the owner, holds " + Thread.holdsLock(lock));
                }
            });
            other.start();
            other.join();
        }
    }
}
