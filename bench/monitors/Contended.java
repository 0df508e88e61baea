// flags: -Xmx256m

/**
 * Threads compete for one monitor until a shared quota of critical sections is used up, and work
 * as long outside the lock as inside it. The figure is wall time per critical section.
 */
public class Contended {
    static final class Shared {
        int remaining;
        long state;
    }

    static long compete(Shared shared, int id, int steps) {
        long own = id;
        int entered = 0;
        while (true) {
            synchronized (shared) {
                if (shared.remaining == 0) {
                    break;
                }
                shared.remaining--;
                shared.state = Harness.spin(shared.state, steps);
            }
            entered++;
            own = Harness.spin(own, steps);
        }
        Harness.sink = own;
        return entered;
    }

    static void run(String length, int steps, int checkOps) throws Exception {
        for (int threads : new int[] { 2, 4, 16, 64 }) {
            String name = length + "-t" + threads;
            if (!Harness.selected(name)) {
                continue;
            }
            Shared shared = new Shared();
            try (Harness.Team team = new Harness.Team(threads, (id, n) -> compete(shared, id, steps))) {
                Harness.timeWithCpu(name, checkOps, n -> {
                    shared.remaining = n;
                    shared.state = threads;
                    Harness.check(team.run(n) == n, "two threads were inside the lock at once");
                    return shared.state;
                });
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.3);
        run("short", 10, 20_000); // about 20 ns
        run("medium", 500, 1_000); // about 1 us
        run("long", 25_000, 40); // about 50 us
    }
}
