// flags: -Xmx64m
import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** Listeners hear of collections, and of a pool that passes its thresholds. */
public class MemoryNotifications {
    static final BlockingQueue<Notification> HEARD = new LinkedBlockingQueue<>();
    static Object kept;

    static void listenTo(Object bean) {
        ((NotificationEmitter) bean).addNotificationListener(
                (notification, unused) -> HEARD.add(notification),
                null,
                null
            );
    }

    static CompositeData await(String type) throws InterruptedException {
        while (true) {
            Notification notification = HEARD.take();
            if (notification.getType().equals(type)) {
                return (CompositeData) notification.getUserData();
            }
        }
    }

    static void expectThreshold(MemoryPoolMXBean pool, String type) throws InterruptedException {
        System.gc();
        MemoryNotificationInfo info = MemoryNotificationInfo.from(await(type));
        System.out.println(
            type +
            " for the right pool " +
            info.getPoolName().equals(pool.getName()) +
            ", over it " +
            (info.getUsage().getUsed() >= 16 << 20)
        );
    }

    public static void main(String[] args) throws InterruptedException {
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            listenTo(collector);
        }
        System.gc();
        GarbageCollectionNotificationInfo info;
        do {
            info = GarbageCollectionNotificationInfo.from(
                await(GarbageCollectionNotificationInfo.GARBAGE_COLLECTION_NOTIFICATION)
            );
        } while (!info.getGcCause().equals("System.gc()"));
        System.out.println(info.getGcAction() + ", counted " + (info.getGcInfo().getId() > 0));

        listenTo(ManagementFactory.getMemoryMXBean());
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans()
            .stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .findFirst()
            .orElseThrow();
        old.setUsageThreshold(16 << 20);
        System.out.println("exceeded at first " + old.isUsageThresholdExceeded());
        kept = new byte[20 << 20];
        expectThreshold(old, MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED);
        old.setCollectionUsageThreshold(16 << 20);
        expectThreshold(old, MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED);
    }
}
