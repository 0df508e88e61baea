// The layout of frames that are not compiled, and the one walker over all frames.
//
//     higher addresses   return address
//                  fp -> caller's fp
//                        FrameHeader
//                        locked objects, Ref[max_locks], padded to 8 bytes
//                        locals, Value[max_locals], local 0 lowest
//     lower addresses    operand stack, growing down
#ifndef CORTADO_RUNTIME_FRAME_H
#define CORTADO_RUNTIME_FRAME_H

#include "object/method.h"
#include "runtime/compiled_frame.h"
#include "thread/thread.h"

// FrameHeader.flags
enum {
    FRAME_STACK_IS_DEAD = 0x1, // An exception is being raised or delivered: the operand stack holds no roots.
    FRAME_REPORTS_POP = 0x2,   // An agent wants to know when it ends.
    FRAME_WAS_ENTERED = 0x4,   // Agents have been told of the call.
};

// It ends at the frame pointer.
typedef struct FrameHeader {
    uint16_t lock_count; // Those beyond max_locks are kept aside: see runtime/frame_locks.h.
    uint16_t flags;
    MetaOffset code;     // The bytecode that is running: the original, or the interpreter's copy.
    MetaOffset position; // Of the current instruction, so its bci is position - code.
    MetaOffset method;   // 0 in an entry frame, which has the thread's previous FrameAnchor just below its header.
} FrameHeader;

// Sets max_locks and is_prepared, before a method first gets such a frame. Reaches no safepoint.
void method_prepare(Method *method);

static inline FrameHeader *frame_header(const void *fp) {
    return (FrameHeader *)fp - 1;
}

static inline Method *frame_method(const void *fp) {
    return method_at(frame_header(fp)->method);
}

static inline FrameAnchor *frame_saved_anchor(const void *entry_fp) {
    return (FrameAnchor *)frame_header(entry_fp) - 1;
}

// The caller's frame pointer and the return address, which is null in the portable interpreter.
static inline FrameAnchor frame_caller(const void *fp) {
    return *(const FrameAnchor *)fp;
}

static inline uint32_t frame_bci(const void *fp) {
    return frame_header(fp)->position - frame_header(fp)->code;
}

// Lock 0, the oldest, has the highest address. In a synchronized method it is the method's own.
static inline Ref *frame_lock_slot(const void *fp, uint32_t index) {
    return (Ref *)frame_header(fp) - 1 - index;
}

// How far local 0 is below the frame pointer, in bytes. The method is prepared.
static inline size_t frame_locals_distance(const Method *method) {
    return sizeof(FrameHeader) + align_up(method_state(method)->max_locks * sizeof(Ref), sizeof(Value)) +
           (method->max_locals * sizeof(Value));
}

// Operand n, counted from the bottom of the stack, is at index -1 - n. A return address is a bci, as an int.
static inline Value *frame_locals(const void *fp, const Method *method) {
    return (Value *)((char *)fp - frame_locals_distance(method));
}

// One activation of a method; a compiled frame has one for each method inlined at that point.
typedef struct FrameWalker {
    Method *method;
    int32_t bci; // -1 in a native method.
    // The rest is the walker's own.
    Thread *thread;
    void *fp;
    FrameAnchor older;     // The frame to visit next.
    bool older_calls_java; // Rather than C, so its call's arguments are gone.
    bool calls_java;
    bool is_compiled;
    CompiledFrame compiled;
} FrameWalker;

// Youngest first, through entry frames. The thread is the current one, or is stopped.
//     for (FrameWalker walker = frame_walk(thread); frame_next(&walker);)
FrameWalker frame_walk(Thread *thread);
bool frame_next(FrameWalker *walker);
// Visits the objects that the current activation has locked, oldest first.
void frame_visit_locks(const FrameWalker *walker, RootVisitor *visitor);
// Every reference in every frame of a stopped thread.
void frames_visit_roots(Thread *thread, RootVisitor *visitor);

#endif
