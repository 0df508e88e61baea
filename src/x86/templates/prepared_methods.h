// The methods that every start runs, made ready for the interpreter ahead of time: copied, rewritten, and with the
// sites filled that name only classes which every start loads. A start maps them all in one piece.
//
// Nothing in them comes from running Java code. An instruction that needs its class initialised keeps its slow path
// until that has happened in this run.
#ifndef CORTADO_X86_TEMPLATES_PREPARED_METHODS_H
#define CORTADO_X86_TEMPLATES_PREPARED_METHODS_H

#include "base/hash_map.h"
#include "x86/signature.h"

typedef struct BootMethod {
    Method *method;
    uint32_t calls; // In a start that does nothing else.
    uint32_t loops;
} BootMethod;

typedef struct PreparedMethods {
    uint64_t key;      // Of the interpreter that they were made for.
    uint32_t run_size; // Of their copies, which start the memory of metaspace_open_first_run.
    uint32_t count;
    MetaOffset rows;
    SavedStubs stubs;
    SavedStubs stubs_and_wrappers; // Those of native methods depend on the collector and the fences too.
} PreparedMethods;

// For the interpreter's generator: keeps a place for the stubs.
void prepared_methods_reserve(void);
// For a process that writes the image, with the world stopped for good. `classes` is the set, by MetaOffset, of the
// prelinked classes that every start loads. Methods for which there is no room are left out.
PreparedMethods prepared_methods_make(const BootMethod *methods, uint32_t count, const HashMap *classes);
// Once those classes are linked and the copies mapped, before any Java code runs. Does nothing if this run's
// interpreter is another. `has_same_settings` says that it also has all the flags and the processor of the one that
// made them.
void prepared_methods_adopt(const PreparedMethods *prepared, bool has_same_settings);

#endif
