// What every pause of the collector does before and after its own work.
#ifndef CORTADO_GC_PAUSE_H
#define CORTADO_GC_PAUSE_H

#include "thread/thread.h"

// Stops the other threads and takes back their allocation buffers. Objects may move while it waits.
void pause_begin(Thread *self);
void pause_end(Thread *self);

// One line of the log. A pause may have several.
typedef struct PauseReport {
    uint32_t id;
    int64_t start_nanos;
    size_t used_before;
} PauseReport;

// Each also verifies the heap, under -XX:+VerifyHeap. `cause` may be null.
PauseReport pause_report_begin(uint32_t id);
void pause_report_end(const PauseReport *report, const char *kind, const char *cause);

typedef struct DurationText {
    char text[32];
} DurationText;

// The time since then, as "1.234ms" in any locale.
DurationText pause_format_duration(int64_t start_nanos);

#endif
