#include "recorder/sampler.h"

#include "base/flags.h"
#include "os/futex.h"
#include "recorder/descriptions.h"
#include "recorder/events.h"
#include "recorder/periodic.h"
#include "recorder/recorded_thread.h"
#include "recorder/report.h"
#include "recorder/settings.h"
#include "runtime/class_unloading.h"
#include "runtime/threads.h"
#include "thread/handshake.h"
#include "thread/thread_list.h"
#include "thread/transition.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

// The class library has SIGRTMAX - 2, and profilers have SIGPROF.
#define SAMPLE_SIGNAL (SIGRTMAX - 3)
#define SAMPLER_STACK_SIZE (128 * KIB)
#define LEAST_PERIOD NANOS_PER_MILLI
enum { JAVA_THREADS_PER_PERIOD = 16 };

// The sampler moves it from IDLE to REQUESTED and from READY to IDLE; the handler moves it on from REQUESTED.
typedef enum SampleState { SAMPLE_IDLE, SAMPLE_REQUESTED, SAMPLE_READY } SampleState;

typedef struct Sample {
    _Atomic uint32_t state; // SampleState. Its stores publish the rest.
    int64_t time;
    Stack stack;
    StackFrame frames[];
} Sample;

static uint32_t sample_depth(void) {
    uint32_t depth = stack_depth;
    return report_is_wanted() ? MAX(depth, REPORT_STACK_DEPTH) : depth;
}

static Sample *sample_of(const Thread *thread, SampleState state) {
    Sample *sample = thread == NULL || thread->recorded == NULL ? NULL : thread->recorded->sample;
    return sample != NULL && sample->state == state ? sample : NULL;
}

static void handle_signal(int number UNUSED, siginfo_t *information UNUSED, void *context) {
    const Thread *self = thread_current();
    Sample *sample = sample_of(self, SAMPLE_REQUESTED);
    if (sample != NULL) {
        int saved_errno = errno;
        sample->time = clock_monotonic_nanos();
        sample->stack = (Stack){sample->frames, .capacity = sample->stack.capacity};
        bool is_taken = self->state == THREAD_ACTIVE && stack_capture_interrupted(&sample->stack, self, context);
        sample->state = is_taken ? SAMPLE_READY : SAMPLE_IDLE;
        errno = saved_errno;
    }
}

static void add_sample(EventKind kind, Thread *thread, int64_t time, const Stack *stack) {
    mutex_lock(&store_lock);
    const RecordedThread *recorded = recorded_thread(thread);
    if (recorded != NULL && !recorded->is_excluded) {
        event_add(kind, time, time,
                  DATA({"sampledThread", .constant = recorded->constant},
                       {"stackTrace", .constant = describe_stack(stack)}, {"state", .text = "STATE_RUNNABLE"}));
    }
    mutex_unlock(&store_lock);
    report_add_sample(thread, stack, kind == EVENT_NATIVE_SAMPLE);
}

void sampler_collect(Thread *thread) {
    Sample *sample = sample_of(thread, SAMPLE_READY);
    if (sample != NULL) {
        if (settings_in_force[EVENT_EXECUTION_SAMPLE].is_enabled) {
            add_sample(EVENT_EXECUTION_SAMPLE, thread, sample->time, &sample->stack);
        }
        sample->state = SAMPLE_IDLE;
    }
}

void sampler_collect_all(void) {
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        sampler_collect(thread);
    }
}

void sampler_drop_dying(void) {
    for (const Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        Sample *sample = sample_of(thread, SAMPLE_READY);
        for (uint32_t i = 0; sample != NULL && i < sample->stack.count; i++) {
            if (class_is_dying(method_holder(method_at(sample->frames[i].method)))) {
                sample->state = SAMPLE_IDLE;
            }
        }
    }
}

static void request_by_signal(Thread *thread) {
    mutex_lock(&store_lock);
    RecordedThread *recorded = recorded_thread(thread);
    mutex_unlock(&store_lock);
    if (recorded == NULL) {
        return;
    }
    if (recorded->sample == NULL) {
        uint32_t depth = sample_depth();
        Sample *sample = allocate_zeroed(sizeof(Sample) + (depth * sizeof(StackFrame)));
        sample->stack.capacity = depth;
        recorded->sample = sample;
    }
    Sample *sample = sample_of(thread, SAMPLE_IDLE);
    if (sample != NULL) {
        sample->state = SAMPLE_REQUESTED;
        if (tgkill(getpid(), thread->kernel_id, SAMPLE_SIGNAL) != 0) {
            sample->state = SAMPLE_IDLE;
        }
    }
}

// By now the thread may be elsewhere, and then it is not sampled.
static void sample_in_handshake(Thread *target, void *context) {
    EventKind kind = *(EventKind *)context;
    StackFrame frames[STACK_MAX_DEPTH];
    Stack stack = {frames, .capacity = sample_depth()};
    stack_capture(&stack, target, 0);
    const Method *top = stack.count == 0 ? NULL : method_at(frames[0].method);
    if (top != NULL && (kind == EVENT_NATIVE_SAMPLE) == (method_is_native(top) && !method_state(top)->is_vm_native)) {
        add_sample(kind, target, clock_monotonic_nanos(), &stack);
    }
}

