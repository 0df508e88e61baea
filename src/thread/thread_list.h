// The threads that a safepoint stops and whose roots are visited.
// The list changes only under its lock, which the coordinator of a safepoint holds throughout.
#ifndef CORTADO_THREAD_THREAD_LIST_H
#define CORTADO_THREAD_THREAD_LIST_H

#include "thread/thread.h"

// `self` is the active caller, or null for one that is not active. Objects may move while it waits,
// but not while it holds the lock. The holder may poll and handshake, but not allocate objects.
void thread_list_lock(Thread *self);
void thread_list_unlock(void);

// The rest need the lock or a safepoint. Follow Thread.next from the first, which is the oldest.
Thread *thread_list_first(void);
uint32_t thread_list_count(void);
void thread_list_add(Thread *thread);
void thread_list_remove(Thread *thread);

#endif
