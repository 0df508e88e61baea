#include "runtime/dependencies.h"

#include "base/hash_map.h"
#include "gc/barrier.h"
#include "object/well_known.h"
#include "runtime/access.h"
#include "runtime/compile_policy.h"
#include "runtime/compiled_code.h"
#include "runtime/loader.h"
#include "runtime/member_lookup.h"

#include <stdlib.h>
#include <string.h>

// The search for the only target of a call gives up beyond this many classes.
enum { MAX_CLASSES_SEARCHED = 256 };

typedef struct Dependent {
    CompiledCode *code;
    const Dependency *fact;
} Dependent;

// A class has one of these for the facts that a new subtype could break.
typedef struct DependentCode {
    VECTOR(Dependent) rows;
} DependentCode;

// All under classes_lock. The map holds the call sites that the rows name, by their Refs, so it is made
// again after they move.
static DependentCode call_site_dependents;
static HashMap watched_call_sites;
static bool are_watched_call_sites_stale;

static bool is_concrete(const Class *class) {
    return (class->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE)) == 0;
}

static bool is_overridden(const Method *method) {
    return atomic_load_explicit(&method_state(method)->is_overridden, memory_order_relaxed);
}

// The method with the name and descriptor of `method` that `class` or its nearest superclass
// declares. This needs no tables, so the class need not be linked.
static Method *nearest_namesake(const Class *class, const Method *method) {
    return class_lookup_in_superclasses(class, symbol_at(method->name), symbol_at(method->descriptor));
}

typedef struct TargetSearch {
    const Method *method;
    Method *target;
    uint32_t classes_left;
} TargetSearch;

// Whether all concrete classes from `class` down agree with the target found so far.
static bool subtree_agrees(TargetSearch *search, const Class *class) {
    if (search->classes_left == 0) {
        return false;
    }
    search->classes_left--;
    if (is_concrete(class)) {
        Method *found = nearest_namesake(class, search->method);
        if (found == NULL || (search->target != NULL && found != search->target)) {
            return false;
        }
        search->target = found;
    }
    for (MetaOffset child = class_state(class)->first_subclass; child != 0;
         child = class_state(class_at(child))->next_sibling) {
        if (!subtree_agrees(search, class_at(child))) {
            return false;
        }
    }
    return true;
}

static Method *only_namesake(const Class *receiver, const Method *method) {
    TargetSearch search = {method, NULL, MAX_CLASSES_SEARCHED};
    return subtree_agrees(&search, receiver) ? search.target : NULL;
}

// Whether a call of `method` selects its namesake, beyond any doubt about access.
static bool surely_selects(const Method *method, const Method *namesake) {
    if ((namesake->access & (ACCESS_STATIC | ACCESS_PRIVATE | ACCESS_ABSTRACT)) != 0) {
        return false;
    }
    if (class_is_interface(method_holder(method))) {
        return (namesake->access & ACCESS_PUBLIC) != 0;
    }
    return method_is_visible_to(method, method_holder(namesake));
}

static void add_fact(DependencySet *set, DependencyKind kind, uint32_t context, uint32_t subject) {
    VECTOR_PUSH(set->arena, &set->facts, (Dependency){kind, context, subject});
}

Method *dependencies_only_target(DependencySet *set, const Class *receiver, Method *method) {
    if (!class_is_interface(method_holder(method)) && !method_is_abstract(method) && !is_overridden(method)) {
        add_fact(set, DEPENDS_ON_NOT_OVERRIDDEN, method->holder, meta_offset(method));
        return method;
    }
    if (class_is_interface(receiver) || class_is_array(receiver) || receiver == well_known.object) {
        return NULL;
    }
    mutex_lock(&classes_lock);
    Method *target = only_namesake(receiver, method);
    mutex_unlock(&classes_lock);
    if (target == NULL || !surely_selects(method, target)) {
        return NULL;
    }
    add_fact(set, DEPENDS_ON_ONLY_METHOD, meta_offset(receiver), meta_offset(target));
    return target;
}

