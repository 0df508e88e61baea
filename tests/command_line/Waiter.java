import java.util.stream.Stream;

/** Holds 1234 instances of itself until its input ends. */
public class Waiter {
    static final Object[] KEPT = Stream.generate(Waiter::new).limit(1234).toArray();

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        System.in.readAllBytes();
    }
}
