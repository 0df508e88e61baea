import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import com.sun.tools.attach.VirtualMachine;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.Phaser;
import javax.management.ObjectName;
import javax.management.remote.*;
import jdk.jfr.Recording;

/** Prints what options have done to the VM that runs it, or the class of each instance in a heap dump. */
public class Settings {
    static void assertions() {
        List<Class<?>> classes = List.of(Settings.class, String.class, List.class, Phaser.class, java.sql.Date.class);
        System.out.println(classes.stream().map(Class::desiredAssertionStatus).toList());
        // From here on the loader answers, from the rules that the VM gives it.
        Settings.class.getClassLoader().setClassAssertionStatus("Other", true);
        System.out.println(Settings.class.desiredAssertionStatus());
    }

    static void limits() {
        System.out.println(Optional.of(1).map(one -> new Error().getStackTrace().length));
        System.out.println(
            (Integer.valueOf(900) == Integer.valueOf(900)) + " " + Runtime.getRuntime().availableProcessors()
        );
        try {
            System.out.println(ByteBuffer.allocateDirect(2 << 20));
        } catch (OutOfMemoryError refused) {
            System.out.println(refused.getClass());
        }
    }

    static void collections() {
        System.gc();
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            System.out.println(collector.getName() + " " + collector.getCollectionCount());
        }
    }

    /** Reads an HPROF file with ids of 8 bytes. A wrong length or tag anywhere makes it fail. */
    static class Dump {
        static final int[] SIZES = { 0, 0, 8, 0, 1, 2, 4, 8, 1, 2, 4, 8 };
        final Map<Long, String> texts = new HashMap<>();
        final Map<Long, String> classes = new HashMap<>();

        static ByteBuffer take(ByteBuffer bytes, int count) {
            bytes.position(bytes.position() + count);
            return bytes.slice(bytes.position() - count, count);
        }

        void readClass(ByteBuffer segment) {
            take(segment, 66);
            for (int left = segment.getChar(); left > 0; left--) {
                Objects.requireNonNull(texts.get(segment.getLong()));
                take(segment, SIZES[segment.get()]);
            }
            take(segment, 9 * segment.getChar());
        }

        void readSegment(ByteBuffer segment) {
            while (segment.hasRemaining()) {
                switch (segment.get()) {
                    case 1, 3, 8 -> take(segment, 16);
                    case 5 -> take(segment, 8);
                    case 6 -> take(segment, 12);
                    case 0x20 -> readClass(segment);
                    case 0x21 -> {
                        System.out.println(Objects.requireNonNull(classes.get(take(segment, 20).getLong(12))));
                        take(segment, segment.getInt());
                    }
                    case 0x22 -> take(segment, 8 * take(segment, 24).getInt(12));
                    case 0x23 -> take(segment, take(segment, 16).getInt(12) * SIZES[segment.get()]);
                    default -> throw new IllegalStateException("unknown item");
                }
            }
        }

        void read(ByteBuffer file) {
            take(file, 31);
            for (int tag = file.get(); tag != 0x2c; tag = file.get()) {
                ByteBuffer record = take(file, take(file, 8).getInt(4));
                switch (tag) {
                    case 1 -> texts.put(record.getLong(), StandardCharsets.UTF_8.decode(record).toString());
                    case 2 -> classes.put(record.getLong(4), texts.get(record.getLong(16)));
                    case 0x1c -> readSegment(record);
                    default -> {}
                }
            }
        }
    }

    /** Copies a JDK's image, and gives java.lang.Object there the class-file version of release 21. */
    static void raiseRelease(Path image, Path copy) throws Exception {
        byte[] bytes = Files.readAllBytes(image);
        byte[] object = Object.class.getResourceAsStream("Object.class").readAllBytes();
        int start = 0;
        while (!Arrays.equals(bytes, start, start + object.length, object, 0, object.length)) {
            start++;
        }
        bytes[start + 7] = 65;
        Files.write(copy, bytes);
    }

    static void connect(String process) throws Exception {
        JMXServiceURL address = new JMXServiceURL(VirtualMachine.attach(process).startLocalManagementAgent());
        try (JMXConnector connector = JMXConnectorFactory.connect(address)) {
            System.out.println(
                connector.getMBeanServerConnection().getAttribute(new ObjectName("java.lang:type=Runtime"), "VmName")
            );
        }
    }

    static void recordCollection(Path file) throws Exception {
        try (Recording recording = new Recording()) {
            recording.enable("jdk.GarbageCollection");
            recording.start();
            System.gc();
            recording.dump(file);
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "assertions" -> assertions();
            case "arguments" -> System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments());
            case "collections" -> collections();
            case "descriptors" -> System.out.println(
                ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getMaxFileDescriptorCount()
            );
            case "connect" -> connect(args[1]);
            case "raise" -> raiseRelease(Path.of(args[1]), Path.of(args[2]));
            case "load" -> VirtualMachine.attach(args[1]).loadAgentLibrary("absent");
            case "limits" -> limits();
            case "record" -> recordCollection(Path.of(args[1]));
            case "flags" -> Arrays.stream(args)
                .skip(1)
                .map(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)::getVMOption)
                .forEach(System.out::println);
            case "command" -> System.out.println(
                ManagementFactory.getPlatformMBeanServer()
                    .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), args[1], null, null)
            );
            default -> new Dump().read(ByteBuffer.wrap(Files.readAllBytes(Path.of(args[1]))));
        }
    }
}
