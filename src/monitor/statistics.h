// What happened at contended monitors, for -XX:+PrintMonitorStatistics. Monitors that were first contended
// at the same place, on objects of the same class, share a record.
#ifndef CORTADO_MONITOR_STATISTICS_H
#define CORTADO_MONITOR_STATISTICS_H

#include "base/text.h"
#include "monitor/monitor.h"
#include "monitor/spin.h"

// Starts keeping records. `describe` says what the object is and where the thread is entering it, and
// reaches no safepoint.
void monitor_statistics_start(void (*describe)(Text *text, Thread *self, Ref object));
// A table of the `limit` most contended. Monitors that are still in use count only the first time.
void monitor_statistics_report(Text *text, uint32_t limit);

typedef struct MonitorSummary {
    const char *description;
    uint64_t acquisitions;
    uint64_t contentions;
    uint64_t sleeps;
    uint64_t outcomes[SPIN_COUNTED_OUTCOMES];
    uint32_t spin_duration;
} MonitorSummary;

extern const char *const spin_outcome_names[SPIN_COUNTED_OUTCOMES];
// The same rows, as figures. Returns how many records there are.
uint32_t monitor_statistics_visit(uint32_t limit, void (*visit)(const MonitorSummary *summary, void *context),
                                  void *context);

// These do nothing unless records are kept.
void monitor_record_contention(Thread *self, Monitor *monitor);
void monitor_record_spin(Monitor *monitor, SpinOutcome outcome);
void monitor_record_sleep(Monitor *monitor);
// The monitor is going out of use.
void monitor_record_close(Monitor *monitor);

#endif
