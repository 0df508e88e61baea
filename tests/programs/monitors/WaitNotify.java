import java.util.*;
import java.util.concurrent.*;

/** Untimed waits that hang on a single lost wake-up, plus the recursion count and time-outs of wait. */
public class WaitNotify {
    static final ExecutorService POOL = Executors.newCachedThreadPool();

    static class Buffer {
        private final ArrayDeque<Integer> items = new ArrayDeque<>();

        synchronized void put(int item) throws InterruptedException {
            while (items.size() == 3) {
                wait();
            }
            items.add(item);
            notifyAll();
        }

        synchronized int take() throws InterruptedException {
            while (items.isEmpty()) {
                wait();
            }
            notifyAll();
            return items.remove();
        }
    }

    static class Permits {
        private int free;

        synchronized void acquire() throws InterruptedException {
            while (free == 0) {
                wait();
            }
            free--;
        }

        synchronized void release() {
            free++;
            notify();
        }
    }

    static long sum(List<Callable<Long>> tasks) throws Exception {
        long sum = 0;
        for (Future<Long> result : POOL.invokeAll(tasks)) {
            sum += result.get();
        }
        return sum;
    }

    /** Returns the number of levels whose exit left the lock held: all but the outermost. */
    static int waitNested(Object lock, boolean[] flag, int depth) throws InterruptedException {
        if (depth == 0) {
            POOL.execute(() -> {
                synchronized (lock) {
                    flag[0] = true;
                    lock.notify();
                }
            });
            while (!flag[0]) {
                lock.wait();
            }
            return 0;
        }
        int inner;
        synchronized (lock) {
            inner = waitNested(lock, flag, depth - 1);
        }
        return inner + (Thread.holdsLock(lock) ? 1 : 0);
    }

    public static void main(String[] args) throws Exception {
        Buffer buffer = new Buffer();
        List<Callable<Long>> tasks = new ArrayList<>();
        for (int t = 0; t < 4; t++) {
            tasks.add(() -> {
                for (int i = 0; i < 2000; i++) {
                    buffer.put(i);
                }
                return 0L;
            });
            tasks.add(() -> {
                long sum = 0;
                for (int i = 0; i < 2000; i++) {
                    sum += buffer.take();
                }
                return sum;
            });
        }
        System.out.println("buffer " + sum(tasks));

        Permits[] ring = new Permits[6];
        Arrays.setAll(ring, i -> new Permits());
        long[] baton = { 1 };
        tasks.clear();
        for (int t = 0; t < ring.length * 2; t++) {
            int seat = t % ring.length;
            tasks.add(() -> {
                for (int i = 0; i < 1000; i++) {
                    ring[seat].acquire();
                    baton[0] = baton[0] * 31 + seat;
                    ring[(seat + 1) % ring.length].release();
                }
                return 1000L;
            });
        }
        ring[0].release();
        System.out.println("ring " + sum(tasks) + " " + baton[0]);

        for (int depth : new int[] { 1, 2, 130, 1100 }) {
            System.out.println(depth + " deep, still held after " + waitNested(new Object(), new boolean[1], depth));
        }

        Object lock = new Object();
        synchronized (lock) {
            lock.notifyAll();
            long start = System.nanoTime();
            int waits = 0;
            for (; System.nanoTime() - start < 60_000_000; waits++) {
                lock.wait(20);
            }
            lock.wait(0, 1);
            System.out.println("timed waits block " + (waits < 20) + ", still held " + Thread.holdsLock(lock));
            for (long timeout : new long[] { Long.MAX_VALUE, Long.MAX_VALUE / 1_000_000 + 1, 1L << 32 }) {
                boolean[] flag = { false };
                POOL.submit(() -> {
                    Thread.sleep(30);
                    synchronized (lock) {
                        flag[0] = true;
                        lock.notify();
                    }
                    return null;
                });
                for (waits = 0; !flag[0]; waits++) {
                    lock.wait(timeout);
                }
                System.out.println("time-out " + timeout + " blocks " + (waits < 10));
            }
            try {
                lock.wait(-1);
            } catch (IllegalArgumentException e) {
                System.out.println(e.getClass());
            }
        }
        POOL.shutdown();
    }
}
