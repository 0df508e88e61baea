// flags: -Xmx256m

/**
 * The longest any thread waits to enter a busy monitor (1 us inside, 0.2 us outside). A thread
 * that starves outright shows as the length of the measurement: 800 ms at bench.seconds=1.
 */
public class Fairness {
    static final class Shared {
        long entries, state, worstWait;
    }

    static volatile long deadline;

    static long compete(Shared shared, int id) {
        long own = id, entered = 0;
        for (long asked = System.nanoTime(); asked - deadline < 0; asked = System.nanoTime()) {
            synchronized (shared) {
                shared.worstWait = Math.max(shared.worstWait, System.nanoTime() - asked);
                shared.state = Harness.spin(shared.state, 500);
                shared.entries++;
            }
            entered++;
            own = Harness.spin(own, 100);
        }
        Harness.sink = own;
        return entered;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.0);
        for (int threads : new int[] { 4, 16, 64 }) {
            String name = "worst-wait-t" + threads;
            if (!Harness.selected(name)) {
                continue;
            }
            Shared shared = new Shared();
            try (Harness.Team team = new Harness.Team(threads, (id, n) -> compete(shared, id))) {
                for (int fifths : new int[] { 1, 4 }) { // Warm-up, then measurement.
                    shared.entries = shared.worstWait = 0;
                    deadline = System.nanoTime() + (Harness.caseNanos() * fifths) / 5;
                    long entered = team.run(1);
                    Harness.check(entered == shared.entries, "two threads were inside the lock at once");
                }
            }
            Harness.report(name, shared.worstWait / 1e6, "ms", "-");
        }
    }
}
