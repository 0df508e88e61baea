#include "runtime/hierarchy.h"

#include "object/method.h"
#include "runtime/dependencies.h"

// How many new classes have broken some code, and for how many of them that code has stopped.
static _Atomic uint64_t breakages;
static _Atomic uint64_t settled_breakages;

static void note_concrete_subtype(const Class *type, const Class *class) {
    _Atomic MetaOffset *only = &class_state(type)->only_concrete_subtype;
    MetaOffset known = atomic_load_explicit(only, memory_order_relaxed);
    if (known != meta_offset(class) && known != CLASS_MANY_SUBTYPES) {
        // Release, paired with the compiler's load without the lock: it sees a complete class.
        atomic_store_explicit(only, known == 0 ? meta_offset(class) : CLASS_MANY_SUBTYPES, memory_order_release);
    }
}

static void note_concrete_class(const Class *class) {
    for (SecondarySuper *row = class_next_secondary(class, NULL); row != NULL; row = class_next_secondary(class, row)) {
        if (class_is_interface(class_at(row->type))) {
            note_concrete_subtype(class_at(row->type), class);
        }
    }
}

static void record_subtype(Class *class) {
    const Class *super = class_super(class);
    if (class_is_array(class) || (class->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE)) == 0) {
        note_concrete_class(class);
    }
    if (super == NULL || class_is_interface(class) || class_is_array(class)) {
        return;
    }
    class_state(class)->next_sibling = class_state(super)->first_subclass;
    class_state(super)->first_subclass = meta_offset(class);
    for (uint32_t i = 0; i < super->virtual_count; i++) {
        if (class->virtual_methods[i] != super->virtual_methods[i]) {
            // Relaxed: code that relied on the old value checks it again under classes_lock.
            atomic_store_explicit(&method_state(method_at(super->virtual_methods[i]))->is_overridden, true,
                                  memory_order_relaxed);
        }
    }
}

void hierarchy_add(Class *class) {
    record_subtype(class);
    if (!class_is_array(class) && dependencies_check_new_class(class)) {
        atomic_fetch_add(&breakages, 1);
    }
}

void hierarchy_forget_dying(Class *class) {
    ClassState *state = class_state(class);
    for (MetaOffset *link = &state->first_subclass; *link != 0;) {
        ClassState *child = class_state(class_at(*link));
        if (child->is_dying) {
            *link = child->next_sibling;
        } else {
            link = &child->next_sibling;
        }
    }
    MetaOffset only = state->only_concrete_subtype;
    if (only != 0 && only != CLASS_MANY_SUBTYPES && class_state(class_at(only))->is_dying) {
        state->only_concrete_subtype = 0;
    }
}

void hierarchy_settle(Thread *self) {
    uint64_t target = atomic_load(&breakages);
    uint64_t settled = atomic_load(&settled_breakages);
    if (settled >= target) {
        return;
    }
    dependencies_deoptimize_marked(self);
    while (settled < target && !atomic_compare_exchange_weak(&settled_breakages, &settled, target)) {
    }
}
