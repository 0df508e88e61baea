// Which nest a class belongs to (JVMS 5.4.4).
#ifndef CORTADO_RUNTIME_NESTS_H
#define CORTADO_RUNTIME_NESTS_H

#include "base/arena.h"
#include "object/class.h"

// The class itself if it has no valid host. Null only with a VirtualMachineError pending or, for a null
// thread, if the host is not loaded yet.
Class *class_nest_host(Thread *self, Class *class);
// Appends to a message, after ", ", why the class is not in the nest that it names. Otherwise empty.
const char *nest_host_complaint(Arena *arena, Class *class);

#endif
