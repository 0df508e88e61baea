#include "runtime/class_roots.h"

#include "gc/barrier.h"
#include "gc/heap.h"
#include "runtime/class_links.h"
#include "runtime/modules.h"

// The classes that may hold a young reference, linked by ClassState.next_young. Threads only push.
static _Atomic MetaOffset young_classes;

static Mutex global_roots_lock;
static VECTOR(Ref *) global_roots;

static void remember_young(Class *class) {
    ClassState *state = class_state(class);
    // Relaxed throughout: the list is read only in a pause, and the safepoint orders that.
    if (atomic_exchange_explicit(&state->on_young_list, true, memory_order_relaxed)) {
        return;
    }
    state->next_young = atomic_exchange_explicit(&young_classes, meta_offset(class), memory_order_relaxed);
}

void class_root_added(Thread *self, Class *class, Ref object) {
    barrier_keep_alive(self, object);
    if (heap_is_young(object)) {
        remember_young(class);
    }
}

void class_visit_roots(Class *class, RootVisitor *visitor) {
    ClassState *state = class_state(class);
    visitor->visit(visitor, &state->mirror);
    ClassLinks *links = state->links;
    if (links == NULL) {
        return;
    }
    visitor->visit(visitor, &links->initialization_error);
    for (uint32_t i = 0; i < links->roots.count; i++) {
        visitor->visit(visitor, meta_address(links->roots.items[i]));
    }
}

void loader_visit_roots(Loader *loader, RootVisitor *visitor) {
    visitor->visit(visitor, &loader->object);
    for (Module *module = loader->modules; module != NULL; module = module->next) {
        visitor->visit(visitor, &module->object);
    }
}

static void visit_loaders_and_globals(RootVisitor *visitor) {
    for (Loader *loader = &boot_loader; loader != NULL; loader = loader->next) {
        loader_visit_roots(loader, visitor);
    }
    global_roots_visit(visitor);
}

static void visit_class(Class *class, void *visitor) {
    class_visit_roots(class, visitor);
}

void class_roots_visit_all(RootVisitor *visitor) {
    loaders_visit_classes(visit_class, visitor);
    visit_loaders_and_globals(visitor);
}

typedef struct YoungWatcher {
    RootVisitor visitor;
    RootVisitor *collector;
    bool saw_young;
} YoungWatcher;

static void visit_and_watch(RootVisitor *visitor, Ref *slot) {
    YoungWatcher *watcher = (YoungWatcher *)visitor;
    watcher->collector->visit(watcher->collector, slot);
    watcher->saw_young |= heap_is_young(*slot);
}

void class_roots_visit_young(RootVisitor *visitor) {
    MetaOffset next = atomic_exchange_explicit(&young_classes, 0, memory_order_relaxed);
    while (next != 0) {
        Class *class = class_at(next);
        next = class_state(class)->next_young;
        atomic_store_explicit(&class_state(class)->on_young_list, false, memory_order_relaxed);
        YoungWatcher watcher = {{visit_and_watch}, visitor, false};
        class_visit_roots(class, &watcher.visitor);
        if (watcher.saw_young) {
            remember_young(class);
        }
    }
    visit_loaders_and_globals(visitor);
}

void class_roots_forget_dying(void) {
    MetaOffset kept = young_classes;
    for (MetaOffset *link = &kept; *link != 0;) {
        ClassState *state = class_state(class_at(*link));
        if (state->is_dying) {
            *link = state->next_young;
        } else {
            link = &state->next_young;
        }
    }
    young_classes = kept;
}

void global_root_add(Ref *slot) {
    mutex_lock(&global_roots_lock);
    VECTOR_PUSH(NULL, &global_roots, slot);
    mutex_unlock(&global_roots_lock);
}

void global_roots_visit(RootVisitor *visitor) {
    for (uint32_t i = 0; i < global_roots.count; i++) {
        visitor->visit(visitor, global_roots.items[i]);
    }
}
