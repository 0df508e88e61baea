import java.util.*;
import java.util.function.*;

/** Objects and locks that a compiler can remove must reappear, with identity and state, when a rare path needs them. */
public class EscapeAnalysis {
    static final class Point {
        int x;
        long y;
        double z;
        byte b;
        char c;
        float f;
        Object link;

        Point(int x) {
            this.x = x;
            y = (x * 3L) << 32;
            z = x / 4.0;
            b = (byte) x;
            c = (char) -x;
            f = x;
        }
    }

    static final class Counter {
        int count;

        synchronized int add(int x, boolean rare) {
            count += x;
            if (rare) {
                escaped = this;
            }
            return rare && Thread.holdsLock(this) ? -count : count;
        }
    }

    static final int LAST = 200_000;
    static Object escaped;

    static String text(Object o) {
        return o instanceof Point p
            ? "(" + p.x + " " + p.y + " " + p.z + " " + p.b + " " + (int) p.c + " " + p.f + ")"
            : String.valueOf(o);
    }

    static long note(Object... values) {
        escaped = Arrays.stream(values).map(EscapeAnalysis::text).toList();
        return 1;
    }

    static long fields(int i) {
        Point p = new Point(i);
        p.x += 2;
        p.b += 100;
        if (i == LAST) {
            note(p);
        }
        p.y++;
        return p.x + p.y + p.b;
    }

    static long cycle(int i) {
        Point a = new Point(i), b = new Point(i + 1), alias = a;
        a.link = b;
        b.link = a;
        if (i == LAST) {
            alias.x = -1;
            note(a, a.link, ((Point) a.link).link == alias);
        }
        return a.x + b.x;
    }

    static long arrays(int i) {
        long[] longs = { i, -i };
        byte[] bytes = { (byte) i, 1, 2 };
        Object[] objects = { longs, bytes, null };
        longs[1] *= 5;
        if (i == LAST) {
            note(Arrays.deepToString(objects), objects[0] == longs);
        }
        return longs[1] + bytes[0];
    }

    static long merge(int i) {
        Point a = new Point(1), b = new Point(2), chosen = (i & 1) == 0 ? a : b;
        chosen.x += i;
        if (i == LAST) {
            note(a, b, chosen == a);
        }
        return a.x * 2L + b.x;
    }

    static long loopCarried(int i) {
        Point previous = null, current = new Point(i);
        for (int k = 0; k < 3; k++) {
            previous = current;
            current = new Point(previous.x + k);
            if (i == LAST && k == 1) {
                note(previous, current);
            }
        }
        return previous.x - current.y;
    }

    static long locks(int i) {
        Counter counter = new Counter();
        Object outer = new Object();
        long result;
        synchronized (outer) {
            synchronized (counter) {
                result = counter.add(i, false) + counter.add(1, i == LAST);
                if (i == LAST) {
                    outer.notify();
                    note(result, escaped == counter);
                }
            }
        }
        return i == LAST && (Thread.holdsLock(outer) || Thread.holdsLock(counter)) ? 0 : result;
    }

    static long handler(int i) {
        Point p = new Point(i);
        try {
            synchronized (p) {
                p.x = 5;
                p.x += 10 / (LAST - i);
                p.x++;
            }
        } catch (ArithmeticException e) {
            note(p, Thread.holdsLock(p));
        }
        return p.x;
    }

    static long boxes(int i) {
        Integer small = i & 63;
        Long big = i * 1000L;
        if (i == LAST) {
            note(small == Integer.valueOf(LAST & 63), big);
        }
        return small + big;
    }

    static long collected(int i) {
        Point p = new Point(i);
        p.link = new int[] { i, i }; // a real object that only a removed one refers to
        escaped = p.link;
        escaped = null;
        if (i % 50_000 == 0) {
            System.gc();
        }
        if (i == LAST) {
            note(p, Arrays.toString((int[]) p.link));
        }
        return ((int[]) p.link)[1];
    }

    /** Gives a background compiler the time to install its code. */
    static void pause() {
        java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
    }

    public static void main(String[] args) {
        for (IntToLongFunction kernel : List.<IntToLongFunction>of(
            EscapeAnalysis::fields,
            EscapeAnalysis::cycle,
            EscapeAnalysis::arrays,
            EscapeAnalysis::merge,
            EscapeAnalysis::loopCarried,
            EscapeAnalysis::locks,
            EscapeAnalysis::handler,
            EscapeAnalysis::boxes,
            EscapeAnalysis::collected
        )) {
            long sum = 0;
            for (int i = 1; i <= LAST; i++) {
                sum += kernel.applyAsLong(i);
                if (i % 45_000 == 0) {
                    pause();
                }
            }
            System.out.println(sum + " " + escaped);
        }
    }
}
