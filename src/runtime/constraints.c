// The loaders that must agree on a name form a set, kept as a union-find forest under classes_lock.
#include "runtime/constraints.h"

#include <stdlib.h>
#include <string.h>

typedef struct Constraint Constraint;
struct Constraint {
    Constraint *parent; // Null in the root, which speaks for the set.
    Class *class;       // Null until one of the loaders has it.
    const Symbol *name; // Held, since the loaders' maps have it as their key.
    uint32_t size;
    uint32_t loader_count; // Scratch of constraints_forget_dying.
    Constraint *next;      // In the list of all.
};

static Constraint *all_constraints;

static Constraint *new_constraint(const Symbol *name) {
    Constraint *constraint = allocate_zeroed(sizeof(Constraint));
    constraint->name = symbol_retain(name);
    constraint->next = all_constraints;
    all_constraints = constraint;
    return constraint;
}

static Constraint *root_of(Constraint *constraint) {
    while (constraint != NULL && constraint->parent != NULL) {
        constraint = constraint->parent;
    }
    return constraint;
}

static Constraint *find_constraint(Loader *loader, MetaOffset name) {
    return root_of(hash_map_get(&loader->constraints, name));
}

static Class *meaning_of(Loader *loader, const Symbol *name, const Constraint *constraint) {
    return constraint != NULL && constraint->class != NULL ? constraint->class : loader_find_class(loader, name);
}

static Constraint *merge(Constraint *first, Constraint *second, const Symbol *name) {
    if (first == NULL && second == NULL) {
        return new_constraint(name);
    }
    if (first == NULL || second == NULL || first == second) {
        return first == NULL ? second : first;
    }
    Constraint *larger = first->size >= second->size ? first : second;
    Constraint *smaller = larger == first ? second : first;
    smaller->parent = larger;
    larger->size += smaller->size + 1;
    return larger;
}

static bool bind(Loader *first, Loader *second, const Symbol *name) {
    Constraint *first_set = find_constraint(first, meta_offset(name));
    Constraint *second_set = find_constraint(second, meta_offset(name));
    Class *first_class = meaning_of(first, name, first_set);
    Class *second_class = meaning_of(second, name, second_set);
    // A set forgets a class that is unloaded, so only loaders that have the class themselves need no binding.
    if (first_class != NULL && second_class != NULL &&
        (first_class != second_class || (first_set == NULL && second_set == NULL))) {
        return first_class == second_class;
    }
    Constraint *set = merge(first_set, second_set, name);
    set->class = first_class != NULL ? first_class : second_class;
    hash_map_put(&first->constraints, meta_offset(name), set);
    hash_map_put(&second->constraints, meta_offset(name), set);
    return true;
}

const Symbol *constraints_add(Loader *first, Loader *second, const Symbol *descriptor) {
    if (first == second) {
        return NULL;
    }
    for (const char *start = strchr(descriptor->text, 'L'); start != NULL; start = strchr(start, 'L')) {
        const char *name = start + 1;
        start = strchr(name, ';');
        if (is_reserved_class_name(name)) {
            continue;
        }
        SCOPED_SYMBOL(symbol, symbol_intern(name, (size_t)(start - name)));
        mutex_lock(&classes_lock);
        bool agree = bind(first, second, symbol);
        mutex_unlock(&classes_lock);
        if (!agree) {
            return symbol; // The two classes hold it.
        }
    }
    return NULL;
}

Class *constraints_meaning(Loader *loader, const Symbol *name) {
    mutex_lock(&classes_lock);
    Class *class = meaning_of(loader, name, find_constraint(loader, meta_offset(name)));
    mutex_unlock(&classes_lock);
    return class;
}

Class *constraints_admit(Loader *loader, Class *class) {
    Constraint *set = find_constraint(loader, class->name);
    if (set == NULL) {
        return NULL;
    }
    if (set->class == NULL) {
        set->class = class;
    }
    return set->class == class ? NULL : set->class;
}

// Afterwards the loader refers to roots alone.
static void keep_sets_of(Loader *loader) {
    for (uint32_t i = 0; i < loader->constraints.capacity; i++) {
        HashMapEntry *entry = &loader->constraints.entries[i];
        if (entry->key != 0) {
            Constraint *set = root_of(entry->value);
            entry->value = set;
            set->loader_count++;
            if (set->class != NULL && class_state(set->class)->is_dying) {
                set->class = NULL;
            }
        }
    }
}

// A loader cannot disagree with itself.
static bool is_needless(uint64_t name UNUSED, void *set) {
    return ((const Constraint *)set)->loader_count < 2;
}

void constraints_forget_dying(void) {
    for (Loader *loader = &boot_loader; loader != NULL; loader = loader->next) {
        keep_sets_of(loader);
    }
    for (Loader *loader = &boot_loader; loader != NULL; loader = loader->next) {
        hash_map_remove_if(&loader->constraints, is_needless);
    }
    for (Constraint **link = &all_constraints; *link != NULL;) {
        Constraint *constraint = *link;
        if (is_needless(0, constraint)) {
            *link = constraint->next;
            symbol_release(constraint->name);
            free(constraint);
        } else {
            constraint->loader_count = 0;
            link = &constraint->next;
        }
    }
}
