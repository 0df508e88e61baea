#include "runtime/class_unloading.h"

#include "base/counters.h"
#include "base/log.h"
#include "gc/barrier.h"
#include "object/handle.h"
#include "object/well_known.h"
#include "runtime/class_keys.h"
#include "runtime/class_links.h"
#include "runtime/class_roots.h"
#include "runtime/code_unloading.h"
#include "runtime/constraints.h"
#include "runtime/dependencies.h"
#include "runtime/folded_references.h"
#include "runtime/frame.h"
#include "runtime/hierarchy.h"
#include "runtime/modules.h"
#include "runtime/names.h"
#include "runtime/profile_sites.h"
#include "thread/observer.h"

#include <stdlib.h>

void class_keep_alive(Thread *self, const Class *class) {
    if (class_can_be_unloaded(class)) {
        barrier_keep_alive(self, class_mirror(class));
        handle_new(self, class_mirror(class));
    }
}

void class_visit_to_keep(const Class *class, RootVisitor *visitor) {
    Ref mirror = class_mirror(class);
    visitor->visit(visitor, &mirror);
}

// What is added to a class or a loader after this has visited it is logged by class_root_added, or has
// just come from the program, and so is alive.
static void visit_class(Class *class, RootVisitor *visitor) {
    mutex_lock(&links_lock);
    class_visit_roots(class, visitor);
    mutex_unlock(&links_lock);
    const ClassState *state = class_state(class);
    MetaOffset relatives[] = {state->array_class, state->nest_host};
    for (size_t i = 0; i < COUNT_OF(relatives); i++) {
        if (relatives[i] != 0) {
            class_visit_to_keep(class_at(relatives[i]), visitor);
        }
    }
}

static void visit_classes_of(const Loader *loader, RootVisitor *visitor) {
    for (MetaOffset next = loader->first_class; next != 0; next = class_state(class_at(next))->next_in_loader) {
        Class *class = class_at(next);
        if ((class->flags & CLASS_VERSION) != 0) {
            // A redefined class's mirror leads only to the original.
            visit_class(class, visitor);
        } else if (!class_unloads_alone(class)) {
            class_visit_to_keep(class, visitor);
        }
    }
}

void unloading_visit_permanent_roots(RootVisitor *visitor) {
    for (Loader *loader = &boot_loader; loader != NULL; loader = loader->next) {
        if (loader->is_builtin) {
            loader_visit_roots(loader, visitor);
        }
    }
    visit_classes_of(&boot_loader, visitor);
    global_roots_visit(visitor);
}

void unloading_visit_frames(Thread *thread, RootVisitor *visitor) {
    const CompiledCode *last_code = NULL;
    for (FrameWalker walker = frame_walk(thread); frame_next(&walker);) {
        class_visit_to_keep(method_holder(walker.method), visitor);
        if (!walker.is_compiled) {
            continue;
        }
        compiled_frame_visit_virtual_classes(&walker.compiled, visitor);
        // A frame may be using a constant that the program can reach in no other way.
        if (walker.compiled.code != last_code) {
            last_code = walker.compiled.code;
            for (uint32_t i = 0; i < last_code->object_count; i++) {
                visitor->visit(visitor, &last_code->objects[i]);
            }
        }
    }
}

static void visit_loader(Loader *loader, RootVisitor *visitor) {
    mutex_lock(&classes_lock);
    visit_classes_of(loader, visitor);
    mutex_lock(&loader->lock);
    loader_visit_roots(loader, visitor);
    for (uint32_t i = 0; i < loader->classes.capacity; i++) {
        if (loader->classes.entries[i].key != 0) {
            class_visit_to_keep(loader->classes.entries[i].value, visitor);
        }
    }
    mutex_unlock(&loader->lock);
    mutex_unlock(&classes_lock);
}

void unloading_visit_metadata(Ref mirror_or_loader, RootVisitor *visitor) {
    if (object_class(mirror_or_loader)->kind == CLASS_MIRROR) {
        visit_class(mirror_class(mirror_or_loader), visitor);
    } else if (loader_find(mirror_or_loader) != NULL) {
        visit_loader(loader_find(mirror_or_loader), visitor);
    }
}

typedef struct Dead {
    VECTOR(Class *) classes;
    VECTOR(Loader *) loaders;
} Dead;

