import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.*;
import java.net.http.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.rmi.*;
import java.rmi.server.UnicastRemoteObject;
import java.util.*;
import java.util.concurrent.*;

/** Files, pipes, child processes and servers of its own on the loopback interface. */
public class Channels {
    static final InetSocketAddress ANY_LOCAL_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    public interface Adder extends Remote {
        List<Long> add(long first, int second) throws RemoteException;
    }

    static void files() throws Exception {
        try (WatchService watcher = FileSystems.getDefault().newWatchService()) {
            Files.createDirectory(Path.of("watched")).register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
            Path path = Files.write(Path.of("watched/data"), new byte[8192]);
            System.out.println(watcher.take().pollEvents().get(0).context());
            try (
                FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
                FileLock lock = file.lock()
            ) {
                file.map(FileChannel.MapMode.READ_WRITE, 0, 8192).putLong(4093, 0x0102030405060708L);
                System.out.println(lock.isValid() + " " + Files.readAllBytes(path)[4096]);
            }
            try (AsynchronousFileChannel file = AsynchronousFileChannel.open(path)) {
                System.out.println(file.read(ByteBuffer.allocateDirect(10_000), 100).get());
            }
        }
    }

    static void interruptedRead() throws Exception {
        Pipe pipe = Pipe.open();
        FutureTask<Integer> read = new FutureTask<>(() -> pipe.source().read(ByteBuffer.allocate(1)));
        Thread reader = new Thread(read);
        reader.start();
        Thread.sleep(50);
        reader.interrupt();
        try {
            read.get();
        } catch (ExecutionException failure) {
            System.out.println(failure.getCause());
        }
        try {
            pipe.sink().write(ByteBuffer.allocate(1));
        } catch (IOException failure) {
            System.out.println(failure);
        }
    }

    static void http() throws Exception {
        HttpServer server = HttpServer.create(ANY_LOCAL_PORT, 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(exchange.getRequestBody().readAllBytes());
            exchange.close();
        });
        server.start();
        URI address = new URI(
            "http",
            null,
            ANY_LOCAL_PORT.getAddress().getHostAddress(),
            server.getAddress().getPort(),
            "/",
            null,
            null
        );
        HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        List<CompletableFuture<HttpResponse<String>>> answers = new ArrayList<>();
        for (int size = 1; size <= 100_000; size *= 10) {
            answers.add(
                client.sendAsync(
                    HttpRequest.newBuilder(address).POST(HttpRequest.BodyPublishers.ofString("x".repeat(size))).build(),
                    HttpResponse.BodyHandlers.ofString()
                )
            );
        }
        System.out.println(answers.stream().map(answer -> answer.join().body().length()).toList());
        server.stop(0);
    }

    static void remoteCalls() throws Exception {
        System.setProperty("java.rmi.server.hostname", ANY_LOCAL_PORT.getAddress().getHostAddress());
        Adder adder = (first, second) -> List.of(first + second);
        Adder stub = (Adder) UnicastRemoteObject.exportObject(adder, 0, null, port ->
            new ServerSocket(port, 0, ANY_LOCAL_PORT.getAddress())
        );
        System.out.println(stub.add(1L << 40, 2));
        UnicastRemoteObject.unexportObject(adder, true);
    }

    static void processes() throws Exception {
        List<Process> line = ProcessBuilder.startPipeline(
            List.of(new ProcessBuilder("echo", "abc"), new ProcessBuilder("tr", "a-z", "A-Z"))
        );
        System.out.println(line.get(1).inputReader().readLine() + " " + line.get(1).onExit().get().exitValue());
        System.out.println(new ProcessBuilder("sleep", "60").start().destroyForcibly().waitFor());
    }

    public static void main(String[] args) throws Exception {
        files();
        interruptedRead();
        http();
        remoteCalls();
        processes();
    }
}
