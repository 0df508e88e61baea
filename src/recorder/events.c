#include "recorder/events.h"

#include "gc/pause.h"
#include "gc/statistics.h"
#include "monitor/table.h"
#include "recorder/descriptions.h"
#include "recorder/host.h"
#include "recorder/recorded_thread.h"
#include "recorder/report.h"
#include "recorder/sampler.h"
#include "recorder/settings.h"
#include "runtime/compile_policy.h"
#include "runtime/compiled_code.h"
#include "thread/thread_list.h"

#include <string.h>

// How the JDK's readers expect a time that was not given.
#define NO_TIME ((uint64_t)INT64_MIN)

void (*event_writer_release)(Ref *writer);

// An event of the calling thread, between event_open and event_close. store_lock is held meanwhile.
typedef struct Event {
    EventKind kind;
    int64_t start;
    int64_t end;
    RecordedThread *thread;
    Constant *stack_trace;
} Event;

void event_add(EventKind kind, int64_t start, int64_t end, const Datum *data) {
    store_add_event(
        kind, DATA({"startTime", .number = ticks_at(start)}, {"duration", .number = (uint64_t)(end - start)}), data);
}

// A start of 0 is from before there was an observer.
static bool event_open(Event *event, Thread *self, EventKind kind, int64_t start, int64_t end) {
    if (start == 0 || !event_is_wanted(kind, end - start) || (self->recorded != NULL && self->recorded->is_excluded)) {
        return false;
    }
    StackFrame frames[STACK_MAX_DEPTH];
    Stack stack = {frames, .capacity = stack_depth};
    if (settings_in_force[kind].has_stack_trace) {
        stack_capture(&stack, self, 0);
    }
    mutex_lock(&store_lock);
    *event = (Event){kind, start, end, recorded_thread(self), describe_stack(&stack)};
    return true;
}

static bool event_open_until_now(Event *event, Thread *self, EventKind kind, int64_t start) {
    return settings_in_force[kind].is_enabled && event_open(event, self, kind, start, clock_monotonic_nanos());
}

static void event_close(const Event *event, const Datum *data) {
    store_add_event(event->kind,
                    DATA({"startTime", .number = ticks_at(event->start)},
                         {"duration", .number = (uint64_t)(event->end - event->start)},
                         {"eventThread", .constant = event->thread->constant},
                         {"stackTrace", .constant = event->stack_trace}),
                    data);
    mutex_unlock(&store_lock);
}

static void on_thread_ended(Thread *self) {
    sampler_collect(self);
    if (self->recorded != NULL && self->recorded->event_writer != NULL) {
        event_writer_release(self->recorded->event_writer);
    }
    mutex_lock(&store_lock);
    recorded_thread_end(self);
    mutex_unlock(&store_lock);
}

// The owner may have ended by the time the thread gets the monitor, so it is described now.
static void on_queued(Thread *thread) {
    if (!settings_in_force[EVENT_MONITOR_ENTER].is_enabled && !settings_in_force[EVENT_MONITOR_WAIT].is_enabled) {
        return;
    }
    uint32_t owner = thread->entering->owner;
    int64_t now = clock_monotonic_nanos();
    mutex_lock(&store_lock);
    RecordedThread *recorded = recorded_thread(thread);
    if (recorded != NULL) {
        constant_unpin(recorded->queued_for);
        recorded->queued_for = owner > MONITOR_DEFLATED ? recorded_thread_constant(thread_from_lock_id(owner)) : NULL;
        constant_pin(recorded->queued_for);
        recorded->queued_at = now;
        recorded->was_notified = thread != thread_current();
    }
    mutex_unlock(&store_lock);
}

// 0 if that went unobserved.
static int64_t take_queued_time(const Thread *self) {
    int64_t time = self->recorded == NULL ? 0 : self->recorded->queued_at;
    if (time != 0) {
        self->recorded->queued_at = 0;
    }
    return time;
}

// Unlike the object's address, it stays the same while the monitor is in use.
static uint64_t monitor_address(Ref object) {
    uint32_t word = lock_word_load(object);
    return lock_word_tag(word) == LOCK_TAG_INFLATED ? (uintptr_t)monitor_of_word(word) : 0;
}

