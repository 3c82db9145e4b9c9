// As much of macOS's kqueue as KqueuePoller uses, on top of epoll, so that the tests can run that poller on Linux.
#include <errno.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <time.h>

#define EVFILT_READ (-1)
#define EVFILT_WRITE (-2)
#define EV_ADD 0x0001
#define EV_DELETE 0x0002
#define EV_CLEAR 0x0020
#define EV_EOF 0x8000

struct kevent {
  uintptr_t ident;
  int16_t filter;
  uint16_t flags;
  uint32_t fflags;
  intptr_t data;
  void *udata;
};

// A queue is an epoll instance for the read filters. It also watches a second one, which has the write filters.
enum { KQUEUE_LIMIT = 1024 };

static inline int *kqueue_writers(int queue) {
  static int instances[KQUEUE_LIMIT];
  return &instances[queue];
}

static inline int kqueue(void) {
  int queue = epoll_create1(EPOLL_CLOEXEC);
  if (queue < 0 || queue >= KQUEUE_LIMIT) return -1;
  struct epoll_event inner = {.events = EPOLLIN, .data.fd = epoll_create1(EPOLL_CLOEXEC)};
  *kqueue_writers(queue) = inner.data.fd;
  return epoll_ctl(queue, EPOLL_CTL_ADD, inner.data.fd, &inner) == 0 ? queue : -1;
}

static inline struct kevent kqueue_result(struct epoll_event event, int16_t filter) {
  int is_end = event.events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR);
  return (struct kevent){event.data.fd, filter, is_end ? EV_EOF : 0, event.events & EPOLLERR ? ECONNRESET : 0, 0, NULL};
}

// Makes one change, or else waits for one event.
static inline int kevent(
    int queue, const struct kevent *change, int changes, struct kevent *result, int room, const struct timespec *wait) {
  int writers = *kqueue_writers(queue);
  struct epoll_event event = {0};
  if (changes > 0) {
    int is_read = change->filter == EVFILT_READ;
    event.events = (is_read ? EPOLLIN | EPOLLRDHUP : EPOLLOUT) | (change->flags & EV_CLEAR ? EPOLLET : 0);
    event.data.fd = (int)change->ident;
    int operation = change->flags & EV_ADD ? EPOLL_CTL_ADD : EPOLL_CTL_DEL;
    return epoll_ctl(is_read ? queue : writers, operation, event.data.fd, &event);
  }
  int count = epoll_wait(queue, &event, room > 0, wait ? (int)(wait->tv_sec * 1000 + wait->tv_nsec / 1000000) : -1);
  int is_write = count > 0 && event.data.fd == writers;
  if (is_write) count = epoll_wait(writers, &event, 1, 0);
  if (count > 0) *result = kqueue_result(event, is_write ? EVFILT_WRITE : EVFILT_READ);
  return count;
}
