// What compiled code has assumed, and the events that break it.
#ifndef CORTADO_RUNTIME_DEPENDENCIES_H
#define CORTADO_RUNTIME_DEPENDENCIES_H

#include "object/method.h"

// Called with classes_lock held, once `class` is in the hierarchy (its supertypes' first_subclass,
// only_concrete_subtype and is_overridden are up to date) and before it can have instances.
// Marks the code that it makes wrong, and returns whether there is any.
bool dependencies_check_new_class(const Class *class);
// Then, without the lock: returns once no thread will run marked code again. May collect.
void dependencies_deoptimize_marked(Thread *self);
// Stores a call site's target, and deoptimises the code that relied on the old one. May collect.
void dependencies_set_call_site_target(Thread *self, Ref call_site, Ref target);

#endif
