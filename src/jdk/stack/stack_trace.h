// Stack traces: of exceptions, and of other threads.
#ifndef CORTADO_JDK_STACK_STACK_TRACE_H
#define CORTADO_JDK_STACK_STACK_TRACE_H

#include "base/text.h"
#include "base/vector.h"
#include "object/handle.h"
#include "object/method.h"

typedef struct TraceFrame {
    MetaOffset method;
    int32_t bci;
} TraceFrame;

// Youngest first.
typedef VECTOR(TraceFrame) StackTrace;

// Up to `max_depth` frames of a stopped thread, hidden ones included. Reaches no safepoint. It keeps
// their classes loaded through handles in the caller's scope.
StackTrace stack_trace_capture(Thread *self, Arena *arena, Thread *target, uint32_t max_depth);
// A new StackTraceElement[]. Null means an exception is pending.
Ref stack_trace_elements(Thread *self, const StackTrace *trace);
MUST_CHECK bool stack_trace_fill_element(Thread *self, Handle element, const Method *method, int32_t bci);
// Appends "java.lang.Thread.sleep(java.base@17/Native Method)", as thread dumps spell a frame.
void stack_trace_append_frame(Text *text, const Method *method, int32_t bci);

// Negative if it is unknown.
int32_t method_line_number(const Method *method, int32_t bci);
// Whether traces leave its frames out.
bool method_is_hidden(const Method *method);

// Throwable.fillInStackTrace. Runs no Java code. If the heap is exhausted the trace is empty.
bool throwable_fill_stack_trace(Thread *self, Handle throwable);
// Where it was made. The method is 0 if that is unknown, or was in a hidden frame.
TraceFrame throwable_origin(Ref throwable);
// Append its class and message, and those with its trace and causes. Neither runs Java code.
void throwable_append_summary(Text *text, Ref throwable);
void throwable_append(Text *text, Ref throwable);

#endif
