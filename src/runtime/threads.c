#include "runtime/threads.h"

#include "base/flags.h"
#include "gc/heap.h"
#include "gc/statistics.h"
#include "monitor/monitor.h"
#include "object/handle.h"
#include "os/faults.h"
#include "os/os_thread.h"
#include "runtime/thread_status.h"
#include "thread/fence_mode.h"
#include "thread/observer.h"
#include "thread/thread_list.h"
#include "thread/transition.h"

#include <stdlib.h>

typedef struct InternalStart {
    const char *name;
    void (*entry)(Thread *self);
} InternalStart;

static uint64_t bytes_of_ended_threads; // Guarded by the thread list's lock.

static void note_queued(Thread *thread) {
    thread_status_set(thread, THREAD_STATUS_BLOCKED);
    OBSERVE(queued, thread);
}

void threads_initialize(void) {
    const char *refusal = fence_mode_select(flags.fence_mode);
    if (refusal != NULL) {
        exit_with_error("Cannot use -XX:FenceMode=%s: %s", flags.fence_mode, refusal);
    }
    monitors_initialize();
    monitor_queued_hook = note_queued;
}

Thread *threads_new_record(void) {
    Thread *thread = thread_record_new();
    if (thread != NULL) {
        thread->monitor_table = monitor_table_base();
        handle_stack_create(&thread->handles);
        handle_stack_create(&thread->local_references);
    }
    return thread;
}

void threads_free_record(Thread *thread) {
    handle_stack_destroy(&thread->local_references);
    handle_stack_destroy(&thread->handles);
    thread_record_free(thread);
}

void threads_begin(Thread *self) {
    thread_bind(self);
    thread_leave_blocked(self);
    heap_attach_thread(self);
}

Thread *threads_attach(void) {
    Thread *self = threads_new_record();
    if (self != NULL) {
        faults_unblock();
        thread_list_lock(NULL);
        thread_list_add(self);
        thread_list_unlock();
        threads_begin(self);
    }
    return self;
}

void threads_detach(Thread *self) {
    thread_list_lock(self);
    bytes_of_ended_threads += heap_allocated_bytes(self);
    heap_detach_thread(self);
    monitor_flush_counts(self);
    self->java_thread = REF_NULL;
    OBSERVE(thread_ended, self);
    thread_list_remove(self);
    thread_enter_blocked(self);
    thread_list_unlock();
    thread_unbind(self);
    threads_free_record(self);
}

uint64_t threads_allocated_bytes(Thread *self) {
    thread_list_lock(self);
    uint64_t bytes = bytes_of_ended_threads;
    for (const Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        bytes += heap_allocated_bytes(thread);
    }
    thread_list_unlock();
    return bytes;
}

static void *run_internal(void *argument) {
    InternalStart start = *(InternalStart *)argument;
    free(argument);
    os_thread_set_name(start.name);
    Thread *self = threads_attach();
    if (self == NULL) {
        exit_with_error("Cannot start the thread '%s': there are too many threads", start.name);
    }
    self->name = start.name;
    start.entry(self);
    threads_detach(self);
    return NULL;
}

bool threads_start_internal(const char *name, size_t stack_size, void (*entry)(Thread *self)) {
    InternalStart *start = allocate_zeroed(sizeof *start);
    *start = (InternalStart){name, entry};
    if (os_thread_start(run_internal, start, thread_stack_size_for(stack_size)) != 0) {
        free(start);
        return false;
    }
    return true;
}
