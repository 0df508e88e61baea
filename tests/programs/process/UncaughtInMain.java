// exit: 1

/**
 * An exception escaping main gives status 1, but only after the other non-daemon threads and then the hooks have
 * finished.
 */
public class UncaughtInMain {
    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        System.out.println(
            main +
            " id " +
            main.getId() +
            " daemon " +
            main.isDaemon() +
            " parent " +
            main.getThreadGroup().getParent().getName()
        );
        Thread.setDefaultUncaughtExceptionHandler((thread, e) ->
            System.out.println(
                "handler in " + Thread.currentThread().getName() + ": " + e + " at " + e.getStackTrace()[0]
            )
        );
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread daemon = new Thread(
            () -> {
                while (true) {
                    Thread.onSpinWait();
                }
            },
            "daemon"
        );
        daemon.setDaemon(true);
        daemon.start();
        new Thread(() -> {
            try {
                main.join();
                Thread.sleep(100);
            } catch (InterruptedException e) {
                return;
            }
            System.out.println(Thread.currentThread().getName() + " outlives main, which is " + main.getState());
            throw new IllegalArgumentException("second");
        }).start();
        throw new IllegalStateException("first");
    }
}
