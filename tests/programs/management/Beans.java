// flags: -Xmx64m -XX:+UseG1GC -Xlog:gc:file=gc.log
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.RuntimeMXBean;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;

/** The platform's beans follow what the program does, and the platform server can read all of them. */
public class Beans {
    static final com.sun.management.ThreadMXBean THREADS =
        (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static Object kept;

    static class LoadedLate {}

    static void runtime() throws InterruptedException {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        long uptime = runtime.getUptime();
        Thread.sleep(30);
        long now = runtime.getStartTime() + runtime.getUptime();
        System.out.println(
            "uptime grows " +
            (runtime.getUptime() - uptime >= 29) +
            ", agrees with the clock " +
            (Math.abs(now - System.currentTimeMillis()) < 5000)
        );
        System.out.println(
            "own pid " +
            (runtime.getPid() == ProcessHandle.current().pid()) +
            ", interface " +
            runtime.getManagementSpecVersion() +
            ", has -Xmx64m " +
            runtime.getInputArguments().contains("-Xmx64m")
        );

        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        kept = new LoadedLate();
        System.out.println("a class is counted " + (classes.getTotalLoadedClassCount() > loaded));
    }

    static void threadCounts() throws InterruptedException {
        int live = THREADS.getThreadCount();
        int daemons = THREADS.getDaemonThreadCount();
        long started = THREADS.getTotalStartedThreadCount();
        THREADS.resetPeakThreadCount();
        Thread main = Thread.currentThread();
        Thread child = new Thread(() ->
            System.out.println(
                "with a child: live +" +
                (THREADS.getThreadCount() - live) +
                ", daemons +" +
                (THREADS.getDaemonThreadCount() - daemons) +
                ", parent listed " +
                Arrays.stream(THREADS.getAllThreadIds()).anyMatch(id -> id == main.getId())
            )
        );
        child.setDaemon(true);
        child.start();
        child.join();
        System.out.println(
            "after it: live +" +
            (THREADS.getThreadCount() - live) +
            ", peak +" +
            (THREADS.getPeakThreadCount() - live) +
            ", started +" +
            (THREADS.getTotalStartedThreadCount() - started) +
            ", its time " +
            THREADS.getThreadCpuTime(child.getId())
        );
    }

    static void threadUsage() {
        long id = Thread.currentThread().getId();
        long start = THREADS.getCurrentThreadCpuTime();
        while (
            THREADS.getThreadCpuTime(new long[] { id })[0] - start < 50_000_000 || THREADS.getThreadUserTime(id) == 0
        ) {
            kept = Long.toString(start);
        }
        long allocated = THREADS.getThreadAllocatedBytes(id);
        kept = new byte[3_000_000];
        System.out.println("allocated megabytes " + (THREADS.getCurrentThreadAllocatedBytes() - allocated) / 1_000_000);
    }

    static void contention() throws InterruptedException {
        THREADS.setThreadContentionMonitoringEnabled(true);
        Object lock = new Object();
        CountDownLatch entered = new CountDownLatch(1);
        Thread blocked = new Thread(() -> {
            synchronized (lock) {
                entered.countDown();
            }
        });
        synchronized (lock) {
            blocked.start();
            while (blocked.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
            Thread.sleep(60);
            ThreadInfo info = THREADS.getThreadInfo(blocked.getId(), 1);
            System.out.println(
                "blocked " +
                info.getBlockedCount() +
                " time, for long enough " +
                (info.getBlockedTime() >= 50) +
                ", waited " +
                info.getWaitedCount() +
                ", frames " +
                info.getStackTrace().length +
                ", by " +
                info.getLockOwnerName()
            );
        }
        entered.await();
        THREADS.setThreadContentionMonitoringEnabled(false);
        System.out.println("untimed " + THREADS.getThreadInfo(Thread.currentThread().getId()).getWaitedTime());
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans()
            .stream()
            .mapToLong(GarbageCollectorMXBean::getCollectionCount)
            .sum();
    }

    static void memory() {
        kept = new byte[20 << 20];
        long before = collections();
        System.gc();
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        System.out.println(
            "collected " +
            (collections() > before) +
            ", heap holds the array " +
            (heap.getUsed() > 20 << 20) +
            ", limit " +
            (heap.getMax() == Runtime.getRuntime().maxMemory()) +
            ", beside the heap " +
            (ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() > 0)
        );
        List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans()
            .stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .toList();
        System.out.println(
            "pools " +
            pools.size() +
            ", their peaks cover the array " +
            (pools.stream().mapToLong(pool -> pool.getPeakUsage().getUsed()).sum() > 20 << 20)
        );
        kept = null;
        System.gc();
        GcInfo last = ManagementFactory.getPlatformMXBeans(com.sun.management.GarbageCollectorMXBean.class)
            .get(1)
            .getLastGcInfo();
        long freed =
            last.getMemoryUsageBeforeGc().values().stream().mapToLong(MemoryUsage::getUsed).sum() -
            last.getMemoryUsageAfterGc().values().stream().mapToLong(MemoryUsage::getUsed).sum();
        System.out.println(
            "the last collection freed it " +
            (freed > 18 << 20) +
            ", took no negative time " +
            (last.getDuration() >= 0)
        );
    }

    static void options() {
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        System.out.println(bean.getVMOption("MaxHeapSize"));
        bean.setVMOption("HeapDumpPath", "elsewhere");
        System.out.println(bean.getVMOption("HeapDumpPath"));
        System.out.println(
            bean.getDiagnosticOptions().stream().anyMatch(option -> option.getName().equals("HeapDumpPath"))
        );
        for (String name : List.of("NoSuchFlag", "MaxHeapSize")) {
            try {
                bean.setVMOption(name, "1");
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    static void server() throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        int read = 0;
        for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                    read++;
                } catch (RuntimeMBeanException e) {
                    if (!(e.getCause() instanceof UnsupportedOperationException)) {
                        throw e;
                    }
                }
            }
        }
        System.out.println("read many attributes " + (read > 120));
    }

    public static void main(String[] args) throws Exception {
        System.out.println("a log in a file is verbose: " + ManagementFactory.getMemoryMXBean().isVerbose());
        runtime();
        threadCounts();
        threadUsage();
        contention();
        memory();
        options();
        server();
    }
}
