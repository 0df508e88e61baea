// How the rest of the VM tells the recorder what happens. Until a recording starts there is no observer, and each
// hook costs one load on a slow path.
//   O1. The caller is active, and `self` is the caller. No function reaches a safepoint.
//   O2. Times are on the monotonic clock, and what began at `start` has just ended.
#ifndef CORTADO_THREAD_OBSERVER_H
#define CORTADO_THREAD_OBSERVER_H

#include "thread/thread.h"

struct Class;
struct CompiledCode;
struct CompileRequest;
struct Method;
struct PauseReport;

typedef struct Observer {
    void (*thread_ended)(Thread *self);
    // The thread has joined a monitor's entry queue, by itself or because the caller has notified it.
    void (*queued)(Thread *thread);
    // Only after `queued`.
    void (*monitor_entered)(Thread *self, uint32_t object);
    void (*waited)(Thread *self, int64_t start, uint32_t object, int64_t milliseconds, bool has_timed_out);
    void (*slept)(Thread *self, int64_t start, int64_t milliseconds);
    // `time` is as Unsafe.park takes it.
    void (*parked)(Thread *self, int64_t start, int64_t time, bool is_absolute);
    // The other threads are still stopped.
    void (*safepoint_ended)(Thread *self, int64_t start, int64_t reached);
    void (*paused)(const struct PauseReport *report, const char *kind, const char *cause);
    // In a pause, before the metadata of the dying classes is freed.
    void (*classes_dying)(void);
    // Only the allocations that their thread's buffer had no room for.
    void (*allocated)(Thread *self, const struct Class *class, size_t size);
    // `id` is 0 if no code was installed.
    void (*compiled)(Thread *self, int64_t start, const struct CompileRequest *request, uint32_t id, uint32_t code_size,
                     uint32_t inlined_bytes);
    void (*trapped)(Thread *self, const struct CompiledCode *code, const struct Method *method, uint32_t bci,
                    uint32_t reason);
    void (*fence_mode_changed)(const char *mode);
} Observer;

// Set once, and never cleared.
extern _Atomic(const Observer *) vm_observer;

// Evaluates its arguments only if there is an observer.
#define OBSERVE(what, ...) (UNLIKELY(vm_observer != NULL) ? vm_observer->what(__VA_ARGS__) : (void)0)

// The `start` of something that is about to begin. 0 without an observer, which then ignores it.
static inline int64_t observer_time(void) {
    return UNLIKELY(vm_observer != NULL) ? clock_monotonic_nanos() : 0;
}

#endif
