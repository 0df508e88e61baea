import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

/** Checks a recording of Recorded: the file, then the pieces of work that it must show. */
public class Recordings {
    static List<RecordedEvent> events;

    static long count(String type, Predicate<RecordedEvent> test) {
        return events.stream().filter(event -> event.getEventType().getName().equals(type) && test.test(event)).count();
    }

    static void expect(String type, Predicate<RecordedEvent> test) {
        check(count(type, test) > 0, "no fitting " + type + " among " + count(type, event -> true));
    }

    static void check(boolean holds, String complaint) {
        if (!holds) {
            throw new AssertionError(complaint);
        }
    }

    static RecordedFrame top(RecordedEvent event) {
        return event.getStackTrace().getFrames().get(0);
    }

    static boolean isIn(RecordedEvent event, String method) {
        return event.getStackTrace().getFrames().stream().anyMatch(frame -> frame.getMethod().getName().equals(method));
    }

    static long inlinedSamples(String method) {
        return count("jdk.ExecutionSample", event -> top(event).getMethod().getName().equals(method)
            && top(event).getType().equals("Inlined") && isIn(event, "split") && isIn(event, "main"));
    }

    static void checkSplit() {
        long seven = inlinedSamples("seven");
        long both = seven + inlinedSamples("three");
        // Five standard deviations, and a little for the instruction at each border.
        double tolerance = 0.03 + 5 * Math.sqrt(0.21 / both);
        System.out.println(seven + " of " + both);
        check(both >= 100 && Math.abs((double) seven / both - 0.7) < tolerance, seven + " of " + both + " samples");
    }

    static boolean isAtGate(RecordedEvent event, String field) {
        return event.getClass(field) != null && event.getClass(field).getName().equals("Recorded$Gate")
            && event.getThread().getJavaName().equals("main") && isIn(event, "block")
            && event.getDuration().compareTo(Duration.ofMillis(25)) > 0;
    }

    static void checkBlocking() {
        expect("jdk.JavaMonitorWait", event -> isAtGate(event, "monitorClass") && !event.getBoolean("timedOut")
            && event.getThread("notifier").getJavaName().equals(Recorded.ODD_NAME));
        expect("jdk.JavaMonitorEnter", event -> isAtGate(event, "monitorClass")
            && event.getThread("previousOwner").getJavaName().equals(Recorded.ODD_NAME));
        expect("jdk.ThreadPark", event -> isAtGate(event, "parkedClass") && event.getDuration("timeout").toMillis() == 30);
        expect("jdk.ThreadSleep", event -> event.getDuration("time").toMillis() == 30);
    }

    static void checkCollection() {
        expect("jdk.GarbageCollection", event -> event.getString("cause").equals("System.gc()"));
        expect("jdk.GCPhasePause", event -> !event.getDuration().isZero());
        expect("jdk.GCHeapSummary", event -> event.getLong("heapSpace.committedSize") >= event.getLong("heapUsed"));
        expect("jdk.SafepointBegin", event -> event.getInt("totalThreadCount") > 1);
    }

    static void checkCompiler() {
        expect("jdk.Compilation", event -> event.getString("method.type.name").equals("Recorded") && event.getLong("codeSize") > 0);
        expect("jdk.Deoptimization", event -> event.getString("method.name").equals("guess") && event.getInt("lineNumber") > 0);
    }

    static void checkSpins() {
        List<String> outcomes = List.of("won", "ownerNotRunning", "lostRace", "ownerChanged", "budgetSpent");
        // With one processor nothing spins.
        if (Runtime.getRuntime().availableProcessors() > 1) {
            expect("cortado.SpinOutcomes", event -> outcomes.stream().mapToLong(event::getLong).sum() > 0);
        }
    }

    public static void main(String[] args) throws Exception {
        events = RecordingFile.readAllEvents(Path.of(args[0]));
        for (String piece : List.of(args).subList(1, args.length)) {
            switch (piece) {
                case "split" -> checkSplit();
                case "spin" -> expect("jdk.ExecutionSample", event -> isIn(event, "repeat") && isIn(event, "main"));
                case "native" -> expect("jdk.NativeMethodSample", event -> top(event).getType().equals("Native") && isIn(event, "deflate"));
                case "allocate" -> expect("jdk.ObjectAllocationSample",
                    event -> event.getClass("objectClass").getName().equals("[LRecorded$Gate;") && isIn(event, "allocate"));
                case "block" -> checkBlocking();
                case "collect" -> checkCollection();
                case "surprise" -> checkCompiler();
                case "contend" -> checkSpins();
                case "trace" -> expect("cortado.FenceModeChange", event -> event.getString("mode").equals("fence"));
                case "unload" -> expect("jdk.ExecutionSample", event -> top(event).getMethod().getName().equals("applyAsLong"));
                case "park" -> check(count("jdk.ThreadPark", event -> true) == count("jdk.ThreadPark", event -> isIn(event, "park"))
                    && count("jdk.ThreadPark", event -> true) > 0, "a chunk lacks its constants");
                case "order" -> check(count("shop.Order", event -> event.getString("item").endsWith("oat milk")
                    && top(event).getMethod().getName().equals("order")) == 1000, "orders are missing");
                case "flood" -> check(count("shop.Order", event -> event.getThread() != null && event.getStackTrace() != null
                    && ("-".repeat(100) + event.getInt("number") / 2).equals(event.getString("item"))) == 200_000, "orders are damaged");
                default -> throw new IllegalArgumentException(piece);
            }
        }
    }
}
