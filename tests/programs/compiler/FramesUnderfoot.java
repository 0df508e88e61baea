import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntFunction;

/** Compiled frames whose assumptions break while they wait in a call, for a lock or at a loop's poll. */
public class FramesUnderfoot {
    static final int ROUNDS = 40_000;
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle EPOCH = SITE.dynamicInvoker();
    static final Object LOCK = new Object();

    record Pair(long whole, double fraction) {}

    static int epoch() {
        try {
            return (int) EPOCH.invokeExact();
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static void advance() {
        SITE.setTarget(MethodHandles.constant(int.class, epoch() + 1));
        MutableCallSite.syncAll(new MutableCallSite[] { SITE });
    }

    /** Too deep to be inlined. Breaks every caller's code in round 0, and moves the objects. */
    static int descend(int round, int depth) {
        if (depth > 0) {
            return descend(round, depth - 1) + 1;
        }
        if (round == 0) {
            advance();
            System.gc();
        }
        return 0;
    }

    static double fraction(int round, int depth) {
        return depth == 0 ? descend(round, 12) + 0.25 : fraction(round, depth - 1) / 2;
    }

    static long[] array(int round, int depth) {
        return depth == 0 ? new long[] { descend(round, 12), -1L << 40 } : array(round, depth - 1);
    }

    static int failure(int round, int depth) {
        if (depth == 0 && descend(round, 12) > 0 && round % 64 == 0) {
            throw new IllegalStateException("round " + round);
        }
        return depth == 0 ? 1 : failure(round, depth - 1) + 1;
    }

    static String withDouble(int round) {
        Pair pair = new Pair((1L << 50) + epoch(), round + 0.5);
        synchronized (pair) {
            double result = pair.fraction() * fraction(round, 6);
            return round > 0 ? "" : result + " " + pair.whole() + " " + epoch() + " " + Thread.holdsLock(pair);
        }
    }

    static String withReference(int round) {
        int before = epoch();
        synchronized (LOCK) {
            long[] result = array(round, 6);
            return round > 0 ? "" : before + " " + result[0] + " " + result[1] + " " + epoch();
        }
    }

    static String withException(int round) {
        float before = epoch() + 0.5f;
        try {
            return failure(round, 6) > 0 ? "" : "nothing";
        } catch (IllegalStateException e) {
            return round > 0 ? "" : before + " " + e.getMessage() + " " + epoch();
        }
    }

    /** In round 0 a branch that was never taken needs the comparison's result. */
    static String withComparison(int round) {
        double value = round == 0 ? Double.NaN : round;
        int kind = (long) round << 33 > 0L ? 1 : 2;
        kind += value >= 1.0 ? 10 : 20;
        kind += (float) value < 1e9f ? 100 : 200;
        return round > 0 ? "" : "kind " + kind;
    }

    static void countDown(IntFunction<String> body) {
        String last = "";
        for (int round = ROUNDS; round >= 0; round--) {
            last = body.apply(round);
        }
        System.out.println(last + " " + Thread.holdsLock(LOCK));
    }

    static volatile int seen;

    static int lockedEpoch() {
        int before = epoch();
        synchronized (LOCK) {
            return epoch() - before;
        }
    }

    static void breakWhileBlocked() throws InterruptedException {
        for (int round = 0; round < ROUNDS; round++) {
            seen = lockedEpoch();
        }
        Thread waiter = new Thread(() -> seen = lockedEpoch());
        synchronized (LOCK) {
            waiter.start();
            while (waiter.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
            advance();
        }
        waiter.join();
        System.out.println("epochs passed while blocked: " + seen);
    }

    static void breakWhileLooping() throws InterruptedException {
        int start = epoch();
        CountDownLatch running = new CountDownLatch(1);
        Thread spinner = new Thread(() -> {
            long odd = 1;
            running.countDown();
            while (epoch() == start) {
                odd = odd * 3 + 2;
            }
            seen = (int) odd & 1;
        });
        spinner.start();
        running.await();
        Thread.sleep(100);
        advance();
        spinner.join();
        System.out.println("the loop ended with parity " + seen);
    }

    public static void main(String[] args) throws InterruptedException {
        countDown(FramesUnderfoot::withDouble);
        countDown(FramesUnderfoot::withReference);
        countDown(FramesUnderfoot::withException);
        countDown(FramesUnderfoot::withComparison);
        breakWhileBlocked();
        breakWhileLooping();
    }
}
