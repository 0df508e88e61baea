#include "runtime/thread_control.h"

#include "monitor/spin.h"
#include "runtime/compile_policy.h"
#include "runtime/exceptions.h"
#include "runtime/mapping_faults.h"
#include "runtime/thread_status.h"
#include "thread/handshake.h"
#include "thread/observer.h"
#include "thread/transition.h"

#include <sched.h>

// Thread.stop_exception and Thread.is_suspended change only in handshakes, so a thread reads its own freely.
typedef struct ControlRequest {
    Handle object;
    Handle throwable;
    bool is_suspended;
} ControlRequest;

void thread_raise_interrupted(Thread *self, const char *message) {
    thread_set_interrupted(self, false);
    if (thread_control_is_pending(self)) {
        thread_control_serve(self);
    }
    if (exception_is_pending(self)) {
        return;
    }
    if (message == NULL) {
        exception_raise_plain(self, EXCEPTION_INTERRUPTED);
    } else {
        exception_raise(self, EXCEPTION_INTERRUPTED, "%s", message);
    }
}

bool thread_sleep(Thread *self, int64_t milliseconds) {
    if (milliseconds < 0) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "timeout value is negative");
        return false;
    }
    if (milliseconds == 0) {
        thread_enter_blocked(self);
        sched_yield();
        thread_leave_blocked(self);
    } else if (!thread_is_interrupted(self)) {
        int64_t deadline = clock_deadline_after(milliseconds, NANOS_PER_MILLI);
        thread_status_set(self, THREAD_STATUS_SLEEPING);
        int64_t start = observer_time();
        while (parker_park(self, &self->wakeup, deadline) && !thread_is_interrupted(self)) {
        }
        thread_status_set(self, THREAD_STATUS_RUNNABLE);
        OBSERVE(slept, self, start, milliseconds);
    }
    if (thread_is_interrupted(self)) {
        thread_raise_interrupted(self, "sleep interrupted");
        return false;
    }
    return true;
}

void thread_park(Thread *self, int64_t deadline, bool is_timed) {
    if (parker_try_take(&self->permit) || thread_is_interrupted(self)) {
        return;
    }
    thread_status_set(self, is_timed ? THREAD_STATUS_TIMED_PARKED : THREAD_STATUS_PARKED);
    spin_then_park(self, &self->permit, deadline);
    thread_status_set(self, THREAD_STATUS_RUNNABLE);
}

void thread_wake_interrupted(Thread *thread) {
    parker_unpark(&thread->permit);
    parker_unpark(&thread->wakeup);
}

static void stop_operation(Thread *target, void *context) {
    const ControlRequest *request = context;
    if (target->java_thread == handle_get(request->object)) {
        target->stop_exception = handle_get(request->throwable);
        thread_poll_set(target, POLL_CONTROL);
        thread_set_interrupted(target, true);
        thread_wake_interrupted(target);
    }
}

void thread_stop(Thread *self, Thread *target, Handle object, Handle throwable) {
    if (target == self) {
        exception_throw(self, handle_get(throwable));
    } else {
        handshake_one(self, target, stop_operation, &(ControlRequest){.object = object, .throwable = throwable});
    }
}

static void suspension_operation(Thread *target, void *context) {
    const ControlRequest *request = context;
    if (target->java_thread == handle_get(request->object)) {
        atomic_store(&target->is_suspended, request->is_suspended);
        thread_poll_set(target, POLL_CONTROL);
        parker_unpark(&target->wakeup);
    }
}

void thread_suspend(Thread *self, Thread *target, Handle object) {
    handshake_one(self, target, suspension_operation, &(ControlRequest){.object = object, .is_suspended = true});
    if (target == self) {
        thread_control_serve(self);
    }
}

void thread_resume(Thread *self, Thread *target, Handle object) {
    handshake_one(self, target, suspension_operation, &(ControlRequest){.object = object, .is_suspended = false});
}

void thread_await_resumption(Thread *self) {
    while (atomic_load(&self->is_suspended)) {
        parker_park(self, &self->wakeup, DEADLINE_NEVER);
    }
}

void thread_control_serve(Thread *self) {
    compile_policy_on_poll(self);
    thread_await_resumption(self);
    thread_poll_clear(self, POLL_CONTROL);
    if (mapping_faults_restore(self)) {
        exception_raise(self, EXCEPTION_INTERNAL, "a fault occurred in an unsafe memory access operation");
    }
    if (self->stop_exception != REF_NULL) {
        exception_throw(self, self->stop_exception);
        self->stop_exception = REF_NULL;
    }
}
