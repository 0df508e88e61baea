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
#include "thread/thread.h"

// FrameHeader.flags
enum {
    FRAME_STACK_IS_DEAD = 0x1, // An exception is being raised or delivered: the operand stack holds no roots.
};

// It ends at the frame pointer.
typedef struct FrameHeader {
    uint16_t lock_count;
    uint16_t flags;
    MetaOffset code;     // The bytecode that is running: the original, or the interpreter's copy.
    MetaOffset position; // Of the current instruction, so its bci is position - code.
    MetaOffset method;   // 0 in an entry frame, which has the thread's previous FrameAnchor just below its header.
} FrameHeader;

// Sets max_locks and is_prepared, before a method first gets such a frame. Reaches no safepoint.
void method_prepare(Method *method);

// One activation of a method; a compiled frame has one for each method inlined at that point.
typedef struct FrameWalker {
    Method *method;
    int32_t bci; // -1 in a native method.
    // The rest is the walker's own.
    Thread *thread;
    void *fp;
    const void *pc;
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
