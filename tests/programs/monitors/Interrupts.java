import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Interrupts before, during and racing with wait, sleep, join and park; a notification is never swallowed by one. */
public class Interrupts {
    interface Blocker {
        void block() throws InterruptedException;
    }

    static final Object LOCK = new Object();

    static String outcome(Blocker blocker) {
        try {
            blocker.block();
            return "returned, flag " + Thread.interrupted();
        } catch (InterruptedException e) {
            return "threw, flag " + Thread.interrupted();
        }
    }

    static void race(String name, Blocker blocker) throws Exception {
        Thread.currentThread().interrupt();
        System.out.println(name + " when already interrupted: " + outcome(blocker));
        Map<String, Integer> outcomes = new TreeMap<>();
        Semaphore ready = new Semaphore(0);
        Thread target = new Thread(() -> {
            for (int i = 0; i < 500; i++) {
                ready.release();
                outcomes.merge(outcome(blocker), 1, Integer::sum);
            }
        });
        target.start();
        for (int i = 0; i < 500; i++) {
            ready.acquire();
            for (int spin = (i % 50) * 20; spin > 0; spin--) {
                Thread.onSpinWait();
            }
            target.interrupt();
        }
        target.join();
        System.out.println(name + " racing: " + outcomes);
    }

    /**
     * Two threads wait for one ticket; one is interrupted as the ticket is announced with notify. Someone must get it.
     */
    static int notifyAgainstInterrupt(int round) throws Exception {
        int[] tickets = { 0 }, waiting = { 0 };
        Semaphore taken = new Semaphore(0);
        Runnable waiter = () ->
            outcome(() -> {
                synchronized (LOCK) {
                    waiting[0]++;
                    while (tickets[0] == 0) {
                        LOCK.wait();
                    }
                    tickets[0]--;
                    taken.release();
                }
            });
        Thread[] threads = { new Thread(waiter), new Thread(waiter) };
        for (Thread thread : threads) {
            thread.start();
        }
        for (boolean announced = false; !announced; Thread.yield()) {
            synchronized (LOCK) {
                if (waiting[0] < 2) {
                    continue;
                }
                if (round % 4 < 2) {
                    threads[round % 2].interrupt();
                }
                tickets[0]++;
                LOCK.notify();
                if (round % 4 >= 2) {
                    threads[round % 2].interrupt();
                }
                announced = true;
            }
        }
        taken.acquire();
        for (Thread thread : threads) {
            thread.interrupt();
            thread.join();
        }
        return 1 - tickets[0];
    }

    public static void main(String[] args) throws Exception {
        race("wait", () -> {
            synchronized (LOCK) {
                while (true) {
                    LOCK.wait();
                }
            }
        });
        race("timed wait", () -> {
            synchronized (LOCK) {
                while (true) {
                    LOCK.wait(1);
                }
            }
        });
        race("sleep", () -> Thread.sleep(Long.MAX_VALUE));
        race("join", Thread.currentThread()::join);
        race("park", () -> {
            while (!Thread.currentThread().isInterrupted()) {
                LockSupport.park();
            }
        });
        int served = 0;
        for (int round = 0; round < 200; round++) {
            served += notifyAgainstInterrupt(round);
        }
        System.out.println("tickets served " + served);
        Thread entering = new Thread(() -> {
            synchronized (LOCK) {
                System.out.println("entered, flag " + Thread.currentThread().isInterrupted());
            }
        });
        synchronized (LOCK) {
            entering.start();
            while (entering.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
            entering.interrupt();
            Thread.sleep(30);
            System.out.println("monitor entry ignores interrupts");
        }
        entering.join();
        LockSupport.unpark(Thread.currentThread());
        System.out.println("permit: " + outcome(LockSupport::park));
    }
}
