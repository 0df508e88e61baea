// The loaders that must agree on a name form a set, kept as a union-find forest under classes_lock.
#include "runtime/constraints.h"

#include <stdlib.h>
#include <string.h>

typedef struct Constraint Constraint;
struct Constraint {
    Constraint *parent; // Null in the root, which speaks for the set.
    Class *class;       // Null until one of the loaders has it.
    uint32_t size;
    bool is_needed;   // Scratch of constraints_forget_dying.
    Constraint *next; // In the list of all.
};

static Constraint *all_constraints;

static Constraint *new_constraint(void) {
    Constraint *constraint = allocate_zeroed(sizeof(Constraint));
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

static Constraint *merge(Constraint *first, Constraint *second) {
    if (first == NULL && second == NULL) {
        return new_constraint();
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
    if (first_class != NULL && second_class != NULL) {
        return first_class == second_class;
    }
    Constraint *set = merge(first_set, second_set);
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
        const Symbol *symbol = symbol_intern(name, (size_t)(start - name));
        mutex_lock(&classes_lock);
        bool agree = bind(first, second, symbol);
        mutex_unlock(&classes_lock);
        if (!agree) {
            return symbol;
        }
    }
    return NULL;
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
            set->is_needed = true;
            if (set->class != NULL && class_state(set->class)->is_dying) {
                set->class = NULL;
            }
        }
    }
}

void constraints_forget_dying(void) {
    for (Loader *loader = &boot_loader; loader != NULL; loader = loader->next) {
        keep_sets_of(loader);
    }
    for (Constraint **link = &all_constraints; *link != NULL;) {
        Constraint *constraint = *link;
        if (constraint->is_needed) {
            constraint->is_needed = false;
            link = &constraint->next;
        } else {
            *link = constraint->next;
            free(constraint);
        }
    }
}