static bool is_candidate(const Thread *thread, ThreadState state) {
    if (thread->state != state || thread->java_thread == REF_NULL) {
        return false;
    }
    return state == THREAD_ACTIVE || __atomic_load_n(&thread->last_frame.fp, __ATOMIC_RELAXED) != NULL;
}

// Up to `limit` threads in that state, from the `*turn`th of the list on, and round to its start.
static uint32_t choose_threads(ThreadState state, uint32_t *turn, Thread **chosen, uint32_t limit) {
    uint32_t count = 0;
    uint32_t first = *turn;
    for (int lap = 0; lap < 2; lap++) {
        uint32_t position = 0;
        for (Thread *thread = thread_list_first(); thread != NULL && count < limit; thread = thread->next, position++) {
            if ((position >= first) == (lap == 0) && is_candidate(thread, state)) {
                chosen[count++] = thread;
                *turn = position + 1;
            }
        }
    }
    return count;
}

static void sample_java_threads(Thread *self) {
    static uint32_t turn;
    // The portable interpreter's frames can be found only at its polls.
    bool uses_signals = strcmp(flags.interpreter, "portable") != 0;
    Thread *chosen[JAVA_THREADS_PER_PERIOD];
    thread_list_lock(self);
    sampler_collect_all();
    uint32_t count = choose_threads(THREAD_ACTIVE, &turn, chosen, COUNT_OF(chosen));
    for (uint32_t i = 0; uses_signals && i < count; i++) {
        request_by_signal(chosen[i]);
    }
    thread_list_unlock();
    for (uint32_t i = 0; !uses_signals && i < count; i++) {
        handshake_one(self, chosen[i], sample_in_handshake, &(EventKind){EVENT_EXECUTION_SAMPLE});
    }
}

static void sample_native_thread(Thread *self) {
    static uint32_t turn;
    Thread *chosen = NULL;
    thread_list_lock(self);
    choose_threads(THREAD_NATIVE, &turn, &chosen, 1);
    thread_list_unlock();
    if (chosen != NULL) {
        handshake_one(self, chosen, sample_in_handshake, &(EventKind){EVENT_NATIVE_SAMPLE});
    }
}

static void run_task(Thread *self, EventKind kind) {
    if (kind == EVENT_EXECUTION_SAMPLE) {
        sample_java_threads(self);
    } else if (kind == EVENT_NATIVE_SAMPLE) {
        sample_native_thread(self);
    } else {
        periodic_emit(self, kind);
    }
}

// A turn comes up to a quarter of a period early or late, so that it cannot keep step with the program.
static int64_t next_turn(int64_t due, int64_t now, int64_t period) {
    int64_t spread = MIN(period / 2, 10 * NANOS_PER_MILLI);
    int64_t next = due + period - (spread / 2) + (hash_integer((uint64_t)now) % spread);
    return next > now ? next : now + period;
}

// Runs the task if it is due or nearly so, which spares a wake-up. Returns when it is due next.
static int64_t serve(Thread *self, EventKind kind, int64_t due) {
    int64_t period = settings_in_force[kind].period;
    if (period == 0) {
        return DEADLINE_NEVER;
    }
    period = MAX(period, LEAST_PERIOD);
    int64_t now = clock_monotonic_nanos();
    if (due - now > 2 * period) {
        return now + period;
    }
    if (due - now > MIN(period / 2, 10 * NANOS_PER_MILLI)) {
        return due;
    }
    run_task(self, kind);
    return next_turn(due, now, period);
}

static void run_sampler(Thread *self) {
    static const EventKind tasks[] = {EVENT_EXECUTION_SAMPLE, EVENT_NATIVE_SAMPLE, EVENT_CPU_LOAD, EVENT_SPIN_OUTCOMES};
    int64_t due[COUNT_OF(tasks)] = {DEADLINE_NEVER, DEADLINE_NEVER, DEADLINE_NEVER, DEADLINE_NEVER};
    for (;;) {
        uint32_t version = settings_version;
        int64_t earliest = DEADLINE_NEVER;
        for (size_t i = 0; i < COUNT_OF(tasks); i++) {
            due[i] = serve(self, tasks[i], due[i]);
            earliest = MIN(earliest, due[i]);
        }
        thread_enter_blocked(self);
        futex_wait(&settings_version, version, earliest);
        thread_leave_blocked(self);
    }
}

bool sampler_start(void) {
    // Not on the stack for faults, which C may be using: the room below the Java frames takes the handler.
    struct sigaction action = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    return sigaction(SAMPLE_SIGNAL, &action, NULL) == 0 &&
           threads_start_internal("Recorder Sampler", SAMPLER_STACK_SIZE, run_sampler);
}
