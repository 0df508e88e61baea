#include "runtime/roots.h"

#include "base/flags.h"
#include "monitor/monitor.h"
#include "runtime/class_roots.h"
#include "runtime/class_unloading.h"
#include "runtime/compiled_code.h"
#include "runtime/folded_references.h"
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
    visitor->visit(visitor, &thread->java_thread);
    visitor->visit(visitor, &thread->pending_exception);
    visitor->visit(visitor, &thread->stop_exception);
    handle_stack_visit(&thread->handles, visitor);
    handle_stack_visit(&thread->local_references, visitor);
    frames_visit_roots(thread, visitor);
    if (scope == ROOTS_STRONG) {
        unloading_visit_frames(thread, visitor);
    }
}

static void visit_global(RootVisitor *visitor, RootScope scope) {
    if (scope == ROOTS_YOUNG) {
        class_roots_visit_young(visitor);
    } else if (scope == ROOTS_STRONG && flags.class_unloading) {
        unloading_visit_permanent_roots(visitor);
    } else {
        class_roots_visit_all(visitor);
    }
    if (scope != ROOTS_STRONG) {
        compiled_code_visit_roots(visitor, scope);
        folded_references_visit(visitor, scope);
    }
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

void roots_initialize(void) {
    heap_roots = (HeapRoots){
        .visit_thread = visit_thread,
        .visit_global = visit_global,
        .visit_weak = visit_weak,
        .visit_metadata = unloading_visit_metadata,
        .visit_dependents = folded_references_keep_values,
        .unload_classes = unloading_free_dead_classes,
        .start_thread = threads_start_internal,
    };
}
