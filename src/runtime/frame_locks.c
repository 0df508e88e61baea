#include "runtime/frame_locks.h"

#include "base/vector.h"
#include "monitor/monitor.h"
#include "runtime/exceptions.h"
#include "runtime/synchronization.h"

#include <stdlib.h>

// A frame's locks beyond max_locks. A thread's records are listed youngest first.
typedef struct SpilledLocks {
    const void *fp;
    struct SpilledLocks *older;
    VECTOR(Ref) objects;
} SpilledLocks;

static uint32_t lock_capacity(const void *fp) {
    return method_state(frame_method(fp))->max_locks;
}

static Ref *lock_slot(const Thread *thread, const void *fp, uint32_t index) {
    if (index < lock_capacity(fp)) {
        return frame_lock_slot(fp, index);
    }
    const SpilledLocks *spilled = thread->spilled_locks;
    while (spilled->fp != fp) {
        spilled = spilled->older;
    }
    return &spilled->objects.items[index - lock_capacity(fp)];
}

static void push_lock(Thread *self, void *fp, Ref object) {
    uint32_t index = frame_header(fp)->lock_count++;
    if (index < lock_capacity(fp)) {
        *frame_lock_slot(fp, index) = object;
        return;
    }
    if (index == lock_capacity(fp)) {
        SpilledLocks *spilled = allocate_zeroed(sizeof(SpilledLocks));
        spilled->fp = fp;
        spilled->older = self->spilled_locks;
        self->spilled_locks = spilled;
    }
    VECTOR_PUSH(NULL, &self->spilled_locks->objects, object);
}

static void remove_lock(Thread *self, void *fp, uint32_t index) {
    uint32_t count = --frame_header(fp)->lock_count;
    for (; index < count; index++) {
        *lock_slot(self, fp, index) = *lock_slot(self, fp, index + 1);
    }
    SpilledLocks *spilled = self->spilled_locks;
    if (count >= lock_capacity(fp) && --spilled->objects.count == 0) {
        self->spilled_locks = spilled->older;
        free(spilled->objects.items);
        free(spilled);
    }
}

bool frame_lock(Thread *self, void *fp, Ref object) {
    if (frame_header(fp)->lock_count == UINT16_MAX) {
        exception_raise_stack_overflow(self);
        return false;
    }
    if (monitor_try_enter(self, object)) {
        push_lock(self, fp, object);
        return true;
    }
    // The object joins the frame only once it is held, so that a thread dump never says otherwise.
    HANDLE_SCOPE(self);
    Handle wanted = handle_new(self, object);
    object_lock(self, wanted);
    push_lock(self, fp, handle_get(wanted));
    return true;
}

bool frame_unlock(Thread *self, void *fp, Ref object) {
    for (uint32_t index = frame_header(fp)->lock_count; index-- > 0;) {
        if (*lock_slot(self, fp, index) != object) {
            continue;
        }
        // A synchronized method's own slot stays, empty, so that its return can tell.
        if (index == 0 && method_is_synchronized(frame_method(fp))) {
            *frame_lock_slot(fp, 0) = REF_NULL;
        } else {
            remove_lock(self, fp, index);
        }
        if (object_unlock(self, object)) {
            return true;
        }
        exception_raise(self, EXCEPTION_ILLEGAL_MONITOR_STATE, "current thread is not owner");
        return false;
    }
    exception_raise_plain(self, EXCEPTION_ILLEGAL_MONITOR_STATE);
    return false;
}

// Whether it holds one lock if its method is synchronized, and otherwise none.
static bool is_balanced(const Thread *self, const void *fp) {
    uint32_t count = frame_header(fp)->lock_count;
    uint32_t held = count - (count > 0 && *lock_slot(self, fp, 0) == REF_NULL);
    // A synchronized method that fails on entry has not even an empty slot.
    return count == 0 || held == (method_is_synchronized(frame_method(fp)) ? 1 : 0);
}

bool frame_unlock_for_return(Thread *self, void *fp) {
    if (is_balanced(self, fp) && frame_unlock_all(self, fp)) {
        return true;
    }
    frame_header(fp)->flags |= FRAME_STACK_IS_DEAD;
    exception_raise_plain(self, EXCEPTION_ILLEGAL_MONITOR_STATE);
    return false;
}

bool frame_unlock_all(Thread *self, void *fp) {
    bool succeeded = is_balanced(self, fp);
    for (uint32_t index = frame_header(fp)->lock_count; index-- > 0;) {
        Ref object = *lock_slot(self, fp, index);
        remove_lock(self, fp, index);
        succeeded &= object == REF_NULL || object_unlock(self, object);
    }
    return succeeded;
}

void frame_visit_lock_slots(const Thread *thread, const void *fp, RootVisitor *visitor) {
    for (uint32_t index = 0; index < frame_header(fp)->lock_count; index++) {
        Ref *slot = lock_slot(thread, fp, index);
        if (*slot != REF_NULL) {
            visitor->visit(visitor, slot);
        }
    }
}
