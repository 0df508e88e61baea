import java.util.List;

/** Prints its arguments and the property "greeting". */
public class Echo {
    public static void main(String[] args) {
        boolean asserting = false;
        assert asserting = true;
        System.out.println(List.of(args) + " " + System.getProperty("greeting") + " assertions " + asserting);
    }

    static class NoMain {}

    static class InstanceMain {
        public void main(String[] args) {}
    }

    static class BadInitializer {
        static final int VALUE = Integer.parseInt("many");

        public static void main(String[] args) {}
    }

    static class Exit {
        public static void main(String[] args) {
            System.exit(Integer.parseInt(args[0]));
        }
    }

    static class Hoard {
        public static void main(String[] args) {
            Object[] kept = {};
            while (kept != null) {
                kept = new Object[] { kept, new byte[100_000] };
            }
        }
    }
}
