// native: NativeThreads.c
// flags: -Xmx48m
import java.util.*;
import java.util.concurrent.*;

/** Collections go on while threads are blocked in native code, cross the boundary rapidly, or hold critical arrays. */
public class NativeThreads {
    static {
        System.loadLibrary("NativeThreads");
    }

    static native int[] blockUntilReleased(int[] kept);

    static native int blockedCount();

    static native void release();

    static native Object echo(Object value);

    static native void addCritical(int[] target, int[] source);

    static volatile boolean stop;
    static Object sink;

    static void churn(int rounds) {
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < 2000; i++) {
                sink = new byte[4000];
            }
            if (round % 8 == 7) {
                System.gc();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newCachedThreadPool();
        List<Future<String>> results = new ArrayList<>();
        for (int t = 0; t < 3; t++) {
            int id = t;
            results.add(
                pool.submit(() -> {
                    int[] kept = { id, 10 };
                    return (blockUntilReleased(kept) == kept) + " " + Arrays.toString(kept);
                })
            );
        }
        while (blockedCount() < 3) {
            Thread.sleep(1);
        }
        results.add(
            pool.submit(() -> {
                int wrong = 0;
                for (int i = 0; !stop; i++) {
                    int[] fresh = { i };
                    if (echo(fresh) != fresh || ((int[]) echo(fresh))[0] != i) {
                        wrong++;
                    }
                }
                return "wrong echoes " + wrong;
            })
        );
        results.add(
            pool.submit(() -> {
                int wrong = 0;
                do {
                    int[] target = new int[3000], source = new int[3000];
                    Arrays.fill(source, 2);
                    for (int i = 0; i < 5; i++) {
                        addCritical(target, source);
                    }
                    if (Arrays.stream(target).sum() != 30_000) {
                        wrong++;
                    }
                } while (!stop);
                return "lost critical updates " + wrong;
            })
        );
        churn(80);
        stop = true;
        release();
        for (Future<String> result : results) {
            System.out.println(result.get());
        }
        pool.shutdown();
    }
}
