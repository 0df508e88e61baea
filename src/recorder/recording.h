// The recordings that options and diagnostic commands ask for. The caller is active, and objects may move.
// Each function takes words of the form key=value, and appends to `out` what it did or why it did not.
#ifndef CORTADO_RECORDER_RECORDING_H
#define CORTADO_RECORDER_RECORDING_H

#include "base/text.h"
#include "recorder/recording_options.h"
#include "thread/thread.h"

MUST_CHECK bool recording_start(Thread *self, Words words, Text *out);
MUST_CHECK bool recording_dump(Thread *self, Words words, Text *out);
MUST_CHECK bool recording_stop(Thread *self, Words words, Text *out);
MUST_CHECK bool recording_check(Thread *self, Words words, Text *out);

// Whether there is any, even a delayed one.
bool recordings_exist(void);
// Appends Settings.others of them all.
void recordings_append_other_settings(Thread *self, Text *out);

// These two need the outputs' lock.
// After a round: starts, trims and ends recordings as they are due. Returns when the next start or end is.
int64_t recordings_review(void);
void recordings_end_all(void);

#endif