void dependencies_add_call_site_target(DependencySet *set, const Ref *call_site, const Ref *target) {
    add_fact(set, DEPENDS_ON_CALL_SITE_TARGET, set->objects.count, set->objects.count + 1);
    VECTOR_PUSH(set->arena, &set->objects, call_site);
    VECTOR_PUSH(set->arena, &set->objects, target);
}

void dependencies_add_initialized(DependencySet *set, const Class *class) {
    add_fact(set, DEPENDS_ON_INITIALIZED, meta_offset(class), 0);
}

void dependencies_add_inlined(DependencySet *set, const Method *method) {
    add_fact(set, DEPENDS_ON_BYTECODE, method->holder, meta_offset(method));
}

static int compare_facts(const void *first, const void *second) {
    return memcmp(first, second, sizeof(Dependency));
}

void dependencies_remove_duplicates(DependencySet *set) {
    if (set->facts.count < 2) {
        return;
    }
    Dependency *facts = set->facts.items;
    qsort(facts, set->facts.count, sizeof(*facts), compare_facts);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < set->facts.count; i++) {
        if (compare_facts(&facts[i], &facts[kept - 1]) != 0) {
            facts[kept++] = facts[i];
        }
    }
    set->facts.count = kept;
}

static bool fact_holds(const CompiledCode *code, const Dependency *fact) {
    switch ((DependencyKind)fact->kind) {
    case DEPENDS_ON_NOT_OVERRIDDEN:
        return !is_overridden(method_at(fact->subject));
    case DEPENDS_ON_ONLY_METHOD:
        return only_namesake(class_at(fact->context), method_at(fact->subject)) == method_at(fact->subject);
    case DEPENDS_ON_CALL_SITE_TARGET:
        return object_load_ref(code->objects[fact->context], well_known_offsets.call_site_target) ==
               code->objects[fact->subject];
    case DEPENDS_ON_INITIALIZED:
        return class_is_initialized(class_at(fact->context));
    case DEPENDS_ON_BYTECODE:
        return !method_has_compile_flag(method_at(fact->subject), COMPILE_REPLACED | COMPILE_WATCHED);
    }
    return true;
}

bool dependencies_hold(const CompiledCode *code) {
    for (uint32_t i = 0; i < code->dependency_count; i++) {
        if (!fact_holds(code, &code->dependencies[i])) {
            return false;
        }
    }
    return !method_has_compile_flag(code->method, COMPILE_REPLACED) && !compile_policy_forbids_code(code->method);
}

typedef VECTOR(CompiledCode *) CodeList;

static void collect_if_unheld(CompiledCode *code, void *list) {
    if (atomic_load(&code->status) <= CODE_RETIRED && !dependencies_hold(code)) {
        VECTOR_PUSH(NULL, (CodeList *)list, code);
    }
}

void dependencies_mark_unheld(void) {
    CodeList unheld = {0};
    mutex_lock(&classes_lock);
    compiled_code_visit_all(collect_if_unheld, &unheld);
    for (uint32_t i = 0; i < unheld.count; i++) {
        compiled_code_mark_broken(unheld.items[i]);
    }
    mutex_unlock(&classes_lock);
    free((void *)unheld.items);
}

// The list that events which could break the fact go through, or null if there are none.
static DependentCode *dependents_of(const Dependency *fact) {
    if (fact->kind == DEPENDS_ON_CALL_SITE_TARGET) {
        return &call_site_dependents;
    }
    if (fact->kind == DEPENDS_ON_INITIALIZED || fact->kind == DEPENDS_ON_BYTECODE) {
        return NULL;
    }
    ClassState *state = class_state(class_at(fact->context));
    if (state->dependents == NULL) {
        state->dependents = allocate_zeroed(sizeof(DependentCode));
    }
    return state->dependents;
}

static void watch_call_site(Dependent row) {
    hash_map_put(&watched_call_sites, row.code->objects[row.fact->context], row.code);
}

