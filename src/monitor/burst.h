// Two threads that want a lock all the time, for less time than it takes to move it between processors, are
// slower together than one alone. So one leaves it to the other for a while, and naps. Nobody has to wake
// a thread from a nap, so the other's burst of critical sections runs as if it were uncontended.
#ifndef CORTADO_MONITOR_BURST_H
#define CORTADO_MONITOR_BURST_H

#include "monitor/monitor.h"

// Counts one contended entry. Now and then, if the caller's own come in quick succession, watches the
// monitor for a few microseconds, and returns true if it is taken much more often without the caller.
bool burst_is_hindered_by(Thread *self, const Monitor *monitor);
// Watches in the same way, for a thread that has been asleep.
bool burst_is_under_way(const Monitor *monitor);
// The caller is the monitor's woken thread. Objects may move.
void burst_nap(Thread *self, Monitor *monitor);
// Cuts a nap short: the caller has released the monitor and will not be back soon.
void burst_end(Monitor *monitor);

#endif
