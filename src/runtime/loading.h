// Finds classes by name (JVMS 5.3). Names are in internal form: "java/lang/String", "[I".
#ifndef CORTADO_RUNTIME_LOADING_H
#define CORTADO_RUNTIME_LOADING_H

#include "runtime/loader.h"

// May run Java code. Null means NoClassDefFoundError or another error is pending.
// With a null thread, it only looks among loaded classes and raises nothing.
Class *class_load(Thread *self, Loader *loader, const Symbol *name);
// For Class.forName: a loader's ClassNotFoundException is left as it is, and if the boot loader has no
// such class, the result is null with nothing pending.
Class *class_load_or_null(Thread *self, Loader *loader, const Symbol *name);
Class *class_load_boot(Thread *self, const char *name);
// The type whose field descriptor, or V, starts at `descriptor`.
Class *class_load_descriptor(Thread *self, Loader *loader, const char *descriptor);
// Loads nothing: a class that `loader` has initiated, or an existing array of one.
Class *class_find_loaded(Loader *loader, const Symbol *name);

#endif
