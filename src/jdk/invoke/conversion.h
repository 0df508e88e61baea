// The conversions that LambdaMetafactory's specification allows between an interface's method and its
// implementation.
#ifndef CORTADO_JDK_INVOKE_CONVERSION_H
#define CORTADO_JDK_INVOKE_CONVERSION_H

#include "classfile/writer.h"
#include "object/class.h"

// Whether a value of `from` may be passed as `to`. Unless `is_strict`, that may take a cast.
bool type_is_adaptable(const Class *from, const Class *to, bool is_strict);
// Converts the value on the stack, which is declared as `from` and must be a `checked`, to an adaptable `to`.
void write_conversion(ClassWriter *writer, const Class *from, const Class *checked, const Class *to);
void write_boxing(ClassWriter *writer, JavaType type);

static inline JavaType class_java_type(const Class *class) {
    return class_is_primitive(class) ? class->element_type : TYPE_REFERENCE;
}

#endif
