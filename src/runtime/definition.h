// Turns a class file into a class (JVMS 5.3.5).
#ifndef CORTADO_RUNTIME_DEFINITION_H
#define CORTADO_RUNTIME_DEFINITION_H

#include "runtime/jdk_hooks.h"
#include "runtime/loader.h"

// The longest chain of supertypes above a class.
enum { CLASS_MAX_DEPTH = 2000 };

typedef struct Definition {
    Loader *loader;
    const Symbol *name;       // What it must be called; null accepts any. A hidden class takes it as its stem.
    ClassBytes bytes;         // Copied; they must not move meanwhile.
    Handle protection_domain; // Its slot may be null, as may that of class_data.
    Handle class_data;
    bool is_hidden;
    bool is_strong;        // Hidden, but lives as long as its loader.
    bool is_privileged;    // Honour the VM's annotations whatever the loader.
    bool is_generated;     // By the VM itself: neither checked nor verified.
    bool accepts_existing; // Threads may race to define it: the losers get the winner's class.
    uint64_t key;          // Stands for bytes that differ between runs only in a name. Usually 0.
    Class *nest_host;      // The nest that a hidden class joins, or null.
} Definition;

// Loads its supertypes, so it may run Java code. Null means an exception is pending.
Class *class_define(Thread *self, const Definition *definition);
// Loads a class of the boot image, unless that has been done. With a null thread, null if it has not.
Class *class_revive(Thread *self, Class *class);
// Whether one of the JDK's loaders read it from the JDK's image, as a source that starts with "jrt:/" says.
bool definition_is_from_image(const Definition *definition);

#endif
