import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import jdk.jfr.Enabled;
import jdk.jfr.Event;
import jdk.jfr.EventType;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.Registered;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;

/** An application's events, through Recording and RecordingStream. */
public class OwnEvents {
    abstract static class Priced extends Event {
        protected double price;
    }

    @Name("shop.Order")
    @Label("An order")
    static class Order extends Priced {
        int number;
        String item;
        Class<?> kind;
        Thread waiter;
    }

    @Enabled(false)
    static class Quiet extends Event {}

    @Registered(false)
    static class Unknown extends Event {}

    static class Untouched extends Event {}

    static class Late extends Event {
        long value;
    }

    static void order(int number, String item) {
        Order order = new Order();
        Event event = order;
        event.begin();
        order.number = number;
        order.item = item;
        order.price = 2.5;
        order.kind = String[].class;
        order.waiter = Thread.currentThread();
        event.commit();
    }

    static List<RecordedEvent> dump(Recording recording, String type) throws Exception {
        Path file = Files.createTempFile("events", ".jfr");
        recording.dump(file);
        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        Files.delete(file);
        return events.stream().filter(event -> event.getEventType().getName().equals(type))
            .sorted((first, second) -> first.getEndTime().compareTo(second.getEndTime())).toList();
    }

    static void recordToDisk() throws Exception {
        try (Recording recording = new Recording()) {
            recording.enable("jdk.ThreadSleep").withThreshold(Duration.ofMillis(5)).withStackTrace();
            recording.start();
            System.out.println(new Order().isEnabled() + " " + new Quiet().isEnabled() + " " + new Unknown().isEnabled());
            order(1, "é".repeat(20_000));
            Thread other = new Thread(() -> order(2, null), "other");
            other.start();
            other.join();
            for (int i = 0; i < 300; i++) {
                order(3, "long enough to be pooled");
            }
            Thread.sleep(20);
            recording.stop();
            order(4, "too late");
            List<RecordedEvent> orders = dump(recording, "shop.Order");
            System.out.println(orders.size() + " orders");
            for (RecordedEvent event : List.of(orders.get(0), orders.get(1), orders.get(301))) {
                System.out.println(event.getInt("number") + " " + String.valueOf(event.getString("item")).hashCode() + " "
                    + event.getDouble("price") + " " + event.getClass("kind").getName() + " "
                    + event.getThread("waiter").getJavaName() + " " + event.getThread().getThreadGroup().getName() + " "
                    + event.getStackTrace().getFrames().get(0).getMethod().getName());
            }
            System.out.println(dump(recording, "jdk.ThreadSleep").get(0).getDuration("time"));
        }
    }

    static void recordInMemory() throws Exception {
        try (Recording recording = new Recording()) {
            recording.setToDisk(false);
            recording.start();
            order(5, "long enough to be pooled");
            System.out.println(dump(recording, "shop.Order").stream().map(event -> event.getString("item")).toList());
        }
    }

    static void stream() throws Exception {
        CountDownLatch arrivals = new CountDownLatch(1);
        try (RecordingStream stream = new RecordingStream()) {
            stream.onEvent("OwnEvents$Late", event -> {
                System.out.println("streamed " + event.getLong("value"));
                arrivals.countDown();
            });
            stream.startAsync();
            Late late = new Late();
            late.value = Long.MIN_VALUE;
            late.commit();
            arrivals.await();
        }
    }

    public static void main(String[] args) throws Exception {
        order(0, "before any recording");
        System.out.println(FlightRecorder.isAvailable() + " " + new Order().isEnabled());
        System.out.println(EventType.getEventType(Order.class).getLabel());
        System.out.println(EventType.getEventType(Untouched.class).getName());
        recordToDisk();
        recordInMemory();
        stream();
    }
}
