import java.io.BufferedReader;
import java.nio.file.Path;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** SIGQUIT makes a child print its threads, their locks and its deadlock, and go on. */
public class ThreadDump {
    static final class Left {}

    static final Object LEFT = new Left();
    static final Lock RIGHT = new ReentrantLock();

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) {
        for (int steady = 0; steady < 1000; Thread.yield()) {
            steady = thread.getState() == state ? steady + 1 : 0;
        }
    }

    static synchronized void waitForEver() {
        try {
            ThreadDump.class.wait();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void takeLeft() {
        synchronized (LEFT) {
            System.out.println("unreachable");
        }
    }

    static void takeBothLeftFirst() {
        synchronized (LEFT) {
            await(
                start("dump-second", () -> {
                    RIGHT.lock();
                    takeLeft();
                }),
                Thread.State.BLOCKED
            );
            RIGHT.lock();
        }
    }

    static void child() throws Exception {
        await(start("dump-waiter", ThreadDump::waitForEver), Thread.State.WAITING);
        await(start("dump-first", ThreadDump::takeBothLeftFirst), Thread.State.WAITING);
        System.out.println("ready");
        System.in.read();
    }

    static String withoutAddresses(String line) {
        return line
            .replaceAll("0x\\p{XDigit}+", "0x")
            .replaceAll("#\\d+|\\$\\$Lambda\\$\\d+|(cpu|elapsed)=[\\d.]+", "_");
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            child();
            return;
        }
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process child = new ProcessBuilder(
            java,
            "-cp",
            System.getProperty("java.class.path"),
            "ThreadDump",
            "child"
        ).start();
        BufferedReader output = child.inputReader();
        System.out.println(output.readLine());
        new ProcessBuilder("sh", "-c", "kill -QUIT " + child.pid()).start().waitFor();
        boolean isOurs = false;
        for (String line = ""; !line.startsWith("Found 1"); line = output.readLine()) {
            isOurs = !line.isEmpty() && (isOurs || line.startsWith("\"dump-") || line.startsWith("Found"));
            if (isOurs) {
                System.out.println(withoutAddresses(line));
            }
        }
        child.getOutputStream().close();
        System.out.println("status " + child.waitFor());
    }
}
