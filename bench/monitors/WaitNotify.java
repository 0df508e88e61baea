// flags: -Xmx256m

/** Object.wait and notify: a round trip between two threads, and items through a bounded buffer. */
public class WaitNotify {
    static final class Table {
        int turn;
        long ball;

        synchronized void hit(int player) throws InterruptedException {
            while (turn != player) {
                wait();
            }
            ball = ball * 31 + player + 1;
            turn = 1 - player;
            notify();
        }
    }

    static final class Buffer {
        private final long[] items = new long[16];
        private int head, size;

        synchronized void put(long item) throws InterruptedException {
            while (size == items.length) {
                wait();
            }
            items[(head + size++) % items.length] = item;
            notifyAll();
        }

        synchronized long take() throws InterruptedException {
            while (size == 0) {
                wait();
            }
            long item = items[head];
            head = (head + 1) % items.length;
            size--;
            notifyAll();
            return item;
        }
    }

    static void pingPong() throws Exception {
        Table table = new Table();
        Harness.Member player = (id, n) -> {
            for (int i = 0; i < n; i++) {
                table.hit(id);
            }
            return 0;
        };
        try (Harness.Team team = new Harness.Team(2, player)) {
            Harness.timeWithCpu("pingpong", 200, n -> {
                table.ball = 0;
                team.run(n);
                return table.ball;
            });
        }
    }

    static void buffer(String name, int pairs) throws Exception {
        Buffer buffer = new Buffer();
        Harness.Member member = (id, n) -> {
            long sum = 0;
            for (int i = id / 2; i < n; i += pairs) {
                if (id % 2 == 0) {
                    buffer.put(i);
                } else {
                    sum += buffer.take();
                }
            }
            return sum;
        };
        try (Harness.Team team = new Harness.Team(2 * pairs, member)) {
            Harness.timeWithCpu(name, 2_000, n -> {
                long sum = team.run(n);
                Harness.check(sum == ((long) n * (n - 1)) / 2, "an item was lost or duplicated");
                return sum;
            });
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.9);
        pingPong();
        buffer("buffer-1x1", 1);
        buffer("buffer-4x4", 4);
    }
}
