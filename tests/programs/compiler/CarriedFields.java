import java.util.function.LongSupplier;

/** Loops that read and write one field or element, while something else sometimes writes it too. */
public class CarriedFields {
    static class Cell {
        int number;
        byte small;
        char letter;
        double real;
        volatile int published;
    }

    static final class Left extends Cell {}

    static final class Right extends Cell {}

    static int shared;
    static Cell current;

    /** Too recursive to be inlined. */
    static int disturb(int depth) {
        current.number ^= 5;
        return depth == 0 ? shared++ : disturb(depth - 1) + disturb(depth - 1);
    }

    static long narrow(Cell cell, int count) {
        for (int i = 0; i < count; i++) {
            cell.small += 77;
            cell.letter -= cell.small;
            cell.real = cell.real / 2 + cell.letter;
        }
        return cell.small + cell.letter + (long) cell.real;
    }

    static long branches(Cell cell, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += cell.number + shared;
            if (i % 3 != 0) {
                cell.number += i;
                shared += 2;
            } else if (i % 60 == 0) {
                disturb(2);
                continue;
            }
            sum ^= cell.number;
        }
        return sum;
    }

    static long aliases(Cell first, Cell second, int count) {
        for (int i = 0; i < count; i++) {
            first.number += 3;
            if (i % 16 == 0) {
                second.number *= 7;
            }
        }
        return first.number;
    }

    static long unrelated(Left left, Right right, Cell either, int count) {
        for (int i = 0; i < count; i++) {
            left.number += right.number++;
            if (i % 32 == 0) {
                either.number = i;
            }
        }
        return left.number;
    }

    static long elements(int[] sums, int place, int[] values, int count) {
        try {
            for (int i = 0; i < count; i++) {
                sums[place] += values[i & 7];
                if (i % 20 == 0) {
                    values[i & 3] = i;
                }
            }
        } catch (ArrayIndexOutOfBoundsException | NullPointerException thrown) {
            return -1;
        }
        return count == 0 ? 0 : sums[place];
    }

    static long position(Cell cell, int[] array, int count) {
        cell.number = 0;
        try {
            for (int i = 0; i < count; i++) {
                array[cell.number++] = i;
            }
        } catch (ArrayIndexOutOfBoundsException thrown) {
            return -cell.number;
        }
        return cell.number;
    }

    static long casts(Object object, int count) {
        for (int i = 0; i < count; i++) {
            if (object instanceof Cell cell) {
                cell.real += i;
            }
        }
        return object instanceof Cell cell ? (long) cell.real : 0;
    }

    static long volatiles(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            Cell cell = new Cell();
            cell.published = i;
            if (i % 50 == 0) {
                current = cell;
            }
            cell.published += 2;
            sum += cell.published + current.published;
        }
        return sum;
    }

    static int round;

    /** The last rounds are unlike those that the code was compiled for. */
    static void test(String name, LongSupplier loop) {
        long hash = 0;
        for (round = 0; round < 3000; round++) {
            hash = hash * 31 + loop.getAsLong();
        }
        System.out.println(name + " " + hash);
    }

    static boolean isLate() {
        return round > 2900 && round % 2 == 0;
    }

    public static void main(String[] args) {
        Left left = new Left();
        Right right = new Right();
        current = left;
        int[] sums = new int[8], values = { 1, 2, 3, 4, 5, 6, 7, 8 }, hundred = new int[100];
        test("narrow", () -> narrow(left, 100));
        test("branches", () -> branches(round % 2 == 0 ? left : right, 100));
        test("aliases", () -> aliases(left, round % 2 == 0 ? left : right, 100));
        test("unrelated", () -> unrelated(left, right, round % 2 == 0 ? left : right, 100));
        test("elements", () -> elements(round % 2 == 0 ? sums : values, round % 8, values, 100));
        test("no elements", () -> elements(isLate() ? null : sums, round > 2950 ? 8 : 1, values, (round % 3) * 50));
        test("position", () -> position(left, hundred, isLate() ? 101 : 100));
        test("casts", () -> casts(round % 3 == 0 ? null : round % 3 == 1 ? "text" : right, 100));
        test("volatiles", () -> volatiles(100));
    }
}
