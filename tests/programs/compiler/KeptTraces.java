// flags: -XX:-OmitStackTraceInFastThrow

/** With this flag, an exception has its message and trace however often its check fails. */
public class KeptTraces {
    static int hasDetails(int divisor) {
        try {
            return 0 / divisor;
        } catch (ArithmeticException thrown) {
            return thrown.getMessage() != null && thrown.getStackTrace().length == 2 ? 1 : 0;
        }
    }

    public static void main(String[] args) {
        int detailed = 0;
        for (int i = 0; i < 100_000; i++) {
            detailed += hasDetails(i & 1);
        }
        System.out.println(detailed);
    }
}
