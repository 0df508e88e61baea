// The thread that takes method samples and emits the periodic events.
//   P1. A thread that runs Java code gets a signal, and its handler walks the stack at that very instruction. This
//       takes no safepoint and no fence, and the sampler does not wait: it collects the stack at its next turn.
//   P2. A thread in native code gets no signal, which would interrupt its system calls. One of them each period gets
//       a handshake, so there is at most one process-wide fence a period, however many threads and processors there
//       are.
#ifndef CORTADO_RECORDER_SAMPLER_H
#define CORTADO_RECORDER_SAMPLER_H

#include "thread/thread.h"

// False if the system refuses the thread.
MUST_CHECK bool sampler_start(void);

// These need the thread list's lock, or a safepoint.
// Make events of the stacks that handlers have left. The heap must be in order.
void sampler_collect(Thread *thread);
void sampler_collect_all(void);
// Forgets those that have a frame of a dying class.
void sampler_drop_dying(void);

#endif
