// Only active threads change the queue, so a pause may read it without the lock.
#include "compiler/queue.h"

#include "base/flags.h"
#include "base/vector.h"
#include "compiler/commands.h"
#include "compiler/compilation.h"
#include "compiler/optimize/optimize.h"
#include "os/mutex.h"
#include "os/resources.h"
#include "runtime/class_unloading.h"
#include "runtime/compiled_code.h"
#include "runtime/profile.h"
#include "runtime/roots.h"
#include "runtime/threads.h"
#include "thread/safepoint.h"
#include "thread/transition.h"

enum {
    // Choosing a request looks at them all. One that finds no room is made again later.
    MAX_WAITING = 1024,
    MAX_THREADS = 8,
    // Another thread starts when this many requests wait for each that there is.
    BACKLOG_PER_THREAD = 24,
};

// Passes recurse along chains of floating nodes, which a method of 64 KiB can make long.
#define COMPILER_STACK_SIZE (32 * MIB)

static struct {
    Mutex lock;
    Condition has_request;
    Condition request_is_done;
    VECTOR(CompileRequest) waiting;
    const Method *running[MAX_THREADS];
    uint32_t thread_count;
    uint32_t started_count; // Of those, how many have taken a place in `running`.
    uint32_t idle_count;
    uint32_t waiter_count;
    uint32_t unfinished_count; // Requests that wait or run.
} queue;

// Warm code is cheap to make and gains the most. Beyond that, whoever has asked most often goes first.
static uint32_t priority_of(const CompileRequest *request) {
    enum { WARM_ADVANTAGE = 16 };
    uint32_t urgency = profile_find(request->method)->history.urgency + 1U;
    return request->level == LEVEL_WARM || request->osr_bci != NOT_OSR ? urgency * WARM_ADVANTAGE : urgency;
}

// With the lock held.
static CompileRequest take_most_urgent(void) {
    uint32_t best = 0;
    uint32_t best_priority = 0;
    for (uint32_t i = 0; i < queue.waiting.count; i++) {
        uint32_t priority = priority_of(&queue.waiting.items[i]);
        if (priority > best_priority) {
            best = i;
            best_priority = priority;
        }
    }
    CompileRequest request = queue.waiting.items[best];
    queue.waiting.count--;
    __builtin_memmove(&queue.waiting.items[best], &queue.waiting.items[best + 1],
                      sizeof(CompileRequest) * (queue.waiting.count - best));
    return request;
}

static void wait_for_requests(Thread *self) {
    thread_enter_blocked(self);
    mutex_lock(&queue.lock);
    queue.idle_count++;
    while (queue.waiting.count == 0) {
        condition_wait(&queue.has_request, &queue.lock);
    }
    queue.idle_count--;
    mutex_unlock(&queue.lock);
    thread_leave_blocked(self);
}

static bool take_request(uint32_t place, CompileRequest *request) {
    mutex_lock(&queue.lock);
    bool has_one = queue.waiting.count != 0;
    if (has_one) {
        *request = take_most_urgent();
        queue.running[place] = request->method;
    }
    mutex_unlock(&queue.lock);
    return has_one;
}

static void finish_request(uint32_t place, const CompileRequest *request, CompileOutcome outcome) {
    compile_policy_on_done(request, outcome);
    mutex_lock(&queue.lock);
    queue.running[place] = NULL;
    queue.unfinished_count--;
    if (queue.waiter_count != 0) {
        condition_broadcast(&queue.request_is_done);
    }
    mutex_unlock(&queue.lock);
}

static void serve(Thread *self) {
    enum { NODES_WORTH_RETURNING = 16384 };
    mutex_lock(&queue.lock);
    uint32_t place = queue.started_count++;
    mutex_unlock(&queue.lock);
    Workspace workspace = {0};
    bool can_compile = graph_reserve(&workspace.graph);
    for (;;) {
        CompileRequest request;
        if (!take_request(place, &request)) {
            wait_for_requests(self);
            continue;
        }
        finish_request(place, &request, can_compile ? compilation_run(self, &workspace, &request) : OUTCOME_REFUSED);
        if (workspace.graph.node_count > NODES_WORTH_RETURNING) {
            graph_trim(&workspace.graph);
            arena_release(&workspace.arena);
        }
        compiled_code_reclaim(self, false);
        safepoint_poll(self);
    }
}

static uint32_t thread_limit(void) {
    int64_t wanted = flags.compiler_count > 0 ? flags.compiler_count : resources_last_processor_count() / 2;
    return (uint32_t)MIN(MAX(wanted, 1), MAX_THREADS);
}

// With the lock held.
static void start_thread_if_needed(void) {
    if (queue.waiting.count >= queue.thread_count * BACKLOG_PER_THREAD && queue.thread_count < thread_limit() &&
        threads_start_internal("Compiler", COMPILER_STACK_SIZE, serve)) {
        queue.thread_count++;
    }
}

static bool submit(const CompileRequest *request) {
    mutex_lock(&queue.lock);
    start_thread_if_needed();
    bool has_room = queue.thread_count != 0 && queue.waiting.count < MAX_WAITING;
    if (has_room) {
        VECTOR_PUSH(NULL, &queue.waiting, *request);
        queue.unfinished_count++;
    }
    bool wakes = has_room && queue.idle_count != 0 && queue.waiting.count <= queue.idle_count;
    mutex_unlock(&queue.lock);
    if (wakes) {
        condition_broadcast(&queue.has_request);
    }
    return has_room;
}

// With the lock held. A null method stands for all.
static bool is_queued(const Method *method, unsigned queued_flags) {
    if (method == NULL) {
        return queue.unfinished_count != 0;
    }
    return queue.thread_count != 0 && method_has_compile_flag(method, queued_flags);
}

static void wait_for_method(Thread *self, const Method *method, unsigned queued_flags) {
    thread_enter_blocked(self);
    mutex_lock(&queue.lock);
    queue.waiter_count++;
    while (is_queued(method, queued_flags)) {
        condition_wait(&queue.request_is_done, &queue.lock);
    }
    queue.waiter_count--;
    mutex_unlock(&queue.lock);
    thread_leave_blocked(self);
}

static void visit_requested_classes(RootVisitor *visitor, RootScope scope) {
    if (scope != ROOTS_STRONG) {
        return;
    }
    for (uint32_t i = 0; i < queue.waiting.count; i++) {
        class_visit_to_keep(method_holder(queue.waiting.items[i].method), visitor);
    }
    for (uint32_t i = 0; i < MAX_THREADS; i++) {
        if (queue.running[i] != NULL) {
            class_visit_to_keep(method_holder(queue.running[i]), visitor);
        }
    }
}

void compile_queue_install(void) {
    optimize_check_flags();
    static const CompileService service = {submit, wait_for_method};
    static RootSource roots = {.visit_strong = visit_requested_classes};
    commands_read(flags.compile_commands);
    roots_add_source(&roots);
    compile_policy_use_service(&service);
}
