// flags: -Xmx64m
import java.util.*;
import java.util.concurrent.*;

/**
 * Collections must complete while other threads spin without calls or allocation, and must update the references those
 * threads hold.
 */
public class SpinningThreads {
    static volatile boolean stop;
    static Object sink;

    static class Node {
        Node next;
        int value;
    }

    static String emptyLoop() {
        int[] kept = { 1, 2, 3 };
        while (!stop) {}
        return Arrays.toString(kept);
    }

    static String countedLoops() {
        int[] data = new int[4096];
        Arrays.setAll(data, i -> i * i);
        long previous = 0, sum;
        do {
            sum = 0;
            for (int round = 0; round < 50; round++) {
                for (int i = 0; i < data.length; i++) {
                    sum += data[i] ^ round;
                }
            }
            if (previous != 0 && previous != sum) {
                return "sum changed";
            }
            previous = sum;
        } while (!stop);
        return "sum " + sum;
    }

    static String pointerChase() {
        Node first = new Node(), node = first;
        for (int i = 1; i < 1000; i++) {
            node = node.next = new Node();
            node.value = i;
        }
        node = node.next = first;
        int wrong = 0;
        for (long step = 0; !stop; step++, node = node.next) {
            if (node.value != step % 1000 || (node == first) != (node.value == 0)) {
                wrong++;
            }
        }
        return "wrong steps " + wrong;
    }

    static String floatingPoint() {
        double a = 1.5, b = 2.5, c = 3.5, d = 4.5;
        while (!stop) {
            for (int i = 0; i < 4000; i++) {
                double t = a;
                a = b;
                b = c;
                c = d;
                d = -t;
            }
        }
        return a + " " + b + " " + c + " " + d;
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static String recursion() {
        int result;
        do {
            result = fibonacci(24);
        } while (!stop && result == 46368);
        return "" + result;
    }

    static String switchLoop() {
        for (int state = 0;;) {
            switch (state) {
                case 0:
                    state = 2;
                    continue;
                case 1:
                    state = stop ? 3 : 0;
                    continue;
                case 2:
                    state = 1;
                    continue;
                default:
                    return "state " + state;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        List<Callable<String>> spinners = List.of(
            SpinningThreads::emptyLoop,
            SpinningThreads::countedLoops,
            SpinningThreads::pointerChase,
            SpinningThreads::floatingPoint,
            SpinningThreads::recursion,
            SpinningThreads::switchLoop
        );
        ExecutorService pool = Executors.newCachedThreadPool();
        for (Callable<String> spinner : spinners) {
            stop = false;
            Future<String> result = pool.submit(spinner);
            for (int round = 0; round < 6; round++) {
                Thread.sleep(10);
                for (int i = 0; i < 2000; i++) {
                    sink = new byte[8000];
                }
                if (round % 2 == 1) {
                    System.gc();
                }
            }
            stop = true;
            System.out.println(result.get());
        }
        pool.shutdown();
    }
}
