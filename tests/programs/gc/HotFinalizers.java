import java.util.concurrent.atomic.AtomicInteger;

/** Every object with a finalizer is finalized once, also when compiled code makes or clones it and never uses it. */
public class HotFinalizers {
    static final int ROUNDS = 60_000;
    static final AtomicInteger finalized = new AtomicInteger();

    static class Base implements Cloneable {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static class Mortal extends Base {
        @SuppressWarnings("deprecation")
        @Override
        protected void finalize() {
            finalized.incrementAndGet();
        }
    }

    static void make(boolean isMortal) throws CloneNotSupportedException {
        Base original = isMortal ? new Mortal() : new Base();
        original.copy();
    }

    public static void main(String[] args) throws CloneNotSupportedException, InterruptedException {
        for (int i = 0; i < 3 * ROUNDS; i++) {
            make(i >= ROUNDS && i % 2 == 0);
        }
        for (int attempt = 0; attempt < 100 && finalized.get() < 2 * ROUNDS; attempt++) {
            System.gc();
            System.runFinalization();
            Thread.sleep(10);
        }
        System.out.println("finalized " + finalized);
    }
}
