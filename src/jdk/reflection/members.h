// The Method, Constructor and Field objects of java.lang.reflect. Their `slot` is the member's index in its class.
#ifndef CORTADO_JDK_REFLECTION_MEMBERS_H
#define CORTADO_JDK_REFLECTION_MEMBERS_H

#include "object/field.h"
#include "object/handle.h"
#include "object/method.h"

// A new Method or Constructor, and a new Field. They load the types named. Null means an exception is pending.
Ref reflect_method(Thread *self, const Method *method);
Ref reflect_field(Thread *self, const Field *field);

// The way back. These reach no safepoint.
Method *reflected_method(Ref method_or_constructor);
Field *reflected_field(Ref field);
// The Class[] of a Method's or Constructor's parameters.
Ref reflected_parameter_types(Ref method_or_constructor);

#endif
