#include "jdk/management/thread_reports.h"

#include "base/flags.h"
#include "base/log.h"
#include "jdk/diagnostics/heap_summary.h"
#include "jdk/management/thread_dump.h"
#include "jdk/stack/stack_trace.h"
#include "monitor/monitor.h"
#include "monitor/statistics.h"
#include "runtime/frame.h"
#include "thread/safepoint.h"
#include "thread/thread_list.h"
#include "thread/transition.h"

enum { REPORTED_MONITORS = 10 };

static void describe_entry(Text *text, Thread *self, Ref object) {
    lock_append_class(text, object);
    FrameWalker walker = frame_walk(self);
    if (frame_next(&walker)) {
        text_append(text, ", entered at ");
        stack_trace_append_frame(text, walker.method, walker.bci);
    }
}

void thread_reports_start(void) {
    safepoint_set_describer(thread_append_whereabouts);
    if (flags.print_monitor_statistics || flags.report_path != NULL) {
        monitor_statistics_start(describe_entry);
    }
}

void thread_reports_finish(void) {
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        monitor_flush_counts(thread);
    }
    if (flags.print_monitor_statistics) {
        SCOPED_TEXT(text);
        monitor_statistics_report(&text, REPORTED_MONITORS);
        log_print(text_string(&text));
    }
}

void thread_reports_dump(Thread *self) {
    SCOPED_TEXT(text);
    thread_dump_append(self, flags.dump_shows_synchronizers, &text);
    if (flags.dump_shows_heap) {
        text_append(&text, "Heap\n");
        heap_summary_append_usage(&text);
        text_append(&text, "\n");
    }
    if (flags.dump_shows_histogram) {
        heap_summary_append_histogram(self, &text);
    }
    // The output may be a pipe that nobody reads.
    thread_enter_blocked(self);
    log_print(text_string(&text));
    thread_leave_blocked(self);
}
