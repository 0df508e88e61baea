// flags: -Xmx256m

/**
 * The owner sleeps for a millisecond while it holds the lock, so spinning for it is pure waste and
 * shows in the CPU figure. In the "rare" case only one section in 2000 sleeps and the rest are
 * short: spinning usually pays, but has to give up in time.
 */
public class SleepingOwner {
    static final class Shared {
        int remaining;
        long state;
    }

    static long compete(Shared shared, int id, int sleepEvery) throws InterruptedException {
        long own = id;
        int entered = 0;
        while (true) {
            synchronized (shared) {
                if (shared.remaining == 0) {
                    break;
                }
                long before = shared.state;
                if (--shared.remaining % sleepEvery == 0) {
                    Thread.sleep(1);
                }
                shared.state = Harness.spin(before, 20);
            }
            entered++;
            own = Harness.spin(own, sleepEvery == 1 ? 5_000 : 50);
        }
        Harness.sink = own;
        return entered;
    }

    static void run(String name, int threads, int sleepEvery) throws Exception {
        if (!Harness.selected(name)) {
            return;
        }
        Shared shared = new Shared();
        try (Harness.Team team = new Harness.Team(threads, (id, n) -> compete(shared, id, sleepEvery))) {
            Harness.timeWithCpu(name, 10 * sleepEvery, n -> {
                shared.remaining = n;
                shared.state = threads;
                Harness.check(team.run(n) == n, "two threads were inside the lock at once");
                return shared.state;
            });
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.0);
        run("rare-t8", 8, 2_000);
        run("always-t4", 4, 1);
        run("always-t16", 16, 1);
    }
}
