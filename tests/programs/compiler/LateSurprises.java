// flags: -Xbatch
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Methods that become hot on tame arguments, and then meet those that each optimisation must not get wrong. */
public class LateSurprises {
    static final int[] EDGES = {
        0,
        1,
        -1,
        7,
        63,
        64,
        65,
        200,
        Integer.MAX_VALUE - 2,
        Integer.MAX_VALUE,
        Integer.MIN_VALUE,
        Integer.MIN_VALUE + 3
    };
    static final int[] NUMBERS = new java.util.Random(3).ints(200).toArray();
    static Object published;

    static final class Cell {
        int value;
        byte small;
        Cell next;
    }

    static long stridePastLimit(int limit) {
        long sum = 0;
        for (int i = limit - 60, steps = 0; i < limit && steps < 100; i += 4, steps++) {
            sum = sum * 3 + NUMBERS[i - (limit - 60)];
        }
        return sum;
    }

    static long offsetInTest(int start) {
        long sum = 0;
        for (int i = start; i + 3 < 150; i++) {
            sum += NUMBERS[i];
        }
        return sum;
    }

    static long scaledDownwards(int offset) {
        long sum = 0;
        for (int i = 40; i >= 0; i--) {
            sum = sum * 5 + NUMBERS[3 * i + offset];
        }
        return sum;
    }

    static long overlappingCopy(int distance) {
        int[] numbers = NUMBERS.clone();
        for (int i = 65; i < 130; i++) {
            numbers[i + distance] = numbers[i] * 3 + 1;
        }
        return Arrays.hashCode(numbers);
    }

    static long invariantOfEmptyLoop(int count) {
        Cell cell = count > 0 ? new Cell() : null;
        published = cell;
        long sum = 0;
        for (int i = 0; i < count % 1000; i++) {
            sum += cell.value + NUMBERS[count];
        }
        return sum;
    }

    static long shortLoopWithExits(int argument) {
        long sum = 0;
        outer: for (int i = 0; i < 3; i++) {
            for (int j = 4; j > 0; j -= 2) {
                if (argument == 64 + i - j) {
                    continue outer;
                }
                try {
                    sum = sum * 7 + 100 / (argument - i);
                } catch (ArithmeticException e) {
                    break outer;
                }
            }
            sum++;
        }
        return sum;
    }

    static long cycleThatSometimesEscapes(int argument) {
        Cell first = new Cell(), second = new Cell();
        first.next = second;
        second.next = first;
        second.small = (byte) argument;
        published = null;
        if (NUMBERS[argument & 127] % 5 == 0) {
            first.value = 9;
            published = first;
        }
        second.value = argument;
        synchronized (second) {
            first.value += NUMBERS[argument];
        }
        return first.next.small + first.value + (published instanceof Cell seen ? seen.next.next.next.value : 0);
    }

    static long lockedAcrossSurprise(int argument) {
        Cell cell = new Cell();
        synchronized (cell) {
            for (int i = 0; i < (argument & 15); i++) {
                cell.value += i * argument;
            }
            if (argument < 0) {
                return Thread.holdsLock(cell) ? cell.value : -1;
            }
        }
        return cell.value;
    }

    static String outcome(IntToLongFunction method, int argument) {
        try {
            return Long.toString(method.applyAsLong(argument));
        } catch (RuntimeException e) {
            return e.getClass().getName();
        }
    }

    static void run(String name, IntToLongFunction method) {
        for (int edge : EDGES) {
            long hash = 0;
            for (int i = 0; i < 6000; i++) {
                hash = hash * 31 + method.applyAsLong(20 + (i % 30));
            }
            System.out.println(name + " " + hash + ", then " + edge + ": " + outcome(method, edge));
        }
    }

    public static void main(String[] args) {
        run("stride past the limit", LateSurprises::stridePastLimit);
        run("offset in the test", LateSurprises::offsetInTest);
        run("scaled downwards", LateSurprises::scaledDownwards);
        run("overlapping copy", LateSurprises::overlappingCopy);
        run("invariant of an empty loop", LateSurprises::invariantOfEmptyLoop);
        run("short loop with exits", LateSurprises::shortLoopWithExits);
        run("cycle that sometimes escapes", LateSurprises::cycleThatSometimesEscapes);
        run("locked across a surprise", LateSurprises::lockedAcrossSurprise);
    }
}
