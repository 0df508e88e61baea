import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Thread.State, lock ownership and deadlock detection as reported by Thread and ThreadMXBean. */
public class ThreadStates {
    interface Body {
        void run() throws Exception;
    }

    static final ThreadMXBean BEAN = ManagementFactory.getThreadMXBean();

    static class Left {}

    static class Right {}

    static Thread start(String name, Body body) {
        Thread thread = new Thread(
            () -> {
                try {
                    body.run();
                } catch (Exception e) {
                    /* interrupted: the thread ends */
                }
            },
            name
        );
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static String describe(Thread thread) {
        ThreadInfo info = BEAN.getThreadInfo(new long[] { thread.getId() }, true, true)[0];
        return (
            info.getThreadState() +
            " on " +
            (info.getLockInfo() == null ? null : info.getLockInfo().getClassName()) +
            " owner " +
            info.getLockOwnerName() +
            " holds " +
            Arrays.stream(info.getLockedMonitors())
                .map(m -> m.getClassName() + "@" + m.getLockedStackFrame().getLineNumber())
                .toList() +
            " synchronizers " +
            info.getLockedSynchronizers().length
        );
    }

    /** Waits until the thread has stayed in the state for a while, so that passing through it does not count. */
    static void report(Thread thread, Thread.State state) throws InterruptedException {
        for (int steady = 0; steady < 20; Thread.sleep(1)) {
            steady = thread.getState() == state ? steady + 1 : 0;
        }
        System.out.println(thread.getName() + ": " + describe(thread));
    }

    static List<String> names(long[] ids) {
        return ids == null
            ? null
            : Arrays.stream(BEAN.getThreadInfo(ids)).map(ThreadInfo::getThreadName).sorted().toList();
    }

    public static void main(String[] args) throws Exception {
        Object left = new Left(), right = new Right();
        System.out.println(
            new Thread().getState() +
            " " +
            Thread.currentThread().getState() +
            " " +
            names(BEAN.findDeadlockedThreads())
        );
        report(start("sleeper", () -> Thread.sleep(1_000_000)), Thread.State.TIMED_WAITING);
        report(
            start("parker", () -> {
                while (true) {
                    LockSupport.park(right);
                }
            }),
            Thread.State.WAITING
        );
        report(
            start("timed parker", () -> {
                while (true) {
                    LockSupport.parkNanos(left, Long.MAX_VALUE);
                }
            }),
            Thread.State.TIMED_WAITING
        );
        boolean[] go = { false };
        Thread waiter = start("waiter", () -> {
            synchronized (right) {
                synchronized (left) {
                    while (!go[0]) {
                        left.wait();
                    }
                }
            }
        });
        report(waiter, Thread.State.WAITING);
        synchronized (left) {
            go[0] = true;
            left.notify();
            report(waiter, Thread.State.BLOCKED);
        }
        waiter.join();
        System.out.println(
            waiter.getState() +
            " " +
            waiter.isAlive() +
            " " +
            BEAN.getThreadInfo(waiter.getId()) +
            " " +
            waiter.getStackTrace().length
        );
        try {
            waiter.start();
        } catch (IllegalThreadStateException e) {
            System.out.println(e);
        }

        Phaser both = new Phaser(3);
        Thread a = start("a", () -> {
            synchronized (left) {
                both.arriveAndAwaitAdvance();
                synchronized (right) {
                    go[0] = false;
                }
            }
        });
        Thread b = start("b", () -> {
            synchronized (right) {
                both.arriveAndAwaitAdvance();
                synchronized (left) {
                    go[0] = false;
                }
            }
        });
        both.arriveAndAwaitAdvance();
        report(a, Thread.State.BLOCKED);
        report(b, Thread.State.BLOCKED);
        Lock lock = new ReentrantLock();
        Thread c = start("c", () -> {
            lock.lock();
            both.arriveAndAwaitAdvance();
            synchronized (go) {
                go[0] = false;
            }
        });
        Thread d = start("d", () -> {
            synchronized (go) {
                both.arriveAndAwaitAdvance();
                lock.lock();
            }
        });
        both.arriveAndAwaitAdvance();
        while (!((ReentrantLock) lock).hasQueuedThread(d)) {
            Thread.sleep(1);
        }
        report(c, Thread.State.BLOCKED);
        report(d, Thread.State.WAITING);
        System.out.println(
            "monitors only " +
            names(BEAN.findMonitorDeadlockedThreads()) +
            ", all " +
            names(BEAN.findDeadlockedThreads())
        );
    }
}
