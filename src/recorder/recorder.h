// The recorder's life: nothing of it runs, and no hook is set, until something is to be recorded.
#ifndef CORTADO_RECORDER_RECORDER_H
#define CORTADO_RECORDER_RECORDER_H

#include "base/text.h"
#include "thread/thread.h"

// Sets the observer and starts the sampler and the writer, unless that is done. The schema is loaded and the host
// filled. Objects may move. On failure it appends the reason.
MUST_CHECK bool recorder_activate(Thread *self, Text *error);
// Writes the events out if there are too many. Objects may move.
void recorder_relieve(Thread *self);
// In the last safepoint: completes every file.
void recorder_finish(Thread *self);

#endif
