// The conversions that reflection applies to arguments and elements (JLS 5.3). False means that
// IllegalArgumentException is pending. Otherwise they reach no safepoint.
#ifndef CORTADO_JDK_REFLECTION_CONVERSION_H
#define CORTADO_JDK_REFLECTION_CONVERSION_H

#include "object/class.h"

// The identity or a widening primitive conversion.
MUST_CHECK bool convert_primitive(Thread *self, JavaType from, JavaType to, Value *value);
// Checks an object against a reference type, or unboxes and widens it for a primitive one.
MUST_CHECK bool convert_object(Thread *self, Ref object, const Class *type, Value *result);

#endif
