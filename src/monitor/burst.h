// Two threads that want a lock all the time, for less time than it takes to move it between processors, are
// slower together than one alone. So one leaves it to the other for a while, and naps. Nobody has to wake
// a thread from a nap, so the other's burst of critical sections runs as if it were uncontended.
#ifndef CORTADO_MONITOR_BURST_H
#define CORTADO_MONITOR_BURST_H

#include "monitor/waiter.h"

// Counts one contended entry. Now and then, if the caller's own come in quick succession, watches the
// monitor for a few microseconds, and returns true if it is taken at least as often without the caller.
bool burst_is_hindered_by(Thread *self, Monitor *monitor, int64_t now);
// Watches in the same way, if that last found a burst, for a thread that has been asleep.
bool burst_is_under_way(const Monitor *monitor);
// The caller is a woken thread of the monitor. Objects may move. False if the nap was cut short.
bool burst_nap(Thread *self, Monitor *monitor);

// The same for a lock that is built on parking. If its sections prove short, a thread leaves it to another for some
// microseconds, as a sleep would. It does so before it parks if a running thread may barge past it. A fair lock goes
// to whoever is in its queue, so there it does so after it has unparked the next owner, and before it asks again.
typedef enum ParkedLock { PARKED_FOR_NO_LOCK, PARKED_FOR_BARGING_LOCK, PARKED_FOR_FAIR_LOCK } ParkedLock;

void burst_before_park(Thread *self, ParkedLock lock);
void burst_after_park(Thread *self, ParkedLock lock);
void burst_after_unpark(Thread *self);

// With longer sections two threads can fall into a convoy: the permit takes so long to follow a release, through the
// lock's queue, that the releaser is back before the section ends and must park in turn. So a thread that has parked
// for a barging lock several times running, and is alone in its queue, watches the lock itself.
bool burst_is_in_convoy(const Thread *self);
// Returns true as soon as `state` is 0 or a permit has come, and false after a few microseconds.
bool burst_watch_lock(Thread *self, const _Atomic uint32_t *state);

// A notifier is often back at once, and again, until it has to wait itself: it fills a buffer, or empties one. So a
// notified thread that is still spinning follows that burst, rather than break into it.
// For an exit that is about to wake the waiter, under the queue lock.
void burst_appoint_follower(Monitor *monitor, Waiter *waiter);
// For the follower. Returns when the burst ends or slackens, which is within microseconds.
void burst_follow(const Thread *self, Monitor *monitor, const Waiter *waiter);

// The caller has released the monitor and will not be back soon. It holds the queue lock. Returns the thread whose
// nap it must cut short with Thread.wakeup, or null.
Thread *burst_end(Monitor *monitor);

#endif
