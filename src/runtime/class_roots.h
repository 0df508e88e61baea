// The references that class metadata holds: mirrors, resolved constants, appendices, loaders, modules.
#ifndef CORTADO_RUNTIME_CLASS_ROOTS_H
#define CORTADO_RUNTIME_CLASS_ROOTS_H

#include "runtime/loader.h"

// Call after storing a reference in the class's metadata, before any safepoint.
void class_root_added(Thread *self, Class *class, Ref object);

// The rest is for pauses.
void class_visit_roots(Class *class, RootVisitor *visitor);
// The loader's object and its modules', not its classes'.
void loader_visit_roots(Loader *loader, RootVisitor *visitor);
// Every root of every class and loader, and the runtime's own.
void class_roots_visit_all(RootVisitor *visitor);
// Those that may be young. Afterwards it forgets each class whose roots are no longer heap_is_young,
// so the visitor must have updated each slot when it returns.
void class_roots_visit_young(RootVisitor *visitor);
// Before dying classes are freed.
void class_roots_forget_dying(void);

// Makes a slot in static memory a root for good.
void global_root_add(Ref *slot);
void global_roots_visit(RootVisitor *visitor);

#endif
