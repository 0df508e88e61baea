#include "runtime/frame.h"

#include "runtime/frame_locks.h"
#include "runtime/reference_maps.h"

#include <string.h>

// No structured use of monitors holds more at once than there are instructions to take them.
static uint16_t count_locks(const Method *method) {
    uint16_t count = method_is_synchronized(method) ? 1 : 0;
    const uint8_t *bytecode = method_bytecode(method);
    if (method->bytecode == 0 || memchr(bytecode, BC_MONITORENTER, method->code_length) == NULL) {
        return count;
    }
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(bytecode, bci)) {
        count += bytecode[bci] == BC_MONITORENTER;
    }
    return count;
}

void method_prepare(Method *method) {
    MethodState *state = method_state(method);
    // Racing threads store the same count.
    state->max_locks = count_locks(method);
    // Release, paired with each engine's load of is_prepared before it reads max_locks.
    atomic_store_explicit(&state->is_prepared, true, memory_order_release);
}

FrameWalker frame_walk(Thread *thread) {
    return (FrameWalker){.thread = thread, .older = thread->last_frame};
}

// Moves to the next frame that belongs to a method, and to its innermost activation.
static bool next_physical_frame(FrameWalker *walker) {
    while (walker->older.fp != NULL) {
        FrameAnchor place = walker->older;
        walker->is_compiled = compiled_frame_open(&walker->compiled, place);
        if (!walker->is_compiled && frame_header(place.fp)->method == 0) {
            walker->older = *frame_saved_anchor(place.fp);
            walker->older_calls_java = false;
            continue;
        }
        walker->fp = place.fp;
        walker->calls_java = walker->older_calls_java;
        walker->older = frame_caller(place.fp);
        walker->older_calls_java = true;
        return true;
    }
    walker->is_compiled = false;
    return false;
}

bool frame_next(FrameWalker *walker) {
    if (!(walker->is_compiled && compiled_frame_step_out(&walker->compiled)) && !next_physical_frame(walker)) {
        return false;
    }
    if (walker->is_compiled) {
        walker->method = walker->compiled.method;
        walker->bci = walker->compiled.bci;
    } else {
        walker->method = frame_method(walker->fp);
        walker->bci = walker->method->bytecode == 0 ? -1 : (int32_t)frame_bci(walker->fp);
    }
    return true;
}

void frame_visit_locks(const FrameWalker *walker, RootVisitor *visitor) {
    if (walker->is_compiled) {
        compiled_frame_visit_locks(&walker->compiled, visitor);
    } else {
        frame_visit_lock_slots(walker->thread, walker->fp, visitor);
    }
}

void frames_visit_roots(Thread *thread, RootVisitor *visitor) {
    for (FrameWalker walker = frame_walk(thread); next_physical_frame(&walker);) {
        if (walker.is_compiled) {
            compiled_frame_visit_roots(&walker.compiled, visitor);
        } else {
            frame_visit_lock_slots(thread, walker.fp, visitor);
            reference_maps_visit(walker.fp, walker.calls_java, visitor);
        }
    }
}
