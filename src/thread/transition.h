// Leaving and regaining the right to touch the heap. Objects may move between each pair.
#ifndef CORTADO_THREAD_TRANSITION_H
#define CORTADO_THREAD_TRANSITION_H

#include "thread/thread.h"

void thread_enter_native(Thread *self);
void thread_leave_native(Thread *self);
void thread_enter_blocked(Thread *self);
void thread_leave_blocked(Thread *self);

#endif
