// Primitives and their wrapper objects.
#ifndef CORTADO_JDK_BOXING_H
#define CORTADO_JDK_BOXING_H

#include "object/class.h"

const char *wrapper_class_name(JavaType type);
// TYPE_REFERENCE unless the class is a wrapper.
JavaType wrapped_type(const Class *class);

// A fresh wrapper; a reference is returned as it is, and void gives null. May collect: on failure the
// result is null and an exception is pending.
Ref box_value(Thread *self, JavaType type, Value value);
// The type of primitive that the object wraps, with its value; TYPE_REFERENCE, with the object, if it is no wrapper or
// null.
JavaType unbox_value(Ref object, Value *value);

#endif
