// flags: -Xlog:disable
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Thread.stop reaches a thread whatever it is doing and releases its locks; suspend holds it until resume. */
@SuppressWarnings({ "deprecation", "removal" })
public class StopAndSuspend {
    interface Body {
        void run() throws InterruptedException;
    }

    static final Object LOCK = new Object();
    static volatile long progress;

    static void count() {
        while (true) {
            progress++;
        }
    }

    static int recurse(int depth) {
        return depth == 0 ? (int) ++progress : recurse(depth - 1) + recurse(depth - 1);
    }

    static void stop(String name, Body body) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        Thread thread = new Thread(() -> {
            try {
                synchronized (LOCK) {
                    started.countDown();
                    body.run();
                }
            } catch (ThreadDeath | InterruptedException e) {
                System.out.println(name + ": " + e + ", holds the lock " + Thread.holdsLock(LOCK));
            }
        });
        thread.start();
        started.await();
        Thread.sleep(150);
        thread.stop();
        thread.join();
    }

    static boolean advances() throws InterruptedException {
        long before = progress;
        Thread.sleep(50);
        return progress != before;
    }

    static void suspendAndResume() throws InterruptedException {
        Thread counter = new Thread(StopAndSuspend::count);
        counter.setDaemon(true);
        counter.start();
        while (!advances()) {
            Thread.yield();
        }
        counter.suspend();
        Thread.sleep(50);
        System.gc();
        System.out.println("suspended: advances " + advances() + ", " + counter.getState());
        counter.resume();
        while (!advances()) {
            Thread.yield();
        }
        System.out.println("resumed");
        counter.stop();
        counter.join();
    }

    public static void main(String[] args) throws InterruptedException {
        stop("loop", StopAndSuspend::count);
        stop("recursion", () -> recurse(60));
        stop("sleep", () -> Thread.sleep(Long.MAX_VALUE));
        stop("wait", LOCK::wait);
        stop("park", () -> {
            while (true) {
                LockSupport.park();
            }
        });
        stop("itself", () -> Thread.currentThread().stop());
        suspendAndResume();

        Thread greedy = new Thread(null, () -> {}, "greedy", 1L << 60);
        try {
            greedy.start();
            greedy.join();
        } catch (OutOfMemoryError e) {
            System.err.println(e);
        }
        System.out.println("alive after a stack too large to make: " + greedy.isAlive());
    }
}
