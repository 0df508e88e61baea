// Breakpoints, steps, watched fields, and the entries, exits and exceptions of methods. Only the interpreter
// reports these, so while any is wanted there is no compiled code.
#include "classfile/bytecodes.h"
#include "jdk/agents/events.h"
#include "runtime/code_cache.h"
#include "runtime/compile_policy.h"
#include "runtime/exceptions.h"
#include "runtime/frame.h"
#include "runtime/redefinition.h"
#include "runtime/resolution.h"
#include "runtime/unwind.h"
#include "x86/templates/watch.h"

// What follows is under agents_lock. Each set's values are the environment that asked.
static HashMap breakpoints; // By method and bci.
static HashMap access_watches;
static HashMap modification_watches;
static bool watches_everything;
static _Atomic bool needs_interpreter;

// The exception that this thread has reported and that no handler has caught yet.
static _Thread_local bool is_unwinding;

void debugging_update(void) {
    EventSet every_instruction = event_bit(JVMTI_EVENT_SINGLE_STEP) | event_bit(JVMTI_EVENT_FRAME_POP) |
                                 event_bit(JVMTI_EVENT_METHOD_ENTRY) | event_bit(JVMTI_EVENT_METHOD_EXIT);
    if (jvmti_phase == JVMTI_PHASE_ONLOAD || !interpreter_can_watch()) {
        return;
    }
    bool everything =
        (enabled_events & every_instruction) != 0 || access_watches.count + modification_watches.count != 0;
    interpreter_watch_everything((int)everything - (int)watches_everything);
    watches_everything = everything;
    needs_interpreter = everything || breakpoints.count != 0 || event_is_enabled(JVMTI_EVENT_EXCEPTION);
}

void debugging_leave_compiled_code(Thread *self) {
    compile_policy_forbid_code(self, needs_interpreter);
}

static uint64_t place_key(const Method *method, uint32_t bci) {
    return (uint64_t)meta_offset(method) << 32 | bci;
}

// With agents_lock held.
static jvmtiError change_set(HashMap *set, uint64_t key, jvmtiEnv *env, bool adds) {
    if ((hash_map_get(set, key) != NULL) == adds) {
        return adds ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NOT_FOUND;
    }
    if (adds) {
        hash_map_put(set, key, env);
    } else {
        hash_map_remove(set, key);
    }
    debugging_update();
    return JVMTI_ERROR_NONE;
}

// A redefinition leaves the breakpoints behind in the old code.
static jvmtiError change_breakpoint(jvmtiEnv *env, jmethodID id, jlocation location, bool adds) {
    JVMTI_ENTRY_OR_RETURN(self);
    const Method *method = method_current_version((const Method *)id);
    if (!environment_of(env)->capabilities.can_generate_breakpoint_events) {
        return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
    }
    if (location < 0 || location >= method->code_length) {
        return JVMTI_ERROR_INVALID_LOCATION;
    }
    mutex_lock(&agents_lock);
    jvmtiError error = change_set(&breakpoints, place_key(method, (uint32_t)location), env, adds);
    if (error == JVMTI_ERROR_NONE) {
        interpreter_watch_instruction(method, (uint32_t)location, adds ? 1 : -1);
    }
    mutex_unlock(&agents_lock);
    debugging_leave_compiled_code(self);
    return error;
}

static jvmtiError set_breakpoint(jvmtiEnv *env, jmethodID method, jlocation location) {
    return change_breakpoint(env, method, location, true);
}

static jvmtiError clear_breakpoint(jvmtiEnv *env, jmethodID method, jlocation location) {
    return change_breakpoint(env, method, location, false);
}

static jvmtiError change_watch(jvmtiEnv *env, HashMap *watches, jfieldID field, bool adds) {
    JVMTI_ENTRY_OR_RETURN(self);
    mutex_lock(&agents_lock);
    jvmtiError error = change_set(watches, (uintptr_t)field, env, adds);
    mutex_unlock(&agents_lock);
    debugging_leave_compiled_code(self);
    return error;
}

static jvmtiError set_access_watch(jvmtiEnv *env, jclass mirror UNUSED, jfieldID field) {
    return change_watch(env, &access_watches, field, true);
}

static jvmtiError clear_access_watch(jvmtiEnv *env, jclass mirror UNUSED, jfieldID field) {
    return change_watch(env, &access_watches, field, false);
}

static jvmtiError set_modification_watch(jvmtiEnv *env, jclass mirror UNUSED, jfieldID field) {
    return change_watch(env, &modification_watches, field, true);
}

static jvmtiError clear_modification_watch(jvmtiEnv *env, jclass mirror UNUSED, jfieldID field) {
    return change_watch(env, &modification_watches, field, false);
}

void jvmti_add_debugging_functions(jvmtiInterface_1 *table) {
    table->SetBreakpoint = set_breakpoint;
    table->ClearBreakpoint = clear_breakpoint;
    table->SetFieldAccessWatch = set_access_watch;
    table->ClearFieldAccessWatch = clear_access_watch;
    table->SetFieldModificationWatch = set_modification_watch;
    table->ClearFieldModificationWatch = clear_modification_watch;
}

static Environment *find_asker(const HashMap *set, uint64_t key) {
    mutex_lock(&agents_lock);
    Environment *environment = hash_map_get(set, key);
    mutex_unlock(&agents_lock);
    return environment;
}

static EventArgument method_argument(const Method *method) {
    return pointer_argument(method_identity(method));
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
    Environment *asker =
        field == NULL ? NULL : find_asker(stores ? &modification_watches : &access_watches, (uintptr_t)field);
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
        event_post(self, JVMTI_EVENT_FRAME_POP, arguments, COUNT_OF(arguments));
    }
}

void debugging_on_instruction(Thread *self, Value *top) {
    void *fp = self->last_frame.fp;
    const Method *method = frame_method(fp);
    uint32_t bci = frame_bci(fp);
    EventArgument place[] = {thread_argument(self), method_argument(method), word_argument(bci)};
    if (bci == 0 && (frame_header(fp)->flags & FRAME_WAS_ENTERED) == 0) {
        frame_header(fp)->flags |= FRAME_WAS_ENTERED;
        event_post(self, JVMTI_EVENT_METHOD_ENTRY, place, COUNT_OF(place));
    }
    // The frames that method handles and lambdas add have no source to step through.
    if ((method_holder(method)->flags & CLASS_HIDDEN) == 0) {
        event_post(self, JVMTI_EVENT_SINGLE_STEP, place, COUNT_OF(place));
    }
    Environment *asker = find_asker(&breakpoints, place_key(method, bci));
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
    const Method *catcher = NULL;
    int32_t handler = UNWIND_NO_HANDLER;
    for (FrameWalker walker = frame_walk(self); handler == UNWIND_NO_HANDLER && frame_next(&walker);) {
        handler = walker.bci < 0 ? UNWIND_NO_HANDLER : unwind_find_handler(self, walker.method, (uint32_t)walker.bci);
        exception_throw(self, handle_get(exception));
        catcher = handler == UNWIND_NO_HANDLER ? NULL : method_identity(walker.method);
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
