// flags: -Xmx64m
import java.util.*;
import java.util.concurrent.atomic.*;

/** Threads start and exit while collections, stack dumps and interrupts are aimed at them. */
public class ThreadStorm {
    static final AtomicLong total = new AtomicLong();
    static final InheritableThreadLocal<Integer> FAMILY = new InheritableThreadLocal<>();
    static volatile Thread latest = Thread.currentThread();
    static volatile boolean stop;

    static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void spawn(int family) {
        FAMILY.set(family);
        for (int batch = 0; batch < 50; batch++) {
            Thread[] children = new Thread[8];
            long[][] results = new long[children.length][];
            for (int i = 0; i < children.length; i++) {
                int id = i, size = 1000 + batch;
                children[i] = new Thread(() -> {
                    latest = Thread.currentThread();
                    results[id] = new long[size];
                    Arrays.fill(results[id], FAMILY.get() + id);
                    if (id == 0) {
                        throw new IllegalStateException();
                    }
                });
                children[i].setUncaughtExceptionHandler((thread, e) -> total.addAndGet(1_000_000_000L));
                children[i].start();
            }
            for (int i = 0; i < children.length; i++) {
                join(children[i]);
                total.addAndGet(Arrays.stream(results[i]).sum());
            }
        }
    }

    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        Thread observer = new Thread(() -> {
            for (int round = 0; !stop; round++) {
                Thread target = latest;
                if (target != main) {
                    target.getStackTrace();
                    target.interrupt();
                    target.setPriority(3);
                    target.setName("seen");
                }
                if (round % 10 == 0) {
                    Thread.getAllStackTraces();
                }
                if (round % 40 == 0) {
                    System.gc();
                }
                java.util.concurrent.locks.LockSupport.parkNanos(500_000);
            }
        });
        observer.start();
        List<Thread> parents = new ArrayList<>();
        for (int i = 1; i <= 4; i++) {
            int family = i;
            parents.add(new Thread(() -> spawn(family)));
        }
        parents.forEach(Thread::start);
        parents.forEach(ThreadStorm::join);
        stop = true;
        join(observer);
        System.out.println("total " + total + ", threads left in the group " + Thread.activeCount());
    }
}
