// The Linux headers that Swift's Glibc module leaves out.
#ifdef __linux__
#include <malloc.h>
#include <sys/epoll.h>

#include "kqueue.h"
#endif
