// flags: -Xmx256m
import java.util.Arrays;
import java.util.SplittableRandom;

/** Search, recursion and dynamic programming. */
public class Solvers {
    static int queens(int size, int row, boolean[] columns, boolean[] rising, boolean[] falling) {
        if (row == size) {
            return 1;
        }
        int count = 0;
        for (int column = 0; column < size; column++) {
            int up = row + column, down = row - column + size;
            if (!columns[column] && !rising[up] && !falling[down]) {
                columns[column] = rising[up] = falling[down] = true;
                count += queens(size, row + 1, columns, rising, falling);
                columns[column] = rising[up] = falling[down] = false;
            }
        }
        return count;
    }

    static long queens(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += queens(8, 0, new boolean[8], new boolean[16], new boolean[17]);
        }
        return sum;
    }

    static final class Sudoku {
        static final String PUZZLE =
            "000000907000420180000705026100904000050000040000507009920108000034059000507000000";

        final int[][] cells = new int[9][9];
        final int[] rows = new int[9], columns = new int[9], boxes = new int[9];
        int guesses;

        Sudoku() {
            for (int i = 0; i < 81; i++) {
                if (PUZZLE.charAt(i) != '0') {
                    toggle(i / 9, i % 9, PUZZLE.charAt(i) - '0');
                }
            }
        }

        void toggle(int row, int column, int digit) {
            cells[row][column] ^= digit;
            rows[row] ^= 1 << digit;
            columns[column] ^= 1 << digit;
            boxes[(row / 3) * 3 + column / 3] ^= 1 << digit;
        }

        boolean solve() {
            int best = -1, bestOptions = 0x7ff;
            for (int i = 0; i < 81; i++) {
                int row = i / 9, column = i % 9;
                if (cells[row][column] == 0) {
                    int options = ~(rows[row] | columns[column] | boxes[(row / 3) * 3 + column / 3]) & 0x3fe;
                    if (Integer.bitCount(options) < Integer.bitCount(bestOptions)) {
                        best = i;
                        bestOptions = options;
                    }
                }
            }
            for (int rest = bestOptions; best >= 0 && rest != 0; rest &= rest - 1) {
                int digit = Integer.numberOfTrailingZeros(rest);
                guesses++;
                toggle(best / 9, best % 9, digit);
                if (solve()) {
                    return true;
                }
                toggle(best / 9, best % 9, digit);
            }
            return best < 0;
        }
    }

    static long sudoku(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Sudoku sudoku = new Sudoku();
            Harness.check(sudoku.solve(), "the puzzle has a solution");
            sum += sudoku.guesses + sudoku.cells[i % 9][4];
        }
        return sum;
    }

    static final int[] WEIGHTS = new SplittableRandom(1).ints(100, 5, 90).toArray();
    static final int[] VALUES = new SplittableRandom(2).ints(100, 1, 500).toArray();

    static long knapsack(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            int capacity = 1000 + (i & 15);
            int[] best = new int[capacity + 1];
            for (int item = 0; item < WEIGHTS.length; item++) {
                for (int room = capacity; room >= WEIGHTS[item]; room--) {
                    best[room] = Math.max(best[room], best[room - WEIGHTS[item]] + VALUES[item]);
                }
            }
            sum += best[capacity];
        }
        return sum;
    }

    static int editDistance(String first, String second) {
        int[][] table = new int[first.length() + 1][second.length() + 1];
        Arrays.setAll(table[0], j -> j);
        for (int i = 1; i <= first.length(); i++) {
            table[i][0] = i;
            for (int j = 1; j <= second.length(); j++) {
                int change = first.charAt(i - 1) == second.charAt(j - 1) ? 0 : 1;
                table[i][j] = Math.min(Math.min(table[i - 1][j], table[i][j - 1]) + 1, table[i - 1][j - 1] + change);
            }
        }
        return table[first.length()][second.length()];
    }

    static long editDistances(int n) {
        String text = Arrays.toString(VALUES);
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += editDistance(text.substring(i & 63, 160), text.substring(200, 330 + (i & 7)));
        }
        return sum;
    }

    static int ackermann(int m, int n) {
        return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static long recursion(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += ackermann(2, 40 + (i & 3)) + fibonacci(18 + (i & 1));
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.8);
        Harness.time("queens", 3, Solvers::queens);
        Harness.time("sudoku", 9, Solvers::sudoku);
        Harness.time("knapsack", 4, Solvers::knapsack);
        Harness.time("edit-distance", 8, Solvers::editDistances);
        Harness.time("recursion", 4, Solvers::recursion);
    }
}
