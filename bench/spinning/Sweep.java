// flags: -Xmx256m
import java.util.Scanner;

/**
 * Four threads compete for a monitor, with -Dsteps=N of work inside it and as many outside.
 *
 * With -Don.request=true it reads lines of "steps sections" instead, and answers each with the nanoseconds that so many
 * sections took. Several VMs can so take turns every few milliseconds.
 */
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

    static long runSections(Harness.Team team, Shared shared, int sections) throws InterruptedException {
        shared.remaining = sections;
        shared.state = 1;
        Harness.check(team.run(sections) == sections, "two threads were inside the lock at once");
        return shared.state;
    }

    static void run(int steps) throws Exception {
        Shared shared = new Shared();
        try (Harness.Team team = new Harness.Team(THREADS, (id, n) -> compete(shared, id, steps))) {
            Harness.timeWithCpu("steps-" + steps, 10 + 200_000 / steps, n -> runSections(team, shared, n));
        }
    }

    /** Each length gets a new monitor and new threads. */
    static void serve(Scanner requests) throws Exception {
        int wanted = requests.nextInt();
        while (wanted > 0) {
            int steps = wanted;
            Shared shared = new Shared();
            try (Harness.Team team = new Harness.Team(THREADS, (id, n) -> compete(shared, id, steps))) {
                while (wanted == steps) {
                    int sections = requests.nextInt();
                    long start = System.nanoTime();
                    Harness.sink = runSections(team, shared, sections);
                    System.out.println(System.nanoTime() - start);
                    wanted = requests.hasNextInt() ? requests.nextInt() : 0;
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.4);
        if (Boolean.getBoolean("on.request")) {
            serve(new Scanner(System.in));
        } else {
            run(Integer.getInteger("steps", 300));
        }
    }
}
