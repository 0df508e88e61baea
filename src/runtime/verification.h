// Connects the verifiers to loaded classes.
#ifndef CORTADO_RUNTIME_VERIFICATION_H
#define CORTADO_RUNTIME_VERIFICATION_H

#include "object/class.h"

// For a class without CLASS_TRUSTED whose supertypes are linked. May load classes, and may run on two
// threads at once. False means an exception is pending.
MUST_CHECK bool verification_check(Thread *self, Class *class);
// For the verifiers: loads a class that the one being verified names. Null means an exception is pending.
Class *verification_load(Thread *self, Class *class, const Symbol *name);

// What earlier runs have checked, which a higher room remembers. Callers are active.
typedef struct CheckedClasses {
    bool (*was_well_formed)(uint64_t file_hash);
    void (*note_well_formed)(uint64_t file_hash);
    // Loads what the verifier did, so it may leave an exception pending.
    bool (*was_verified)(Thread *self, Class *class);
    void (*note_verified)(const Class *class, Class *const *loaded, uint32_t count);
} CheckedClasses;

// Null if nothing is remembered.
extern const CheckedClasses *checked_classes;

#endif