static void on_monitor_entered(Thread *self, Ref object) {
    Event event;
    if (event_open_until_now(&event, self, EVENT_MONITOR_ENTER, take_queued_time(self))) {
        event_close(&event, DATA({"monitorClass", .constant = describe_class(object_class(object))},
                                 {"previousOwner", .constant = event.thread->queued_for},
                                 {"address", .number = monitor_address(object)}));
    }
}

static void on_waited(Thread *self, int64_t start, Ref object, int64_t milliseconds, bool has_timed_out) {
    bool was_notified = take_queued_time(self) != 0 && self->recorded->was_notified;
    Event event;
    if (event_open_until_now(&event, self, EVENT_MONITOR_WAIT, start)) {
        event_close(&event, DATA({"monitorClass", .constant = describe_class(object_class(object))},
                                 {"notifier", .constant = was_notified ? event.thread->queued_for : NULL},
                                 {"timeout", .number = (uint64_t)milliseconds}, {"timedOut", .number = has_timed_out},
                                 {"address", .number = monitor_address(object)}));
    }
}

static void on_slept(Thread *self, int64_t start, int64_t milliseconds) {
    Event event;
    if (event_open_until_now(&event, self, EVENT_SLEEP, start)) {
        event_close(&event, DATA({"time", .number = (uint64_t)milliseconds}));
    }
}

static void on_parked(Thread *self, int64_t start, int64_t time, bool is_absolute) {
    Event event;
    if (event_open_until_now(&event, self, EVENT_PARK, start)) {
        Ref blocker = recorder_host.describe_thread(NULL, self->java_thread).park_blocker;
        event_close(&event, DATA({"parkedClass",
                                  .constant = blocker == REF_NULL ? NULL : describe_class(object_class(blocker))},
                                 {"timeout", .number = is_absolute || time == 0 ? NO_TIME : (uint64_t)time},
                                 {"until", .number = is_absolute ? (uint64_t)time : NO_TIME},
                                 {"address", .number = blocker == REF_NULL ? 0 : (uintptr_t)object_address(blocker)}));
    }
}

// The first event is the time to reach the safepoint, and the second the time spent in it.
static void on_safepoint_ended(Thread *self, int64_t start, int64_t reached) {
    static uint64_t id;
    id++;
    if (reached < start) {
        return; // It was reached before there was an observer.
    }
    Event event;
    if (event_open(&event, self, EVENT_SAFEPOINT_BEGIN, start, reached)) {
        event_close(&event, DATA({"safepointId", .number = id}, {"totalThreadCount", .number = thread_list_count()}));
    }
    if (event_open_until_now(&event, self, EVENT_SAFEPOINT_END, reached)) {
        event_close(&event, DATA({"safepointId", .number = id}));
    }
}

static void add_heap_summary(uint32_t id, int64_t time, const char *when, size_t used, size_t committed) {
    uintptr_t base = (uintptr_t)heap_base;
    event_add(EVENT_HEAP_SUMMARY, time, time,
              DATA({"gcId", .number = id}, {"when", .text = when}, {"heapUsed", .number = used},
                   {"start", .number = base}, {"committedEnd", .number = base + committed},
                   {"committedSize", .number = committed}, {"reservedEnd", .number = base + heap_max_bytes()},
                   {"reservedSize", .number = heap_max_bytes()}));
}

static void on_paused(const PauseReport *report, const char *kind, const char *cause) {
    int64_t start = report->start_nanos;
    int64_t end = clock_monotonic_nanos();
    HeapUsage usage = heap_usage();
    report_add_pause(&(ReportedPause){start, end, kind, report->used_before, usage.used, usage.committed});
    Event event;
    if (event_open(&event, thread_current(), EVENT_PAUSE, start, end)) {
        event_close(&event, DATA({"gcId", .number = report->id}, {"name", .text = "GC Pause"}));
    }
    mutex_lock(&store_lock);
    if (event_is_wanted(EVENT_COLLECTION, end - start)) {
        event_add(EVENT_COLLECTION, start, end,
                  DATA({"gcId", .number = report->id}, {"name", .text = kind},
                       {"cause", .text = cause != NULL ? cause : "Concurrent Marking"},
                       {"sumOfPauses", .number = (uint64_t)(end - start)},
                       {"longestPause", .number = (uint64_t)(end - start)}));
    }
    if (event_is_wanted(EVENT_HEAP_SUMMARY, 0)) {
        add_heap_summary(report->id, start, "Before GC", report->used_before,
                         MAX(usage.committed, report->used_before));
        add_heap_summary(report->id, end, "After GC", usage.used, usage.committed);
    }
    mutex_unlock(&store_lock);
}

