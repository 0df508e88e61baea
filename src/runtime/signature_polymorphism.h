// The methods of MethodHandle and VarHandle that can be called with any descriptor (JVMS 2.9.3).
#ifndef CORTADO_RUNTIME_SIGNATURE_POLYMORPHISM_H
#define CORTADO_RUNTIME_SIGNATURE_POLYMORPHISM_H

#include "object/method.h"

bool class_has_polymorphic_methods(const Class *class);
// Whether this is the declaration of one.
bool method_is_polymorphic(const Method *method);
// Null if the class has none of that name. For invokeBasic and linkTo*, their method for that descriptor; for the
// others, their declaration. Reaches no safepoint.
Method *class_lookup_polymorphic(const Class *class, const Symbol *name, const Symbol *descriptor);

#endif
