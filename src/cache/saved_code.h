// One compiled method in a form that names nothing by its place in this run.
//
// Classes and methods are "things", found by their keys. Objects are found by replaying the evidence of
// the compilation. Each must turn out to be the same one wherever it occurs, and to differ from the others.
#ifndef CORTADO_CACHE_SAVED_CODE_H
#define CORTADO_CACHE_SAVED_CODE_H

#include "base/text.h"
#include "runtime/compiled_code.h"
#include "runtime/evidence.h"

// Returns false if the code cannot be saved. It has not been installed yet. Reaches no safepoint.
MUST_CHECK bool code_save(Evidence *evidence, PendingCode pending, Text *saved);

typedef enum LoadOutcome {
    LOAD_INSTALLED,
    LOAD_TOO_EARLY, // Something that it needs may still come.
    LOAD_STALE,     // This run is not like the one that saved it.
} LoadOutcome;

// A class that was lacking, and how far it must have got. Until then, another attempt is pointless.
typedef struct AwaitedClass {
    uint64_t key;
    uint8_t status;
} AwaitedClass;

// Installs the code if all that it relies on holds. It loads and initialises nothing, but may collect.
LoadOutcome code_load(Thread *self, Method *method, const void *saved, AwaitedClass *awaited);
// With classes_lock held.
bool class_has_arrived(AwaitedClass awaited);

// What follows is the format.

enum { THING_IS_CLASS = -1, THING_HAS_NO_INDEX = -2 };

typedef struct SavedThing {
    uint64_t key;
    uint16_t holder; // Of a method.
    uint8_t status;  // Of a class: the least ClassStatus that will do.
    bool is_unique;  // Of a class: no other may have its key. Hidden classes often share one.
    int32_t index;   // Of a method in its holder, or one of the values above.
} SavedThing;

// In the order in which they follow the header. Each starts at a multiple of 8 bytes.
typedef enum SavedPart {
    PART_THINGS,         // SavedThing; the first two are the compiled method's class and the method.
    PART_OBJECT_CLASSES, // uint32_t: a thing for each object of the evidence.
    PART_OBSERVATIONS,   // With things in place of MetaOffsets, as in all that follows.
    PART_CODE_OBJECTS,   // uint32_t: the number in the evidence of each of the code's objects.
    PART_DEPENDENCIES,
    PART_RELOCATIONS,   // Relocation. A stub's target is its number.
    PART_RECORD_PLACES, // uint32_t: where the records name a thing.
    PART_SITES,
    PART_FAULTS,
    PART_RECORDS,
    PART_INSTRUCTIONS, // Each relocated number less its target.
    PART_COUNT,
} SavedPart;

typedef struct SavedHeader {
    uint32_t part_sizes[PART_COUNT];
    uint32_t frame_size;
    int32_t osr_bci;
    uint16_t level;
    uint16_t profiles;
} SavedHeader;

static inline bool observation_has_object_subject(ObservationKind kind) {
    return kind >= OBSERVED_REFERENCE;
}

static inline bool observation_has_metadata_result(ObservationKind kind) {
    return kind <= OBSERVED_CALL || kind == OBSERVED_NAME || kind == OBSERVED_TARGET;
}

// Adds to, or takes from, the number that a relocation describes what its target contributes to it.
// `instructions` is where the code runs; `copy` is where its bytes are.
void relocation_apply(const Relocation *relocation, const uint8_t *instructions, uint8_t *copy, int sign);

#endif