static void on_classes_dying(void) {
    sampler_drop_dying();
    mutex_lock(&store_lock);
    store_forget();
    mutex_unlock(&store_lock);
}

// A sample stands for all that its thread has allocated since its last one.
static void on_allocated(Thread *self, const Class *class, size_t size) {
    static _Atomic int64_t next_time;
    int64_t period = settings_in_force[EVENT_ALLOCATION_SAMPLE].period;
    if (period == 0) {
        return;
    }
    int64_t now = clock_monotonic_nanos();
    int64_t due = next_time;
    Event event;
    if (now >= due && atomic_compare_exchange_strong(&next_time, &due, now + period) &&
        event_open(&event, self, EVENT_ALLOCATION_SAMPLE, now, now)) {
        uint64_t allocated = heap_allocated_bytes(self);
        uint64_t earlier = event.thread->sampled_bytes;
        event.thread->sampled_bytes = allocated;
        event_close(&event,
                    DATA({"objectClass", .constant = describe_class(class)},
                         {"weight", .number = earlier == 0 || earlier > allocated ? size : allocated - earlier}));
    }
}

static const char *compiler_name(unsigned level) {
    return level == LEVEL_HOT ? "hot" : "warm";
}

static void on_compiled(Thread *self, int64_t start, const CompileRequest *request, uint32_t id, uint32_t code_size,
                        uint32_t inlined_bytes) {
    // The tiers that readers know: optimised, quick with profiling, and quick without.
    enum { TIER_OPTIMIZED = 4, TIER_PROFILING = 3, TIER_QUICK = 1 };
    unsigned warm_tier = request->profiles ? TIER_PROFILING : TIER_QUICK;
    Event event;
    if (event_open_until_now(&event, self, EVENT_COMPILATION, start)) {
        event_close(&event, DATA({"compileId", .number = id}, {"compiler", .text = compiler_name(request->level)},
                                 {"method", .constant = describe_method(request->method)},
                                 {"compileLevel", .number = request->level == LEVEL_HOT ? TIER_OPTIMIZED : warm_tier},
                                 {"succeded", .number = id != 0}, // As the JDK spells it.
                                 {"isOsr", .number = request->osr_bci != NOT_OSR}, {"codeSize", .number = code_size},
                                 {"inlinedBytes", .number = inlined_bytes}));
    }
}

static void on_trapped(Thread *self, const CompiledCode *code, const Method *method, uint32_t bci, uint32_t reason) {
#define AS_TEXT(name, description) description,
    static const char *const reasons[] = {TRAP_REASONS(AS_TEXT)};
#undef AS_TEXT
    int64_t now = clock_monotonic_nanos();
    Event event;
    if (event_open(&event, self, EVENT_DEOPTIMIZATION, now, now)) {
        event_close(&event,
                    DATA({"compileId", .number = code->id}, {"compiler", .text = compiler_name(code->level)},
                         {"method", .constant = describe_method(method)},
                         {"lineNumber", .number = (uint32_t)line_number_at(method, bci)}, {"bci", .number = bci},
                         {"instruction", .text = bytecode_table[method_bytecode(method)[bci]].name},
                         {"reason", .text = reasons[reason]},
                         {"action", .text = code->status == CODE_IN_USE ? "none" : "make_not_entrant"}));
    }
}

static void on_fence_mode_changed(const char *mode) {
    if (event_is_wanted(EVENT_FENCE_MODE_CHANGE, 0)) {
        int64_t now = clock_monotonic_nanos();
        mutex_lock(&store_lock);
        event_add(EVENT_FENCE_MODE_CHANGE, now, now, DATA({"mode", .text = mode}));
        mutex_unlock(&store_lock);
    }
}

const Observer events_observer = {
    .thread_ended = on_thread_ended,
    .queued = on_queued,
    .monitor_entered = on_monitor_entered,
    .waited = on_waited,
    .slept = on_slept,
    .parked = on_parked,
    .safepoint_ended = on_safepoint_ended,
    .paused = on_paused,
    .classes_dying = on_classes_dying,
    .allocated = on_allocated,
    .compiled = on_compiled,
    .trapped = on_trapped,
    .fence_mode_changed = on_fence_mode_changed,
};
