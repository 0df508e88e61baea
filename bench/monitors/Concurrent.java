// flags: -Xmx256m
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** The locks and queues of java.util.concurrent, which wait in LockSupport.park. */
public class Concurrent {
    static final class Shared {
        int remaining;
        long state;
    }

    static long compete(Lock lock, Shared shared, int id, int steps) {
        long own = id;
        int entered = 0;
        while (true) {
            lock.lock();
            try {
                if (shared.remaining == 0) {
                    break;
                }
                shared.remaining--;
                shared.state = Harness.spin(shared.state, steps);
            } finally {
                lock.unlock();
            }
            entered++;
            own = Harness.spin(own, steps);
        }
        Harness.sink = own;
        return entered;
    }

    static void lock(String name, boolean fair, int threads, int steps) throws Exception {
        if (!Harness.selected(name)) {
            return;
        }
        Lock lock = new ReentrantLock(fair);
        Shared shared = new Shared();
        try (Harness.Team team = new Harness.Team(threads, (id, n) -> compete(lock, shared, id, steps))) {
            Harness.time(name, 1_000, n -> {
                shared.remaining = n;
                shared.state = threads;
                Harness.check(team.run(n) == n, "two threads were inside the lock at once");
                return shared.state;
            });
        }
    }

    static void queue(String name, BlockingQueue<Integer> queue, int pairs) throws Exception {
        if (!Harness.selected(name)) {
            return;
        }
        Harness.Member member = (id, n) -> {
            long sum = 0;
            for (int i = id / 2; i < n; i += pairs) {
                if (id % 2 == 0) {
                    queue.put(i & 127);
                } else {
                    sum += queue.take();
                }
            }
            return sum;
        };
        try (Harness.Team team = new Harness.Team(2 * pairs, member)) {
            Harness.time(name, 2_000, team);
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.6);
        lock("lock-short-t2", false, 2, 10);
        lock("lock-short-t8", false, 8, 10);
        lock("lock-medium-t2", false, 2, 500);
        lock("lock-fair-t2", true, 2, 10);
        queue("array-queue-1x1", new ArrayBlockingQueue<>(16), 1);
        queue("array-queue-4x4", new ArrayBlockingQueue<>(16), 4);
        queue("synchronous-queue-1x1", new SynchronousQueue<>(), 1);
        queue("synchronous-queue-4x4", new SynchronousQueue<>(), 4);
    }
}
