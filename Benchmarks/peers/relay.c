// The floor for a proxy that calls through libcurl: it reads a request's path, fetches that, and sends back the bytes.
// It parses no headers and checks nothing, and is fit only for a benchmark on loopback.
// Usage: relay PORT ORIGIN_PORT STEPS, where each step adds something that a real proxy must ask of libcurl.
#include <curl/curl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { DESCRIPTORS = 4096, CAPACITY = 2 << 20 };
#define UPSTREAM (1ull << 32)

typedef struct { CURL *easy; CURLU *url; char *answer; size_t size; } Client;

static Client clients[DESCRIPTORS];
static unsigned registered[DESCRIPTORS];
static int wanted[DESCRIPTORS], poller, is_due;

static size_t collect(char *bytes, size_t one, size_t count, void *context) {
  Client *client = context;
  if (client->size + count > CAPACITY) return 0;
  memcpy(client->answer + client->size, bytes, count);
  client->size += count;
  return count;
}

// A socket stays registered between transfers, which saves two system calls for each.
static int watch(CURL *easy, int socket, int what, void *unused, void *also_unused) {
  unsigned events = (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0);
  wanted[socket] = what != CURL_POLL_REMOVE;
  if (wanted[socket] && registered[socket] != events) {
    epoll_ctl(poller, registered[socket] ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, socket,
              &(struct epoll_event){events, {.u64 = UPSTREAM | socket}});
    registered[socket] = events;
  }
  return 0;
}

static int forget(void *unused, int socket) { registered[socket] = 0; return close(socket); }
static int schedule(CURLM *multi, long milliseconds, void *unused) { is_due = milliseconds == 0; return 0; }

static int allow(void *unused, char *to, char *from, int to_port, int from_port) { return CURL_PREREQFUNC_OK; }

static void take_steps(CURL *easy, int steps) {
  if (steps < 1) return;
  const char *lines[] = {"Accept-Encoding: identity", "Via: 1.1 winnow", "X-Forwarded-For: 127.0.0.1",
                         "X-Forwarded-Proto: http", "Accept:"};
  struct curl_slist *list = NULL;
  for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) list = curl_slist_append(list, lines[i]);
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, list);
  if (steps < 2) return;
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, 10000L);
  curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, allow);
  curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, "GET");
  curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 65536L);
}

static void admit(int socket, const char *origin, int steps) {
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  epoll_ctl(poller, EPOLL_CTL_ADD, socket, &(struct epoll_event){EPOLLIN, {.u64 = socket}});
  Client *client = &clients[socket];
  if (client->easy) return;
  *client = (Client){curl_easy_init(), curl_url(), malloc(CAPACITY)};
  curl_url_set(client->url, CURLUPART_URL, "http://127.0.0.1/", 0);
  curl_url_set(client->url, CURLUPART_PORT, origin, 0);
  curl_easy_setopt(client->easy, CURLOPT_CURLU, client->url);
  curl_easy_setopt(client->easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(client->easy, CURLOPT_PROXY, "");
  curl_easy_setopt(client->easy, CURLOPT_HEADER, 1L);
  curl_easy_setopt(client->easy, CURLOPT_WRITEFUNCTION, collect);
  curl_easy_setopt(client->easy, CURLOPT_WRITEDATA, client);
  curl_easy_setopt(client->easy, CURLOPT_PRIVATE, client);
  curl_easy_setopt(client->easy, CURLOPT_CLOSESOCKETFUNCTION, forget);
  take_steps(client->easy, steps);
}

static void forward(CURLM *multi, int socket) {
  char request[4096];
  Client *client = &clients[socket];
  ssize_t count = read(socket, request, sizeof request);
  char *end = count > 4 ? memchr(request + 4, ' ', count - 4) : NULL;
  if (!end) {
    curl_multi_remove_handle(multi, client->easy);
    close(socket);
    return;
  }
  *end = 0;
  client->size = 0;
  curl_easy_setopt(client->easy, CURLOPT_REQUEST_TARGET, request + 4);
  curl_multi_add_handle(multi, client->easy);
}

int main(int count, char **arguments) {
  int listener = socket(AF_INET, SOCK_STREAM, 0), running;
  struct sockaddr_in address = {AF_INET, htons(atoi(arguments[1])), {htonl(INADDR_LOOPBACK)}};
  if (bind(listener, (void *)&address, sizeof address) || listen(listener, 1024)) return perror("relay"), 1;
  poller = epoll_create1(0);
  epoll_ctl(poller, EPOLL_CTL_ADD, listener, &(struct epoll_event){EPOLLIN, {.u64 = listener}});
  CURLM *multi = curl_multi_init();
  curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch);
  curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, schedule);
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, 1000L);
  for (;;) {
    struct epoll_event events[256];
    int ready = epoll_wait(poller, events, 256, is_due ? 0 : 100);
    for (int i = 0; i < ready; i++) {
      int socket = events[i].data.u64 & ~UPSTREAM;
      int flags = (events[i].events & EPOLLIN ? CURL_CSELECT_IN : 0) | (events[i].events & EPOLLOUT ? CURL_CSELECT_OUT : 0);
      if (socket == listener) admit(accept(listener, NULL, NULL), arguments[2], atoi(arguments[3]));
      else if (!(events[i].data.u64 & UPSTREAM)) forward(multi, socket);
      else if (wanted[socket]) curl_multi_socket_action(multi, socket, flags, &running);
      else epoll_ctl(poller, EPOLL_CTL_DEL, socket, NULL), registered[socket] = 0;
    }
    if (is_due || !ready) is_due = 0, curl_multi_socket_action(multi, CURL_SOCKET_TIMEOUT, 0, &running);
    for (CURLMsg *message; (message = curl_multi_info_read(multi, &running));) {
      Client *client;
      curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &client);
      curl_multi_remove_handle(multi, client->easy);
      send(client - clients, client->answer, client->size, MSG_NOSIGNAL);
    }
  }
}
