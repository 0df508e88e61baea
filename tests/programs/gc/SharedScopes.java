// flags: --add-modules jdk.incubator.foreign
import java.lang.reflect.Method;
import java.nio.ByteBuffer;

/** Closing a shared scope stops a hot loop that reads its memory, before that memory is unmapped. */
public class SharedScopes {
    static final int SIZE = 40 << 20;
    static volatile long sink;

    static void readUntilClosed(ByteBuffer buffer) {
        try {
            while (true) {
                long sum = 0;
                for (int i = 0; i < SIZE; i += 64) {
                    sum += buffer.get(i);
                }
                sink = sum;
            }
        } catch (IllegalStateException e) {
            System.out.println("the reader was stopped");
        }
    }

    /** HotSpot refuses to close the scope if it finds the reader in the middle of an access. */
    static void close(AutoCloseable scope) throws Exception {
        while (true) {
            try {
                scope.close();
                return;
            } catch (IllegalStateException e) {
                Thread.yield();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        // By reflection, so that this compiles without the incubating module.
        Class<?> scopeType = Class.forName("jdk.incubator.foreign.ResourceScope");
        Class<?> segmentType = Class.forName("jdk.incubator.foreign.MemorySegment");
        Method allocate = segmentType.getMethod("allocateNative", long.class, scopeType);
        for (int round = 0; round < 5; round++) {
            AutoCloseable scope = (AutoCloseable) scopeType.getMethod("newSharedScope").invoke(null);
            Object segment = allocate.invoke(null, SIZE, scope);
            ByteBuffer buffer = (ByteBuffer) segmentType.getMethod("asByteBuffer").invoke(segment);
            Thread reader = new Thread(() -> readUntilClosed(buffer));
            reader.start();
            Thread.sleep(150);
            close(scope);
            reader.join();
        }
    }
}
