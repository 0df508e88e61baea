// A permit that one thread waits for and any thread gives. Permits do not add up.
#ifndef CORTADO_THREAD_PARKER_H
#define CORTADO_THREAD_PARKER_H

#include "os/clock.h"

#include <stdatomic.h>

// The permit is 0, like a free lock, so that one loop spins for both.
enum { PARKER_PERMIT, PARKER_EMPTY, PARKER_SLEEPING };

typedef struct Parker {
    _Atomic uint32_t word;
} Parker;

typedef struct Thread Thread;

// Takes the permit if it is there.
bool parker_try_take(Parker *parker);
// Takes the permit, blocked while it waits: objects may move. False if the deadline came first.
bool parker_park(Thread *self, Parker *parker, int64_t deadline);
// Makes a system call only if the thread sleeps. What the caller wrote is visible to the taker.
void parker_unpark(Parker *parker);

#endif
