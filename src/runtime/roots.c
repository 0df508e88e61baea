#include "runtime/roots.h"

#include "monitor/monitor.h"
#include "runtime/class_roots.h"
#include "runtime/compiled_code.h"
#include "runtime/frame.h"
#include "runtime/string_table.h"
#include "runtime/threads.h"

static _Atomic(RootSource *) sources;

void roots_add_source(RootSource *source) {
    source->next = sources;
    while (!atomic_compare_exchange_weak(&sources, &source->next, source)) {
    }
}

static void visit_thread(Thread *thread, RootVisitor *visitor, RootScope scope) {
    (void)scope;
    visitor->visit(visitor, &thread->java_thread);
    visitor->visit(visitor, &thread->pending_exception);
    visitor->visit(visitor, &thread->stop_exception);
    handle_stack_visit(&thread->handles, visitor);
    handle_stack_visit(&thread->local_references, visitor);
    frames_visit_roots(thread, visitor);
}

static void visit_global(RootVisitor *visitor, RootScope scope) {
    if (scope == ROOTS_YOUNG) {
        class_roots_visit_young(visitor);
    } else {
        class_roots_visit_all(visitor);
    }
    compiled_code_visit_roots(visitor, scope == ROOTS_YOUNG ? ROOTS_YOUNG : ROOTS_ALL);
    for (RootSource *source = sources; source != NULL; source = source->next) {
        if (source->visit_strong != NULL) {
            source->visit_strong(visitor, scope);
        }
    }
}

static void visit_weak(RootVisitor *visitor, RootScope scope) {
    if (scope == ROOTS_YOUNG) {
        string_table_visit_young_weak(visitor);
    } else {
        string_table_visit_weak(visitor);
    }
    monitors_visit_weak(visitor);
    for (RootSource *source = sources; source != NULL; source = source->next) {
        if (source->visit_weak != NULL) {
            source->visit_weak(visitor, scope);
        }
    }
}

// Every class is a root, so marking has nothing to add and none dies.
static void visit_metadata(Ref mirror_or_loader, RootVisitor *visitor) {
    (void)mirror_or_loader;
    (void)visitor;
}

static void unload_classes(RootVisitor *liveness) {
    (void)liveness;
}

void roots_initialize(void) {
    heap_roots =
        (HeapRoots){visit_thread, visit_global, visit_weak, visit_metadata, unload_classes, threads_start_internal};
}
