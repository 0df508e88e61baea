// Makes objects. Each may collect, and null means an exception is pending.
#ifndef CORTADO_RUNTIME_ALLOCATION_H
#define CORTADO_RUNTIME_ALLOCATION_H

#include "object/class.h"
#include "object/handle.h"

// Zeroed, for a class that is initialised and not abstract.
Ref object_new(Thread *self, const Class *class);
// The `new` instruction: refuses an abstract class and initialises the class first.
Ref object_instantiate(Thread *self, Class *class);
// `class` is the array's. Raises NegativeArraySizeException too.
Ref array_new(Thread *self, const Class *class, int32_t length);
Ref array_new_primitive(Thread *self, JavaType element_type, int32_t length);
Ref array_new_of(Thread *self, Class *component, int32_t length);
// The multianewarray instruction. `lengths` start with the outermost.
Ref array_new_multiple(Thread *self, const Class *class, const int32_t *lengths, uint32_t count);
// For Object.<init> and clone, on an object whose class has CLASS_HAS_FINALIZER. Runs Java code.
void object_register_finalizer(Thread *self, Ref object);

#endif
