// Builds the arrays and objects that natives return. Each may collect, and null means an exception is pending.
#ifndef CORTADO_JDK_VALUES_H
#define CORTADO_JDK_VALUES_H

#include "jdk/lookup.h"

// A null text gives a null element.
Ref string_array_from(Thread *self, const char *const *texts, size_t count);
// Something else must keep the classes alive meanwhile.
Ref class_array_from(Thread *self, Class *const *classes, size_t count);
// Null, with nothing pending, for an absent attribute.
Ref byte_array_from_attribute(Thread *self, Attribute attribute);
// The interned string of a UTF8 entry.
Ref string_from_constant(Thread *self, const Class *class, uint32_t index);
// The string that an attribute such as Signature names. Null, with nothing pending, if it is absent.
Ref string_from_attribute(Thread *self, const Class *class, Attribute attribute);
// Class.getName, which is interned and kept in the mirror.
Ref class_name_string(Thread *self, const Class *class);

// A module of the JDK, which is added if the boot layer lacks it.
Ref system_module_named(Thread *self, const char *name);

// Both store a value that the argument list has just made, unless making it failed.
MUST_CHECK bool fill_field(Thread *self, Handle object, JdkField *field, Ref value);
MUST_CHECK bool fill_element(Thread *self, Handle array, size_t index, Ref value);

static inline Ref mirror_or_null(const Class *class) {
    return class == NULL ? REF_NULL : class_mirror(class);
}

#endif
