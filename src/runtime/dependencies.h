// What compiled code has assumed, and the events that break it.
//   D1. A query both answers and records its answer as a dependency. Installation checks them all
//       again under classes_lock, which every event that can break one also holds.
//   D2. The thread that breaks a dependency goes on only once no thread runs the code any more.
#ifndef CORTADO_RUNTIME_DEPENDENCIES_H
#define CORTADO_RUNTIME_DEPENDENCIES_H

#include "base/vector.h"
#include "object/method.h"

typedef struct CompiledCode CompiledCode;

typedef enum DependencyKind {
    DEPENDS_ON_NOT_OVERRIDDEN,   // No class overrides the method `subject` of `context`.
    DEPENDS_ON_ONLY_METHOD,      // Each concrete class at or below `context` selects the method `subject`.
    DEPENDS_ON_CALL_SITE_TARGET, // Of the code's objects, number `subject` is the target of number `context`.
    DEPENDS_ON_INITIALIZED,      // The class `context` is initialised.
    DEPENDS_ON_BYTECODE,         // The method `subject` of `context` has not been redefined.
} DependencyKind;

typedef struct Dependency {
    uint32_t kind; // DependencyKind
    uint32_t context;
    uint32_t subject;
} Dependency;

// What one compilation has assumed so far. With `arena` set and the rest zero, it is empty.
typedef struct DependencySet {
    Arena *arena;
    VECTOR(Dependency) facts;
    // The roots that facts about call sites count in. They become the code's first objects.
    VECTOR(const Ref *) objects;
} DependencySet;

// The one method that a virtual call of `method` can select on an instance of `receiver`, or null.
// `receiver` is a class, and a subtype of the method's holder. Takes classes_lock and reaches no safepoint.
Method *dependencies_only_target(DependencySet *set, const Class *receiver, Method *method);

// Both roots last until the code is installed or given up.
void dependencies_add_call_site_target(DependencySet *set, const Ref *call_site, const Ref *target);
void dependencies_add_initialized(DependencySet *set, const Class *class);
void dependencies_add_inlined(DependencySet *set, const Method *method);
// Leaves each fact once.
void dependencies_remove_duplicates(DependencySet *set);

// Examines all code, for the rare events that no list follows. dependencies_deoptimize_marked comes next.
void dependencies_mark_unheld(void);

// For compiled_code.c, with classes_lock held or the world stopped.
bool dependencies_hold(const CompiledCode *code);
void dependencies_register(CompiledCode *code);
void dependencies_unregister(CompiledCode *code);
// In a pause: some code's objects have moved.
void dependencies_note_moved_objects(void);

// Called with classes_lock held, once `class` is in the hierarchy (its supertypes' first_subclass
// and is_overridden are up to date) and before it can have instances.
// Marks the code that it makes wrong, and returns whether there is any.
bool dependencies_check_new_class(const Class *class);
// Then, without the lock: returns once no thread will run marked code again. May collect.
void dependencies_deoptimize_marked(Thread *self);
// Stores a call site's target, and deoptimises the code that relied on the old one. May collect.
void dependencies_set_call_site_target(Thread *self, Ref call_site, Ref target);

// For a dying class, once the code that depended on it is gone.
void dependencies_release(Class *class);

#endif
