import java.lang.invoke.VarHandle;
import java.util.*;
import java.util.function.*;

/** Two threads race over arrays of fresh cells; outcomes that JLS chapter 17 forbids are counted. */
public class Litmus {
    static final int CELLS = 20_000, ROUNDS = 15;

    static class Frozen {
        final int[] values;

        Frozen(int v) {
            values = new int[] { v, v };
        }
    }

    static class Cell {
        volatile int x, y;
        volatile long wide;
        int a, b, first, second;
        Frozen frozen;
        Object object;
    }

    static volatile int progress0, progress1;

    /** Keeps the two sides close together, without spinning for long when they share a processor. */
    static void side(int side, Cell[] cells, Consumer<Cell> action) {
        for (int i = 0; i < cells.length; i++) {
            if (side == 0) {
                progress0 = i;
            } else {
                progress1 = i;
            }
            if (i % 16 == 0) {
                for (int spin = 0; spin < 30 && (side == 0 ? progress1 : progress0) < i; spin++) {
                    Thread.onSpinWait();
                }
            }
            action.accept(cells[i]);
        }
    }

    static void test(String name, Consumer<Cell> left, Consumer<Cell> right, Predicate<Cell> forbidden)
        throws InterruptedException {
        long violations = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Cell[] cells = new Cell[CELLS];
            Arrays.setAll(cells, i -> new Cell());
            progress0 = progress1 = -1;
            Thread other = new Thread(() -> side(1, cells, right));
            other.start();
            while (progress1 < 0) {
                Thread.yield();
            }
            side(0, cells, left);
            other.join();
            for (Cell cell : cells) {
                if (forbidden.test(cell)) {
                    violations++;
                }
            }
        }
        System.out.println(name + ": " + violations + " forbidden outcomes in " + CELLS * ROUNDS);
    }

    public static void main(String[] args) throws InterruptedException {
        test(
            "store buffering",
            c -> {
                c.x = 1;
                c.first = c.y;
            },
            c -> {
                c.y = 1;
                c.second = c.x;
            },
            c -> c.first + c.second == 0
        );
        test(
            "full fences",
            c -> {
                c.a = 1;
                VarHandle.fullFence();
                c.first = c.b;
            },
            c -> {
                c.b = 1;
                VarHandle.fullFence();
                c.second = c.a;
            },
            c -> c.first + c.second == 0
        );
        test(
            "message passing",
            c -> {
                c.a = 1;
                c.x = 1;
            },
            c -> {
                c.b = c.a;
                c.first = c.x;
                c.second = c.a;
            },
            c -> c.first > c.second
        );
        test(
            "torn long",
            c -> c.wide = -1,
            c -> {
                long seen = c.wide;
                c.first = seen == 0 || seen == -1 ? 0 : 1;
            },
            c -> c.first != 0
        );
        test(
            "final fields",
            c -> c.frozen = new Frozen(7),
            c -> {
                Frozen f = c.frozen;
                c.first = f == null ? 7 : f.values[1];
            },
            c -> c.first != 7
        );
        test(
            "racy publication",
            c -> c.object = new long[5],
            c -> {
                Object o = c.object;
                c.first = o == null ? 5 : ((long[]) o).length + (int) ((long[]) o)[4];
            },
            c -> c.first != 5
        );
        test(
            "monitor",
            c -> {
                synchronized (c) {
                    c.a++;
                    c.b++;
                }
            },
            c -> {
                synchronized (c) {
                    c.first = c.a++ - c.b++;
                }
            },
            c -> c.first != 0 || c.a != 2
        );
    }
}
