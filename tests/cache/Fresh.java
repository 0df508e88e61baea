import java.text.NumberFormat;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Reads, from hot code, what belongs to one run. With an argument it prints what no two runs should share. */
public class Fresh {
    static final long SEED = new Random().nextLong();
    static final long LOCAL_SEED = ThreadLocalRandom.current().nextLong();
    static final long CLOCK = System.nanoTime();
    static final Object THING = newThing();
    static final int HASH = THING.hashCode();
    static final String WORD = System.getenv().getOrDefault("WORD", "none");
    static final Locale LOCALE = Locale.getDefault();
    static final int OFFSET = ZoneId.systemDefault().getRules().getOffset(Instant.EPOCH).getTotalSeconds();

    /** A thread's hashes follow one sequence, so this skips a part of it that differs between runs. */
    static Object newThing() {
        for (long left = SEED & 0xffff; left > 0; left--) {
            new Object().hashCode();
        }
        return new Object();
    }

    static long chances() {
        return SEED + LOCAL_SEED + CLOCK + HASH + THING.hashCode();
    }

    static int settings() {
        return WORD.length() + WORD.charAt(0) + OFFSET + "title".toUpperCase(LOCALE).charAt(1);
    }

    public static void main(String[] args) throws Exception {
        long expectedChances = chances();
        int expectedSettings = settings();
        for (int i = 0; i < 30_000; i++) {
            if (chances() != expectedChances || settings() != expectedSettings) {
                throw new AssertionError("stale in round " + i);
            }
        }
        if (args.length == 0) {
            System.out.println(settings() + " " + NumberFormat.getInstance().format(1234.5) + " " + WORD);
        } else {
            Set<String> salted = Set.of("a b c d e f g h i j k l m n o p q r s t u v w x y z".split(" "));
            List.of(SEED, LOCAL_SEED, CLOCK, HASH, salted).forEach(System.out::println);
        }
        Thread.sleep(20);
    }
}
