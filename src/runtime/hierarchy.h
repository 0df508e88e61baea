// What the loaded classes say about one another's subtypes: the facts behind devirtualised calls.
#ifndef CORTADO_RUNTIME_HIERARCHY_H
#define CORTADO_RUNTIME_HIERARCHY_H

#include "object/class.h"

// With classes_lock held.
void hierarchy_add(Class *class);
// Likewise, for each class that survives an unloading.
void hierarchy_forget_dying(Class *class);
// Without the lock. Returns once no thread runs code that the classes added so far have made wrong, so it
// comes before a class, or an array of it, can have an instance. May collect.
void hierarchy_settle(Thread *self);

#endif
