#include "jdk/agents/debugging.h"

#include "classfile/bytecodes.h"
#include "jdk/agents/events.h"
#include "jdk/agents/method_ids.h"
#include "jdk/agents/watches.h"
#include "runtime/code_cache.h"
#include "runtime/exceptions.h"
#include "runtime/frame.h"
#include "runtime/resolution.h"
#include "runtime/unwind.h"

// The exception that this thread has reported and that no handler has caught yet.
static _Thread_local bool is_unwinding;

static EventArgument method_argument(const Method *method) {
    return pointer_argument(jvmti_method_id(method));
}

// A value of this type, which lies on the operand stack from `top` down.
static EventArgument operand_argument(JavaType type, Value *top) {
    if (type == TYPE_REFERENCE) {
        return object_argument((Handle){&top->as_ref});
    }
    return word_argument(type == TYPE_VOID ? 0 : (uintptr_t)top[type_slot_count(type) - 1].as_long);
}

static void report_field(Thread *self, const Method *method, uint32_t bci, Value *top) {
    const uint8_t *instruction = method_bytecode(method) + bci;
    bool stores = *instruction == BC_PUTFIELD || *instruction == BC_PUTSTATIC;
    const Field *field = resolve_field(NULL, method, read_u16(instruction + 1), *instruction);
    Environment *asker = field == NULL ? NULL : watches_field_asker(field, stores);
    if (asker == NULL) {
        return;
    }
    HANDLE_SCOPE(self);
    Handle object =
        field_is_static(field) ? handle_null() : (Handle){&top[stores ? type_slot_count(field->type) : 0].as_ref};
    EventArgument arguments[] = {thread_argument(self),
                                 method_argument(method),
                                 word_argument(bci),
                                 object_argument(handle_new(self, class_mirror(field_holder(field)))),
                                 object_argument(object),
                                 pointer_argument(field),
                                 word_argument((uintptr_t)type_letter(field->type)),
                                 operand_argument(stores ? field->type : TYPE_VOID, top)};
    event_post_to(asker, self, stores ? JVMTI_EVENT_FIELD_MODIFICATION : JVMTI_EVENT_FIELD_ACCESS, arguments,
                  COUNT_OF(arguments));
}

// `top` is null if an exception is removing the frame.
static void report_exit(Thread *self, void *fp, Value *top) {
    const Method *method = frame_method(fp);
    EventArgument arguments[] = {thread_argument(self), method_argument(method), word_argument(top == NULL),
                                 operand_argument(top == NULL ? TYPE_VOID : method->return_type, top)};
    event_post(self, JVMTI_EVENT_METHOD_EXIT, arguments, COUNT_OF(arguments));
    if ((frame_header(fp)->flags & FRAME_REPORTS_POP) != 0) {
        frame_header(fp)->flags &= (uint16_t)~FRAME_REPORTS_POP;
        watches_count_returns(method, -1);
        event_post(self, JVMTI_EVENT_FRAME_POP, arguments, COUNT_OF(arguments));
    }
}

void debugging_on_instruction(Thread *self, Value *top) {
    void *fp = self->last_frame.fp;
    const Method *method = frame_method(fp);
    uint32_t bci = frame_bci(fp);
    jmethodID id = jvmti_method_id(method);
    EventArgument place[] = {thread_argument(self), pointer_argument(id), word_argument(bci)};
    if (bci == 0 && (frame_header(fp)->flags & FRAME_WAS_ENTERED) == 0) {
        frame_header(fp)->flags |= FRAME_WAS_ENTERED;
        event_post(self, JVMTI_EVENT_METHOD_ENTRY, place, COUNT_OF(place));
    }
    // The frames that method handles and lambdas add have no source to step through.
    if ((method_holder(method)->flags & CLASS_HIDDEN) == 0) {
        event_post(self, JVMTI_EVENT_SINGLE_STEP, place, COUNT_OF(place));
    }
    Environment *asker = watches_breakpoint_asker(id, bci);
    if (asker != NULL) {
        event_post_to(asker, self, JVMTI_EVENT_BREAKPOINT, place, COUNT_OF(place));
    }
    uint8_t opcode = method_bytecode(method)[bci];
    if (opcode >= BC_GETSTATIC && opcode <= BC_PUTFIELD) {
        report_field(self, method, bci, top);
    } else if (bytecode_has(opcode, BYTECODE_RETURNS)) {
        report_exit(self, fp, top);
    }
}

static void report_throw(Thread *self, void *fp, Handle exception) {
    jmethodID catcher = NULL;
    int32_t handler = UNWIND_NO_HANDLER;
    for (FrameWalker walker = frame_walk(self); handler == UNWIND_NO_HANDLER && frame_next(&walker);) {
        handler = walker.bci < 0 ? UNWIND_NO_HANDLER : unwind_find_handler(self, walker.method, (uint32_t)walker.bci);
        exception_throw(self, handle_get(exception));
        catcher = handler == UNWIND_NO_HANDLER ? NULL : jvmti_method_id(walker.method);
    }
    EventArgument arguments[] = {thread_argument(self),        method_argument(frame_method(fp)),
                                 word_argument(frame_bci(fp)), object_argument(exception),
                                 pointer_argument(catcher),    word_argument((uintptr_t)MAX(handler, 0))};
    event_post(self, JVMTI_EVENT_EXCEPTION, arguments, COUNT_OF(arguments));
}

void debugging_on_unwinding(Thread *self, int32_t handler_bci) {
    void *fp = self->last_frame.fp;
    if (method_is_native(frame_method(fp))) {
        return;
    }
    HANDLE_SCOPE(self);
    Handle exception = handle_new(self, self->pending_exception);
    if (!is_unwinding && event_is_enabled(JVMTI_EVENT_EXCEPTION)) {
        report_throw(self, fp, exception);
    }
    if (handler_bci < 0) {
        report_exit(self, fp, NULL);
    } else {
        EventArgument arguments[] = {thread_argument(self), method_argument(frame_method(fp)),
                                     word_argument((uintptr_t)handler_bci), object_argument(exception)};
        event_post(self, JVMTI_EVENT_EXCEPTION_CATCH, arguments, COUNT_OF(arguments));
    }
    // C may swallow an exception that leaves through an entry frame, so it counts as a new one beyond that.
    const void *caller = frame_caller(fp).fp;
    is_unwinding =
        handler_bci < 0 && (code_cache_find(frame_caller(fp).pc) != NULL || frame_header(caller)->method != 0);
}
