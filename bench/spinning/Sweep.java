// flags: -Xmx256m

/** Four threads compete for a monitor, at each length of critical section, and work as long outside it. */
public class Sweep {
    static final int THREADS = 4;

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

    static void run(int steps) throws Exception {
        Shared shared = new Shared();
        try (Harness.Team team = new Harness.Team(THREADS, (id, n) -> compete(shared, id, steps))) {
            Harness.timeWithCpu("steps-" + steps, 10 + 200_000 / steps, n -> {
                shared.remaining = n;
                shared.state = 1;
                Harness.check(team.run(n) == n, "two threads were inside the lock at once");
                return shared.state;
            });
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.4);
        for (int steps : new int[] {10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000}) {
            if (Harness.selected("steps-" + steps)) {
                run(steps);
            }
        }
    }
}
