// exit: 42
import java.util.concurrent.CountDownLatch;

/**
 * System.exit from a worker runs the hooks concurrently, skips finally blocks, and is not held up by busy or blocked
 * threads.
 */
public class ExitWithHooks {
    static volatile Object sink;

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) {
        Runtime runtime = Runtime.getRuntime();
        CountDownLatch first = new CountDownLatch(1);
        Thread removed = new Thread(() -> System.out.println("removed hook ran"));
        runtime.addShutdownHook(removed);
        runtime.addShutdownHook(
            new Thread(() -> {
                await(first);
                System.gc();
                System.out.println("second hook");
            })
        );
        runtime.addShutdownHook(
            new Thread(() -> {
                try {
                    runtime.addShutdownHook(new Thread());
                } catch (IllegalStateException e) {
                    System.out.println("first hook: " + e.getMessage());
                }
                first.countDown();
                throw new IllegalStateException("a failing hook does not change the status");
            })
        );
        System.out.println(
            "removed " + runtime.removeShutdownHook(removed) + " " + runtime.removeShutdownHook(removed)
        );
        new Thread(() -> {
            while (true) {
                sink = new int[100];
            }
        }).start();
        new Thread(() -> {
            while (true) {}
        }).start();
        new Thread(() -> {
            synchronized (ExitWithHooks.class) {
                try {
                    System.exit(256 + 42);
                } finally {
                    System.out.println("finally ran");
                }
            }
        }).start();
        await(new CountDownLatch(1));
    }
}