void dependencies_register(CompiledCode *code) {
    for (uint32_t i = 0; i < code->dependency_count; i++) {
        Dependent row = {code, &code->dependencies[i]};
        DependentCode *dependents = dependents_of(row.fact);
        if (dependents != NULL) {
            VECTOR_PUSH(NULL, &dependents->rows, row);
        }
        if (dependents == &call_site_dependents) {
            watch_call_site(row);
        }
    }
}

static void remove_row(DependentCode *dependents, const Dependency *fact) {
    uint32_t index = dependents->rows.count - 1;
    while (dependents->rows.items[index].fact != fact) {
        index--;
    }
    Dependent last = VECTOR_POP(&dependents->rows);
    dependents->rows.items[index] = last;
}

void dependencies_unregister(CompiledCode *code) {
    for (uint32_t i = 0; i < code->dependency_count; i++) {
        DependentCode *dependents = dependents_of(&code->dependencies[i]);
        if (dependents != NULL) {
            remove_row(dependents, &code->dependencies[i]);
        }
    }
}

void dependencies_release(Class *class) {
    DependentCode *dependents = class_state(class)->dependents;
    if (dependents != NULL) {
        free(dependents->rows.items);
        free(dependents);
    }
}

void dependencies_note_moved_objects(void) {
    are_watched_call_sites_stale = true;
}

static bool is_broken_by(Dependent row, const Class *new_class) {
    if (row.fact->kind == DEPENDS_ON_ONLY_METHOD) {
        const Method *target = method_at(row.fact->subject);
        return is_concrete(new_class) && nearest_namesake(new_class, target) != target;
    }
    return !fact_holds(row.code, row.fact);
}

// Code that another thread has marked stays listed until it is overwritten, so this thread waits too (D2).
static bool mark_broken_by(const Class *supertype, const Class *new_class) {
    const DependentCode *dependents = class_state(supertype)->dependents;
    bool has_marked = false;
    for (uint32_t i = 0; dependents != NULL && i < dependents->rows.count; i++) {
        if (is_broken_by(dependents->rows.items[i], new_class)) {
            compiled_code_mark_broken(dependents->rows.items[i].code);
            has_marked = true;
        }
    }
    return has_marked;
}

bool dependencies_check_new_class(const Class *class) {
    bool has_marked = false;
    for (const Class *super = class_super(class); super != NULL; super = class_super(super)) {
        has_marked |= mark_broken_by(super, class);
    }
    return has_marked;
}

void dependencies_deoptimize_marked(Thread *self) {
    compiled_code_overwrite_broken(self);
}

static bool may_be_watched(Ref call_site) {
    if (are_watched_call_sites_stale) {
        are_watched_call_sites_stale = false;
        hash_map_release(&watched_call_sites);
        watched_call_sites = (HashMap){0};
        for (uint32_t i = 0; i < call_site_dependents.rows.count; i++) {
            watch_call_site(call_site_dependents.rows.items[i]);
        }
    }
    return hash_map_get(&watched_call_sites, call_site) != NULL;
}

static bool mark_broken_by_new_target(Ref call_site) {
    bool has_marked = false;
    for (uint32_t i = 0; i < call_site_dependents.rows.count; i++) {
        Dependent row = call_site_dependents.rows.items[i];
        if (row.code->objects[row.fact->context] == call_site && !fact_holds(row.code, row.fact)) {
            compiled_code_mark_broken(row.code);
            has_marked = true;
        }
    }
    return has_marked;
}

void dependencies_set_call_site_target(Thread *self, Ref call_site, Ref target) {
    mutex_lock(&classes_lock);
    object_store_ref(self, call_site, well_known_offsets.call_site_target, target);
    bool has_marked = may_be_watched(call_site) && mark_broken_by_new_target(call_site);
    mutex_unlock(&classes_lock);
    if (has_marked) {
        compiled_code_overwrite_broken(self);
    }
}
