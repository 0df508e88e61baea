/** Ends at once after a method has become hot, so that only a thread that waits gets its code. */
public class JustHot {
    static int next(int value) {
        return value % 3 == 0 ? value + 1 : Math.addExact(value, 1);
    }

    public static void main(String[] args) {
        int calls = Integer.parseInt(args[0]);
        int value = 0;
        while (value < calls) {
            value = next(value);
        }
        System.out.println("done");
    }
}
