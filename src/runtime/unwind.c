#include "runtime/unwind.h"

#include "runtime/agent_events.h"
#include "runtime/exceptions.h"
#include "runtime/frame_locks.h"
#include "runtime/resolution.h"

// Null if the class cannot be resolved: that error has then replaced the pending exception.
static const Class *resolve_caught_class(Thread *self, Class *holder, uint32_t index) {
    MetaOffset resolved = resolved_value(holder, index);
    if (resolved != 0) {
        return class_at(resolved);
    }
    HANDLE_SCOPE(self);
    Handle exception = handle_new(self, exception_take(self));
    const Class *caught = resolve_class(self, holder, index);
    if (caught != NULL) {
        exception_throw(self, handle_get(exception));
    }
    return caught;
}

int32_t unwind_find_handler(Thread *self, const Method *method, uint32_t bci) {
    if (method->bytecode == 0) {
        return UNWIND_NO_HANDLER;
    }
    Code code = method_code(method);
    uint32_t failures = 0;
    for (uint32_t row = 0; row < code.handler_count;) {
        Handler handler = code_handler(&code, row++);
        if (bci < handler.start || bci >= handler.end) {
            continue;
        }
        if (handler.class_index == 0) {
            return handler.target;
        }
        const Class *caught = resolve_caught_class(self, method_holder(method), handler.class_index);
        if (caught != NULL && object_is_instance(self->pending_exception, caught)) {
            return handler.target;
        }
        // The error counts as thrown by that handler. One that covers itself must not be tried for ever.
        if (caught == NULL && failures++ < code.handler_count) {
            bci = handler.target;
            row = 0;
        }
    }
    return UNWIND_NO_HANDLER;
}

int32_t unwind_frame(Thread *self, void *fp) {
    FrameHeader *header = frame_header(fp);
    header->flags |= FRAME_STACK_IS_DEAD;
    int32_t target = unwind_find_handler(self, frame_method(fp), frame_bci(fp));
    if (agent_events != NULL) {
        agent_events->unwinding(self, target);
    }
    if (target == UNWIND_NO_HANDLER && !frame_unlock_all(self, fp)) {
        exception_raise_plain(self, EXCEPTION_ILLEGAL_MONITOR_STATE);
    }
    header->flags &= (uint16_t)~FRAME_STACK_IS_DEAD;
    return target;
}
