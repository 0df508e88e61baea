#include "recorder/recorder.h"

#include "os/os_thread.h"
#include "recorder/events.h"
#include "recorder/library_output.h"
#include "recorder/metadata.h"
#include "recorder/output.h"
#include "recorder/periodic.h"
#include "recorder/recording.h"
#include "recorder/report.h"
#include "recorder/sampler.h"
#include "recorder/store.h"

#define WRITER_STACK_SIZE (256 * KIB)
#define ROUND_NANOS NANOS_PER_SECOND

static void write_and_review(int64_t *due) {
    outputs_write_round();
    library_output_review();
    *due = recordings_review();
}

// It never touches the heap, so the VM need not know it.
static void *run_writer(void *unused UNUSED) {
    os_thread_set_name("Recorder Writer");
    outputs_lock(NULL);
    for (int64_t due = 0;;) {
        outputs_wait(due);
        write_and_review(&due);
        if (outputs_exist()) {
            int64_t next_round = clock_monotonic_nanos() + ROUND_NANOS;
            due = MIN(due, next_round);
        }
    }
    return NULL;
}

bool recorder_activate(Thread *self, Text *error) {
    static bool has_writer;
    static bool has_sampler;
    outputs_lock(self);
    if (vm_observer == NULL) {
        if (!outputs_have_metadata()) {
            Text metadata = {0};
            metadata_describe(&metadata);
            outputs_set_metadata(metadata);
        }
        vm_observer = &events_observer;
    }
    has_writer = has_writer || os_thread_start(run_writer, NULL, WRITER_STACK_SIZE) == 0;
    has_sampler = has_sampler || sampler_start();
    bool is_active = has_writer && has_sampler;
    outputs_unlock(self);
    if (!is_active) {
        text_append(error, "Could not start the flight recorder's threads");
    }
    return is_active;
}

void recorder_relieve(Thread *self) {
    mutex_lock(&store_lock);
    bool is_crowded = store_is_crowded();
    mutex_unlock(&store_lock);
    if (is_crowded) {
        int64_t due;
        outputs_lock(self);
        write_and_review(&due);
        outputs_unlock(self);
    }
}

void recorder_finish(Thread *self) {
    if (vm_observer == NULL) {
        return;
    }
    sampler_collect_all();
    periodic_emit(self, EVENT_SPIN_OUTCOMES);
    outputs_lock(self);
    outputs_write_round();
    recordings_end_all();
    library_output_close();
    outputs_unlock(self);
    report_write();
}
