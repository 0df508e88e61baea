import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Two threads contend for one monitor while the main thread waits, collects or traces, or for ten million in turn. */
public class Contend {
    static final class Account {
        private long balance;

        synchronized void deposit() {
            if (++balance % 10_000 == 0) {
                Thread.yield();
            }
        }
    }

    static volatile Account account = new Account();
    static volatile boolean closed;

    static long residentKib() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4;
    }

    // Locking a hashed object inflates it whether or not the other thread gets there in time.
    static void replaceAccounts(int count) {
        for (int i = 0; i < count; i++) {
            Account next = new Account();
            next.hashCode();
            account = next;
            next.deposit();
        }
    }

    static void checkMemoryStaysFlat() throws IOException {
        replaceAccounts(3_000_000);
        long before = residentKib();
        replaceAccounts(10_000_000);
        long growth = residentKib() - before;
        if (growth > 32 * 1024) {
            throw new AssertionError("grew by " + growth + " KiB");
        }
    }

    public static void main(String[] args) throws Exception {
        String mode = args.length == 0 ? "wait" : args[0];
        Thread teller = null;
        for (int i = mode.equals("many") ? 1 : 2; i > 0; i--) {
            teller = new Thread(
                () -> {
                    while (!closed) {
                        account.deposit();
                    }
                },
                "teller"
            );
            teller.setDaemon(true);
            teller.start();
        }
        if (mode.equals("many")) {
            checkMemoryStaysFlat();
        }
        for (int i = 0; i < 30; i++) {
            Thread.sleep(10);
            if (mode.equals("collect")) {
                System.gc();
            } else if (mode.equals("trace")) {
                teller.getStackTrace();
            }
        }
        closed = true;
    }
}
