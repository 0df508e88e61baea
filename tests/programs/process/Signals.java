// exit: 143
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.*;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** Signals sent to this process: Java handlers, reserved signals, SIGPIPE, and shutdown on SIGTERM. */
public class Signals {
    static void send(String name) throws Exception {
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + ProcessHandle.current().pid()).start().waitFor();
    }

    public static void main(String[] args) throws Exception {
        BlockingQueue<String> received = new LinkedBlockingQueue<>();
        SignalHandler handler = signal ->
            received.add(
                signal + " " + signal.getNumber() + " on a daemon thread " + Thread.currentThread().isDaemon()
            );
        for (String name : new String[] { "USR1", "WINCH", "TERM" }) {
            SignalHandler previous = Signal.handle(new Signal(name), handler);
            send(name);
            System.out.println(received.take());
            Signal.raise(new Signal(name));
            System.out.println(received.take());
            Signal.handle(new Signal(name), previous);
        }
        for (String name : new String[] { "KILL", "SEGV", "NOSUCH" }) {
            try {
                Signal.handle(new Signal(name), handler);
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }
        Pipe pipe = Pipe.open();
        pipe.source().close();
        try {
            pipe.sink().write(ByteBuffer.allocate(1));
        } catch (java.io.IOException e) {
            System.out.println("survived SIGPIPE: " + e.getClass());
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook after SIGTERM")));
        send("TERM");
        Thread.sleep(30_000);
        System.out.println("SIGTERM was ignored");
    }
}
