import java.util.*;
import java.util.concurrent.*;

/**
 * Plain fields guarded by monitors stay exact under 2 to 200 threads, with short, long and nested critical sections.
 */
public class MutualExclusion {
    static long staticTotal;
    long total, mirror;
    Thread inside;
    int overlaps;

    static synchronized void addStatic(int amount) {
        staticTotal += amount;
    }

    synchronized void add(int amount, int depth) {
        if (depth > 0) {
            synchronized (this) {
                add(amount, depth - 1);
            }
            return;
        }
        if (inside != null || total != -mirror) {
            overlaps++;
        }
        inside = Thread.currentThread();
        total += amount;
        if (amount % 4096 == 0) {
            Thread.yield();
        } // lose the processor while holding the lock, so that spinners must give up
        mirror -= amount;
        if (inside != Thread.currentThread()) {
            overlaps++;
        }
        inside = null;
    }

    public static void main(String[] args) throws Exception {
        for (int threads : new int[] { 2, 3, 8, 50, 200 }) {
            MutualExclusion shared = new MutualExclusion();
            long[][] accounts = new long[5][1];
            int rounds = 300_000 / threads;
            CyclicBarrier start = new CyclicBarrier(threads);
            List<Callable<Void>> workers = new ArrayList<>();
            for (int t = 0; t < threads; t++) {
                Random random = new Random(t);
                workers.add(() -> {
                    start.await();
                    for (int i = 0; i < rounds; i++) {
                        shared.add(i, i % 64 == 0 ? 20 : i & 1);
                        addStatic(1);
                        int from = random.nextInt(5), to = random.nextInt(5);
                        synchronized (accounts[Math.min(from, to)]) {
                            synchronized (accounts[Math.max(from, to)]) {
                                accounts[from][0] -= i;
                                accounts[to][0] += i;
                            }
                        }
                    }
                    return null;
                });
            }
            ExecutorService pool = Executors.newFixedThreadPool(threads);
            for (Future<Void> done : pool.invokeAll(workers)) {
                done.get();
            }
            pool.shutdown();
            System.out.println(
                threads +
                " threads: " +
                shared.total +
                " " +
                shared.mirror +
                " " +
                staticTotal +
                " overlaps " +
                shared.overlaps +
                " " +
                Arrays.deepToString(accounts)
            );
        }
    }
}
