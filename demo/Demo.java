/** Three small workloads, each of which leans on one of the VM's mechanisms. Name one on the command line. */
public class Demo {
    private static final Object LOCK = new Object();
    private static long total;

    private static native int mix(int value);

    public static void main(String[] args) throws InterruptedException {
        long start = System.nanoTime();
        String outcome = switch (args[0]) {
            case "lock" -> contend(4, 10_000_000);
            case "heap" -> churn(400_000, 10_000_000);
            case "native" -> callNative(50_000_000);
            default -> throw new IllegalArgumentException("no workload named " + args[0]);
        };
        System.out.printf("%s in %d ms%n", outcome, (System.nanoTime() - start) / 1_000_000);
    }

    private static String contend(int threadCount, int rounds) throws InterruptedException {
        Thread[] threads = new Thread[threadCount];
        for (int i = 0; i < threadCount; i++) {
            threads[i] = new Thread(() -> {
                for (int round = 0; round < rounds; round++) {
                    synchronized (LOCK) {
                        total++;
                    }
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return String.format("%d threads took one lock %,d times", threadCount, total);
    }

    private static final class Account {
        int[] latest = { 0 };
    }

    /** The accounts grow old, and each store makes one of them point to a young object. */
    private static String churn(int accountCount, int stores) {
        Account[] accounts = new Account[accountCount];
        java.util.Arrays.setAll(accounts, i -> new Account());
        for (int i = 0; i < stores; i++) {
            Account account = accounts[(int) (((long) i * 7919) % accountCount)];
            account.latest = new int[] { account.latest[0] + 1 };
        }
        long found = java.util.Arrays.stream(accounts).mapToLong(account -> account.latest[0]).sum();
        return String.format("%,d young objects were stored into %,d old ones", found, accountCount);
    }

    /** Another thread keeps stopping the caller, which must notice although its transitions have no fence. */
    private static String callNative(int calls) throws InterruptedException {
        System.loadLibrary("demo");
        Thread caller = new Thread(() -> {
            int value = 1;
            for (int i = 0; i < calls; i++) {
                value = mix(value);
            }
        });
        caller.start();
        int samples = 0;
        for (; caller.isAlive(); samples++) {
            caller.getStackTrace();
            caller.join(5);
        }
        return String.format("a thread called C %,d times while another took its stack trace %d times", calls, samples);
    }
}
