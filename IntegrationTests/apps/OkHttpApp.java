import java.io.File;
import java.net.CookieManager;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import okhttp3.JavaNetCookieJar;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.ResponseBody;
import okhttp3.WebSocket;
import okhttp3.WebSocketListener;
import okio.BufferedSource;
import okio.HashingSink;
import okio.Okio;

/** Uses the proxy as an Android app would. Arguments: the base URL, and a file to upload. */
final class OkHttpApp {
  private static final OkHttpClient CLIENT =
      new OkHttpClient.Builder()
          .cookieJar(new JavaNetCookieJar(new CookieManager()))
          .readTimeout(Duration.ofMinutes(1))
          .build();

  private OkHttpApp() {}

  private static ResponseBody call(String method, String url, RequestBody body) throws Exception {
    return CLIENT.newCall(new Request.Builder().url(url).method(method, body).build()).execute().body();
  }

  public static void main(String[] arguments) throws Exception {
    String base = arguments[0];
    System.out.println(call("POST", base + "/login", RequestBody.create(null, "")).string());

    BufferedSource events = call("GET", base + "/events", null).source();
    for (String line = events.readUtf8Line(); line != null; line = events.readUtf8Line()) {
      if (!line.isEmpty()) {
        System.out.println(line);
        call("GET", base + "/seen", null).close();
      }
    }

    System.out.println(call("PUT", base + "/checksum", RequestBody.create(null, new File(arguments[1]))).string());
    HashingSink download = HashingSink.sha256(Okio.blackhole());
    call("GET", base + "/files/large", null).source().readAll(download);
    System.out.println(download.hash().hex());

    CompletableFuture<String> echo = new CompletableFuture<>();
    WebSocketListener listener =
        new WebSocketListener() {
          @Override
          public void onMessage(WebSocket socket, String text) {
            echo.complete(text);
          }
        };
    CLIENT.newWebSocket(new Request.Builder().url(base + "/socket").build(), listener).send("hello");
    System.out.println(echo.completeOnTimeout("no echo", 1, TimeUnit.MINUTES).get());
    System.exit(0);
  }
}
