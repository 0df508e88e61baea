import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.catalina.startup.Tomcat;

/** Tomcat on loopback, under the load of eight requests at a time. */
public class Serving {
    static final String[] PAGES = { "list", "upload", "later", "missing" };

    /** Only a page that reads a body gets one: Tomcat may close the connection while any other is still being sent. */
    static HttpRequest requestFor(String page, int port, int round) {
        URI address = URI.create("http://127.0.0.1:" + port + "/" + page + "?item=" + (round % 1000));
        HttpRequest.Builder request = HttpRequest.newBuilder(address).header("Accept-Encoding", "gzip");
        if (page.equals("upload")) {
            request.POST(HttpRequest.BodyPublishers.ofByteArray(new byte[(round * 31) % 20_000]));
        }
        return request.build();
    }

    static void requestAtOnce(HttpClient client, int port, int round) {
        List<CompletableFuture<HttpResponse<byte[]>>> replies = new ArrayList<>();
        for (int i = 0; i < 2 * PAGES.length; i++) {
            HttpRequest request = requestFor(PAGES[i % PAGES.length], port, round);
            replies.add(client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray()));
        }
        for (int i = 0; i < replies.size(); i++) {
            int status = replies.get(i).join().statusCode();
            if (status != (PAGES[i % PAGES.length].equals("missing") ? 404 : 200)) {
                throw new IllegalStateException("status " + status + " in round " + round);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = Shop.start();
        int port = tomcat.getConnector().getLocalPort();
        HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
        Endurance.run(args[0], round -> requestAtOnce(client, port, round));
    }
}
