#include "thread/transition.h"

#include "thread/fence_mode.h"
#include "thread/safepoint.h"

void thread_finish_transition(Thread *self) {
    // Storing the state again is the fence. It is paired with thread_poll_set.
    atomic_store(&self->state, THREAD_ACTIVE);
    uintptr_t poll = atomic_load(&self->poll);
    if ((poll & POLL_FENCE) != 0) {
        fence_mode_note_fenced_transition(self);
    }
    if ((poll & (POLL_SAFEPOINT | POLL_HANDSHAKE)) != 0) {
        safepoint_poll(self);
    }
}

void thread_enter_blocked(Thread *self) {
    ASSERT(atomic_load(&self->state) == THREAD_ACTIVE, "only an active thread blocks");
    // Sequentially consistent, paired with the coordinator's store before it sleeps on this state.
    atomic_store(&self->state, THREAD_BLOCKED);
    safepoint_note_arrival(self);
}

void thread_leave_blocked(Thread *self) {
    // Sequentially consistent, paired with thread_poll_set and the load in thread_is_stopped.
    atomic_store(&self->state, THREAD_ACTIVE);
    safepoint_poll(self);
}

bool thread_is_stopped(const Thread *thread, bool natives_are_ordered) {
    uint32_t state = atomic_load(&thread->state);
    return state == THREAD_BLOCKED || (state == THREAD_NATIVE && natives_are_ordered);
}
