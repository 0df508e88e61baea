import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Takes a fresh read lock with ever more stack left. A second reader counts itself in the lock and then calls deeper, to
 * note that in a thread local. Wherever the overflow strikes, both or neither must have happened.
 */
public class OverflowInsideLocks {
    static final int ATTEMPTS = 200;
    static final int ROUNDS = 40;
    static final ReentrantReadWriteLock[][] LOCKS = new ReentrantReadWriteLock[ROUNDS][ATTEMPTS];
    static int attempts;
    static int overflows;

    static void descend(ReentrantReadWriteLock[] locks) {
        try {
            descend(locks);
        } catch (StackOverflowError e) {
            overflows++;
        }
        if (attempts < ATTEMPTS) {
            locks[attempts++].readLock().lock();
        }
    }

    static ReentrantReadWriteLock lockWithOneReader() {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        lock.readLock().lock();
        return lock;
    }

    static void readAsSecond(ReentrantReadWriteLock rehearsed) {
        // The library's initialisers could not be run again if they failed.
        rehearsed.readLock().lock();
        int halfTaken = 0;
        for (ReentrantReadWriteLock[] locks : LOCKS) {
            attempts = 0;
            descend(locks);
            for (ReentrantReadWriteLock lock : locks) {
                halfTaken += lock.getReadLockCount() - 1 - lock.getReadHoldCount();
            }
        }
        System.out.println("overflowed: " + (overflows > 0) + ", half taken: " + halfTaken);
    }

    public static void main(String[] args) throws InterruptedException {
        for (ReentrantReadWriteLock[] locks : LOCKS) {
            for (int i = 0; i < ATTEMPTS; i++) {
                locks[i] = lockWithOneReader();
            }
        }
        ReentrantReadWriteLock rehearsed = lockWithOneReader();
        Thread thread = new Thread(null, () -> readAsSecond(rehearsed), "descender", 300_000);
        thread.start();
        thread.join();
    }
}
