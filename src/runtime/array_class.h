// Array and primitive classes, which the VM makes itself. They need no linking or initialisation.
#ifndef CORTADO_RUNTIME_ARRAY_CLASS_H
#define CORTADO_RUNTIME_ARRAY_CLASS_H

#include "object/class.h"

// May collect. Null means an exception is pending. With a null thread, null if it does not exist yet.
Class *class_array_of(Thread *self, Class *component);
Class *class_create_primitive(Thread *self, JavaType type);

#endif
