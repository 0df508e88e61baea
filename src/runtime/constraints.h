// Loader constraints (JVMS 5.3.4): loaders that exchange values of a type must mean one class by its name.
#ifndef CORTADO_RUNTIME_CONSTRAINTS_H
#define CORTADO_RUNTIME_CONSTRAINTS_H

#include "runtime/loader.h"

// Binds the two loaders for each class that the field or method descriptor names. Returns null, or the
// first name for which they disagree already. Reaches no safepoint.
const Symbol *constraints_add(Loader *first, Loader *second, const Symbol *descriptor);
// The class that the loader has under that name or is bound to mean by it, or null. Reaches no safepoint.
Class *constraints_meaning(Loader *loader, const Symbol *name);
// For a class about to enter the loader's namespace, with classes_lock held. Returns null, or the other
// class that the loader is bound to mean by that name.
Class *constraints_admit(Loader *loader, Class *class);
// With classes_lock held, once the dying loaders are off the list.
void constraints_forget_dying(void);

#endif
