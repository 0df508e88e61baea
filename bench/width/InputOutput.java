// javac: --add-exports java.base/sun.security.tools.keytool=ALL-UNNAMED --add-exports java.base/sun.security.x509=ALL-UNNAMED
// flags: -Xmx512m --add-exports java.base/sun.security.tools.keytool=ALL-UNNAMED
// flags: --add-exports java.base/sun.security.x509=ALL-UNNAMED
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import sun.security.tools.keytool.CertAndKeyGen;
import sun.security.x509.X500Name;

/** Files, and sockets between this process's threads on loopback. A case's name ends with its bytes. */
public class InputOutput {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    static void files(int size) throws Exception {
        Path path = Files.createTempFile("bench", null);
        byte[] bytes = new byte[size];
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.write(bytes);
            Harness.each("file-" + size, i -> {
                file.seek(0);
                file.write(bytes);
                file.seek(0);
                return file.read(bytes);
            });
            FileChannel channel = file.getChannel();
            Harness.each(
                "channel-" + size,
                i -> channel.write(ByteBuffer.wrap(bytes), 0) + channel.read(ByteBuffer.wrap(bytes), 0)
            );
            Harness.each("open-read-" + size, i -> Files.readAllBytes(path).length);
            Harness.each("open-stream-" + size, i -> {
                try (FileInputStream input = new FileInputStream(path.toFile())) {
                    return input.read(bytes) + path.toFile().length();
                }
            });
        } finally {
            Files.delete(path);
        }
    }

    /** Serves one connection after another, and sends each message back, until the server is closed. */
    static ServerSocket echoServer(ServerSocketFactory factory, int size) throws IOException {
        ServerSocket server = factory.createServerSocket(0, 0, LOOPBACK);
        Harness.daemon(() -> {
            byte[] message = new byte[size];
            while (!server.isClosed()) {
                try (Socket socket = server.accept()) {
                    socket.setTcpNoDelay(true);
                    while (socket.getInputStream().readNBytes(message, 0, size) == size) {
                        socket.getOutputStream().write(message);
                    }
                } catch (IOException closed) {}
            }
        });
        return server;
    }

    static Socket connect(SocketFactory factory, ServerSocket server) throws IOException {
        Socket socket = factory.createSocket(LOOPBACK, server.getLocalPort());
        socket.setTcpNoDelay(true);
        return socket;
    }

    static long exchange(Socket socket, byte[] message) throws IOException {
        socket.getOutputStream().write(message);
        return socket.getInputStream().readNBytes(message, 0, message.length);
    }

    static void sockets(String name, ServerSocketFactory servers, SocketFactory clients) throws Exception {
        for (int size : new int[] { 64, 1 << 20 }) {
            byte[] message = new byte[size];
            try (ServerSocket server = echoServer(servers, size); Socket socket = connect(clients, server)) {
                Harness.each(name + "-" + size, i -> exchange(socket, message));
            }
        }
        try (ServerSocket server = echoServer(servers, 1)) {
            Harness.each(name + "-connect", i -> {
                try (Socket socket = connect(clients, server)) {
                    socket.setSoLinger(true, 0); // Leaves no port waiting.
                    return exchange(socket, new byte[1]);
                }
            });
        }
    }

    /** Trusts only its own new key. */
    static SSLContext secureContext() throws Exception {
        CertAndKeyGen generator = new CertAndKeyGen("RSA", "SHA256withRSA");
        generator.generate(2048);
        Certificate[] chain = { generator.getSelfCertificate(new X500Name("CN=localhost"), 3600) };
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setKeyEntry("own", generator.getPrivateKey(), new char[0], chain);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, new char[0]);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("SunX509");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.5);
        files(64);
        files(1 << 20);
        sockets("socket", ServerSocketFactory.getDefault(), SocketFactory.getDefault());
        SSLContext context = secureContext();
        // While a compiler keeps one processor busy, both ends share the other and wake each other much sooner.
        Harness.init(args, 10);
        sockets("tls", context.getServerSocketFactory(), context.getSocketFactory());
    }
}
