// A thread's place in an entry queue or a wait set. It lives on that thread's stack.
// The monitor's queue lock guards the links.
#ifndef CORTADO_MONITOR_WAITER_H
#define CORTADO_MONITOR_WAITER_H

#include "monitor/monitor.h"

typedef enum WaiterState {
    WAITER_IN_WAIT_SET,
    WAITER_QUEUED,
    WAITER_WOKEN, // Still in the entry queue, and must now try for the lock or see to it that another does.
} WaiterState;

struct Waiter {
    _Alignas(64) Thread *thread; // Other threads write here, so it shares its line with nothing else on the stack.
    Waiter *next;
    Waiter *previous;
    int64_t queued_at;
    _Atomic int32_t processor; // Where it went to sleep for the lock, as processor_number gives it, or 0.
    uint32_t acquisitions;     // The monitor's, when it was made the follower.
    bool is_spinning;          // In monitor_wait, and not yet woken. Changes under the queue lock.
    bool follows;              // It was woken as the follower of a burst (monitor/burst.h).
    _Atomic bool gives_way;    // It has chosen to leave the lock to a burst, which burst_end has not ended.
    _Atomic uint32_t state;    // WaiterState. Changes under the queue lock.
};

static inline Waiter *waiter_queue_first(WaiterQueue *queue) {
    return atomic_load_explicit(queue, memory_order_relaxed);
}

// The caller holds the queue lock.
static inline void waiter_stop_spinning(Monitor *monitor, Waiter *waiter) {
    monitor->spinning_waiters -= waiter->is_spinning;
    waiter->is_spinning = false;
}

static inline void waiter_queue_append(WaiterQueue *queue, Waiter *waiter) {
    Waiter *first = waiter_queue_first(queue);
    if (first == NULL) {
        waiter->next = waiter;
        waiter->previous = waiter;
        atomic_store_explicit(queue, waiter, memory_order_relaxed);
        return;
    }
    waiter->next = first;
    waiter->previous = first->previous;
    first->previous->next = waiter;
    first->previous = waiter;
}

static inline void waiter_queue_remove(WaiterQueue *queue, Waiter *waiter) {
    waiter->previous->next = waiter->next;
    waiter->next->previous = waiter->previous;
    if (waiter_queue_first(queue) == waiter) {
        atomic_store_explicit(queue, waiter->next == waiter ? NULL : waiter->next, memory_order_relaxed);
    }
}

#endif
