// Enters classes in a loader's namespace, where a name means one class for good.
#ifndef CORTADO_RUNTIME_NAMESPACE_H
#define CORTADO_RUNTIME_NAMESPACE_H

#include "runtime/loader.h"

// With classes_lock held. Returns null, or the class that stands in the way.
Class *namespace_reserve(Loader *loader, Class *class);
// The same, and if nothing does, the class can be found by name.
Class *namespace_enter(Loader *loader, Class *class);
// Without the lock: raises the LinkageError for that outcome.
void namespace_raise_conflict(Thread *self, Loader *loader, const Class *class, const Class *existing);

#endif
