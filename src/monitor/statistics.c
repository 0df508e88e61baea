#include "monitor/statistics.h"

#include "base/hash_map.h"
#include "base/vector.h"
#include "monitor/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct MonitorRecord {
    char *description;
    struct MonitorRecord *same_hash;
    _Atomic uint64_t contentions;
    _Atomic uint64_t acquisitions;
    _Atomic uint64_t outcomes[SPIN_COUNTED_OUTCOMES];
    _Atomic uint64_t sleeps;
    _Atomic uint32_t duration; // After the latest spin.
} MonitorRecord;

static void (*describe_entry)(Text *text, Thread *self, Ref object);
static Mutex records_lock;
static HashMap records_by_hash;
static VECTOR(MonitorRecord *) records;

void monitor_statistics_start(void (*describe)(Text *text, Thread *self, Ref object)) {
    describe_entry = describe;
}

static MonitorRecord *intern_record(const Text *description) {
    uint64_t key = (uint64_t)hash_bytes(description->bytes, description->length) + 1;
    mutex_lock(&records_lock);
    MonitorRecord *first = hash_map_get(&records_by_hash, key);
    MonitorRecord *record = first;
    while (record != NULL && strcmp(record->description, text_string(description)) != 0) {
        record = record->same_hash;
    }
    if (record == NULL) {
        record = allocate_zeroed(sizeof *record);
        record->description = duplicate_string(text_string(description));
        record->same_hash = first;
        hash_map_put(&records_by_hash, key, record);
        VECTOR_PUSH(NULL, &records, record);
    }
    mutex_unlock(&records_lock);
    return record;
}

static MonitorRecord *record_of(Monitor *monitor) {
    return describe_entry == NULL ? NULL : atomic_load(&monitor->record);
}

void monitor_record_contention(Thread *self, Monitor *monitor) {
    if (describe_entry == NULL) {
        return;
    }
    MonitorRecord *record = record_of(monitor);
    if (record == NULL) {
        mutex_lock(&monitor->queue_lock);
        Ref object = monitor->object;
        mutex_unlock(&monitor->queue_lock);
        if (object == REF_NULL) {
            return;
        }
        SCOPED_TEXT(description);
        describe_entry(&description, self, object);
        record = intern_record(&description);
        atomic_store(&monitor->record, record);
    }
    record->contentions++;
}

void monitor_record_spin(Monitor *monitor, SpinOutcome outcome) {
    MonitorRecord *record = record_of(monitor);
    if (record != NULL && outcome < SPIN_COUNTED_OUTCOMES) {
        record->outcomes[outcome]++;
        record->duration = monitor->spin.duration;
    }
}

void monitor_record_sleep(Monitor *monitor) {
    MonitorRecord *record = record_of(monitor);
    if (record != NULL) {
        record->sleeps++;
    }
}

void monitor_record_close(Monitor *monitor) {
    MonitorRecord *record = record_of(monitor);
    if (record != NULL) {
        record->acquisitions += monitor->acquisitions;
        monitor->record = NULL;
    }
}

static void close_visited(Monitor *monitor, void *context) {
    (void)context;
    monitor_record_close(monitor);
}

static int most_contended_first(const void *first, const void *second) {
    uint64_t first_count = (*(MonitorRecord *const *)first)->contentions;
    uint64_t second_count = (*(MonitorRecord *const *)second)->contentions;
    return (first_count < second_count) - (first_count > second_count);
}

const char *const spin_outcome_names[SPIN_COUNTED_OUTCOMES] = {
    "won", "safepoint", "owner not running", "too many spinners", "lost race", "owner changed", "budget spent"};

uint32_t monitor_statistics_visit(uint32_t limit, void (*visit)(const MonitorSummary *summary, void *context),
                                  void *context) {
    monitor_table_visit(close_visited, NULL);
    mutex_lock(&records_lock);
    uint32_t count = records.count;
    if (count != 0) {
        qsort((void *)records.items, count, sizeof(MonitorRecord *), most_contended_first);
    }
    for (uint32_t i = 0; i < MIN(count, limit); i++) {
        const MonitorRecord *record = records.items[i];
        MonitorSummary summary = {record->description, record->acquisitions, record->contentions, record->sleeps,
                                  .spin_duration = record->duration};
        for (int outcome = 0; outcome < SPIN_COUNTED_OUTCOMES; outcome++) {
            summary.outcomes[outcome] = record->outcomes[outcome];
        }
        visit(&summary, context);
    }
    mutex_unlock(&records_lock);
    return count;
}

static void report_summary(const MonitorSummary *summary, void *context) {
    Text *text = context;
    text_format(text, "%s\n", summary->description);
    text_format(text, "    acquisitions %" PRIu64 ", contended %" PRIu64 ", sleeps %" PRIu64 ", spin duration %u\n",
                summary->acquisitions, summary->contentions, summary->sleeps, summary->spin_duration);
    for (int outcome = 0; outcome < SPIN_COUNTED_OUTCOMES; outcome++) {
        text_format(text, "%s%s %" PRIu64, outcome == 0 ? "    spins: " : ", ", spin_outcome_names[outcome],
                    summary->outcomes[outcome]);
    }
    text_append(text, "\n");
}

void monitor_statistics_report(Text *text, uint32_t limit) {
    SCOPED_TEXT(rows);
    uint32_t count = monitor_statistics_visit(limit, report_summary, &rows);
    if (count == 0) {
        text_append(text, "No monitor was contended.\n");
    } else {
        text_format(text, "Most contended monitors (%u of %u):\n%s", MIN(count, limit), count, text_string(&rows));
    }
}
