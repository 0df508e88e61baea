// How classes stand to each other in the source: inner and outer, nestmates, and permitted subclasses.
#ifndef CORTADO_JDK_REFLECTION_NESTED_CLASSES_H
#define CORTADO_JDK_REFLECTION_NESTED_CLASSES_H

#include "object/class.h"

// The access flags that a nested class has in its InnerClasses attribute; for any other, its own.
uint16_t class_source_access(const Class *class);

#endif
