// A monitor's wait set. The caller holds the object's lock.
#ifndef CORTADO_MONITOR_WAIT_H
#define CORTADO_MONITOR_WAIT_H

#include "monitor/monitor.h"

// Releases the lock until a notification, the deadline, or `is_cancelled` holds, and takes it again.
// Whoever makes that hold unparks Thread.wakeup afterwards. Objects may move. Returns whether the wait
// used up a notification, which it does only if it had not yet given up.
bool monitor_wait(Thread *self, Handle object, int64_t deadline, bool (*is_cancelled)(Thread *self));
// Moves the longest waiter, or all, to the entry queue. Reaches no safepoint.
void monitor_notify(Ref object, bool all);

#endif