static void take_dead_classes(Loader *loader, RootVisitor *liveness, Dead *dead) {
    for (MetaOffset *link = &loader->first_class; *link != 0;) {
        Class *class = class_at(*link);
        ClassState *state = class_state(class);
        state->is_dying = loader->is_dying || (class_unloads_alone(class) &&
                                               liveness_denies(liveness, class_mirror(class_innermost_element(class))));
        if (state->is_dying) {
            VECTOR_PUSH(NULL, &dead->classes, class);
            *link = state->next_in_loader;
        } else {
            link = &state->next_in_loader;
        }
    }
}

// Takes them off the lists of loaders and classes.
static Dead take_dead(RootVisitor *liveness) {
    Dead dead = {0};
    take_dead_classes(&boot_loader, liveness, &dead);
    for (Loader **link = &boot_loader.next; *link != NULL;) {
        Loader *loader = *link;
        loader->is_dying = liveness_denies(liveness, loader->object);
        take_dead_classes(loader, liveness, &dead);
        if (loader->is_dying) {
            VECTOR_PUSH(NULL, &dead.loaders, loader);
            *link = loader->next;
        } else {
            link = &loader->next;
        }
    }
    return dead;
}

static void forget_dying_types(TypeProfile *types) {
    uint32_t kept = 0;
    TypeProfile before = *types;
    *types = (TypeProfile){.other_count = before.other_count};
    for (uint32_t row = 0; row < TYPE_PROFILE_ROWS; row++) {
        if (before.classes[row] != 0 && !class_is_dying(class_at(before.classes[row]))) {
            types->classes[kept] = before.classes[row];
            types->counts[kept++] = before.counts[row];
        }
    }
}

static void forget_dying_in_profile(const Method *method) {
    const uint8_t *code = method_bytecode(method);
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(code, bci)) {
        if (code[bci] == BC_INVOKEVIRTUAL || code[bci] == BC_INVOKEINTERFACE || code[bci] == BC_CHECKCAST ||
            code[bci] == BC_INSTANCEOF) {
            forget_dying_types(profile_types(method, bci));
        }
    }
}

static void forget_dying_in_class(Class *class, void *context) {
    (void)context;
    hierarchy_forget_dying(class);
    for (uint32_t i = 0; profile_is_wanted() && i < class->method_count; i++) {
        if (profile_find(class_method(class, i)) != NULL) {
            forget_dying_in_profile(class_method(class, i));
        }
    }
}

static void release_class(Class *class) {
    if (!class_is_array(class)) {
        SCOPED_ARENA(arena);
        LOG(LOG_CLASS_UNLOAD, "unloading class %s", external_class_name(&arena, class));
        counter_add(COUNTER_CLASSES_UNLOADED, 1);
    }
    class_keys_remove(class);
    class_links_release(class);
    dependencies_release(class);
}

static void release_dead(const Dead *dead) {
    VECTOR(MetaArena *) lone_arenas = {0};
    for (uint32_t i = 0; i < dead->classes.count; i++) {
        Class *class = dead->classes.items[i];
        release_class(class);
        if (class_unloads_alone(class) && !class_is_array(class)) {
            VECTOR_PUSH(NULL, &lone_arenas, class_state(class)->arena);
        }
    }
    for (uint32_t i = 0; i < lone_arenas.count; i++) {
        meta_arena_release(lone_arenas.items[i]);
        free(lone_arenas.items[i]);
    }
    free(lone_arenas.items);
    for (uint32_t i = 0; i < dead->loaders.count; i++) {
        modules_release(dead->loaders.items[i]);
        loader_release(dead->loaders.items[i]);
    }
}

void unloading_free_dead_classes(RootVisitor *liveness) {
    // The compiler may be reading the hierarchy, since it does not stop for pauses.
    mutex_lock(&classes_lock);
    Dead dead = take_dead(liveness);
    if (dead.classes.count != 0) {
        loaders_visit_classes(forget_dying_in_class, NULL);
        class_roots_forget_dying();
    }
    if (dead.loaders.count != 0) {
        constraints_forget_dying();
        modules_forget_dying();
    }
    mutex_unlock(&classes_lock);
    folded_references_forget_dead(liveness);
    code_unload(liveness, dead.classes.count != 0);
    if (dead.classes.count != 0) {
        OBSERVE(classes_dying);
    }
    release_dead(&dead);
    free(dead.classes.items);
    free(dead.loaders.items);
}
