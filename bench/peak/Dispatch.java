// flags: -Xmx256m
import java.util.ArrayDeque;

/** Object-oriented code dominated by virtual calls. */
public class Dispatch {
    // ---- A priority scheduler whose tasks pass packets to each other. ----

    static final class Packet {
        int value, hops;
    }

    abstract static class Task {
        final ArrayDeque<Packet> inbox = new ArrayDeque<>();
        Task successor, alternative;
        int priority, waited;

        /** Handles the packet and says which task gets it next. */
        abstract Task handle(Packet packet);
    }

    static final class Device extends Task {
        int register = 1;

        @Override
        Task handle(Packet packet) {
            register = register * 1103515245 + 12345;
            packet.value ^= register >>> 8;
            return successor;
        }
    }

    static final class Router extends Task {
        @Override
        Task handle(Packet packet) {
            return (packet.value & 3) == 0 ? alternative : successor;
        }
    }

    static final class Worker extends Task {
        @Override
        Task handle(Packet packet) {
            for (int i = packet.hops & 3; i >= 0; i--) {
                packet.value = Integer.rotateLeft(packet.value, 5) + i;
            }
            return successor;
        }
    }

    static final class Throttle extends Task {
        int credit;

        @Override
        Task handle(Packet packet) {
            return ++credit % 3 == 0 ? this : successor;
        }
    }

    /** One operation runs one task. */
    static long scheduler(int n) {
        Task[] tasks = {
            new Device(),
            new Router(),
            new Worker(),
            new Throttle(),
            new Worker(),
            new Router(),
            new Device(),
            new Worker()
        };
        for (int i = 0; i < tasks.length; i++) {
            tasks[i].successor = tasks[(i + 1) % tasks.length];
            tasks[i].alternative = tasks[(i + 5) % tasks.length];
            tasks[i].priority = (i * 5) % 8;
            for (int k = 0; k < 2; k++) {
                tasks[i].inbox.add(new Packet());
            }
        }
        long sum = 0;
        for (int step = 0; step < n; step++) {
            Task best = null;
            for (Task task : tasks) {
                if (task.inbox.isEmpty()) {
                    continue;
                }
                task.waited++;
                if (best == null || task.priority + task.waited > best.priority + best.waited) {
                    best = task;
                }
            }
            best.waited = 0;
            Packet packet = best.inbox.remove();
            packet.hops++;
            best.handle(packet).inbox.add(packet);
            sum += packet.value;
        }
        return sum;
    }

    // ---- A tree-walking interpreter. ----

    interface Node {
        long eval(long[] frame);
    }

    record Const(long value) implements Node {
        public long eval(long[] frame) {
            return value;
        }
    }

    record Local(int slot) implements Node {
        public long eval(long[] frame) {
            return frame[slot];
        }
    }

    record Assign(int slot, Node value) implements Node {
        public long eval(long[] frame) {
            return frame[slot] = value.eval(frame);
        }
    }

    record Add(Node a, Node b) implements Node {
        public long eval(long[] frame) {
            return a.eval(frame) + b.eval(frame);
        }
    }

    record Mul(Node a, Node b) implements Node {
        public long eval(long[] frame) {
            return a.eval(frame) * b.eval(frame);
        }
    }

    record Rem(Node a, Node b) implements Node {
        public long eval(long[] frame) {
            return a.eval(frame) % b.eval(frame);
        }
    }

    record Less(Node a, Node b) implements Node {
        public long eval(long[] frame) {
            return a.eval(frame) < b.eval(frame) ? 1 : 0;
        }
    }

    record If(Node test, Node yes, Node no) implements Node {
        public long eval(long[] frame) {
            return test.eval(frame) != 0 ? yes.eval(frame) : no.eval(frame);
        }
    }

    record While(Node test, Node body) implements Node {
        public long eval(long[] frame) {
            while (test.eval(frame) != 0) {
                body.eval(frame);
            }
            return 0;
        }
    }

    record Block(Node... statements) implements Node {
        public long eval(long[] frame) {
            long last = 0;
            for (Node statement : statements) {
                last = statement.eval(frame);
            }
            return last;
        }
    }

    record Call(int function, Node argument) implements Node {
        public long eval(long[] frame) {
            return FUNCTIONS[function].eval(new long[] { argument.eval(frame), 0, 0 });
        }
    }

    static final Node X = new Local(0), I = new Local(1), SUM = new Local(2);
    static final Node[] FUNCTIONS = {
        // fib(x) = x < 2 ? x : fib(x - 1) + fib(x - 2)
        new If(
            new Less(X, new Const(2)),
            X,
            new Add(new Call(0, new Add(X, new Const(-1))), new Call(0, new Add(X, new Const(-2))))
        ),
        // main(x): while (i < 40) { sum = (sum * 31 + x + fib(i % 8)) % 1000003; i++ }; sum
        new Block(
            new While(
                new Less(I, new Const(40)),
                new Block(
                    new Assign(
                        2,
                        new Rem(
                            new Add(new Mul(SUM, new Const(31)), new Add(X, new Call(0, new Rem(I, new Const(8))))),
                            new Const(1_000_003)
                        )
                    ),
                    new Assign(1, new Add(I, new Const(1)))
                )
            ),
            SUM
        )
    };

    static long interpret(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += new Call(1, new Const(i)).eval(null);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.2);
        Harness.time("scheduler", 20_000, Dispatch::scheduler);
        Harness.time("ast-interpreter", 20, Dispatch::interpret);
    }
}
