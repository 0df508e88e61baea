// A picture of a run: one HTML page, written at exit. The data is gathered as it comes, within fixed bounds.
#ifndef CORTADO_RECORDER_REPORT_H
#define CORTADO_RECORDER_REPORT_H

#include "base/text.h"
#include "recorder/stack.h"

enum { REPORT_STACK_DEPTH = 1024 };

typedef struct ReportedPause {
    int64_t start;
    int64_t end;
    const char *kind; // It lasts for ever.
    size_t used_before;
    size_t used_after;
    size_t committed;
} ReportedPause;

// Creates the file and starts the recorder. Objects may move. On failure it appends the reason.
MUST_CHECK bool report_start(Thread *self, const char *path, Text *error);
bool report_is_wanted(void);

// These do nothing unless a report is wanted. The caller is active.
void report_add_sample(const Thread *thread, const Stack *stack, bool is_native);
void report_add_pause(const ReportedPause *pause);
// In the last safepoint.
void report_write(void);

#endif
