// Saves a graph of the boot loader's objects, and builds a copy of it in another run.
//
// Every initialiser runs again in that run, so an object that a static field holds needs care: a copy
// would not be the same as the one that the initialiser makes. The policy says what to do about each such
// field, and a graph that reaches one that it does not know is not saved.
#ifndef CORTADO_CACHE_SAVED_OBJECTS_H
#define CORTADO_CACHE_SAVED_OBJECTS_H

#include "cache/saved_words.h"
#include "object/field.h"
#include "object/handle.h"

typedef enum StaticRole {
    STATIC_UNKNOWN,
    STATIC_CONSTANT, // The copy refers to whatever the field holds in its own run.
    STATIC_RESTORED, // The library takes the field's value from the copy, or does without it.
} StaticRole;

typedef struct SavingPolicy {
    StaticRole (*static_role)(const Field *field);
    // Whether an instance field belongs to this run alone, and is zero in the copy.
    bool (*is_transient)(const Field *field);
} SavingPolicy;

// Reaches no safepoint. Returns null, or why the graph cannot be saved.
const char *objects_save(Arena *arena, const SavingPolicy *policy, const Ref *roots, uint32_t root_count, Text *stream);

typedef struct RestoredObjects {
    Handle table; // Supplied by the caller. An Object[] with the roots from index 1 on.
    Class **classes;
    uint32_t class_count;
} RestoredObjects;

// Links the objects' classes, and leaves it to the caller to initialise them once the library can find the
// roots. False if this run does not fit the graph, or with an exception pending.
MUST_CHECK bool objects_restore(Thread *self, Arena *arena, WordReader *reader, RestoredObjects *restored);

// The stream has the classes' names, then a row for each object, then the contents of each SAVED_COPY.
// An object's number is its row's, counting from 1. A row is a word with the kind, and above it the number
// of a class, followed by the words listed here.
typedef enum SavedKind {
    SAVED_COPY,     // Its lock word and, for an array, its length.
    SAVED_INTERNED, // Its text.
    SAVED_MIRROR,
    SAVED_CONSTANT, // Its lock word and the offset of the static field.
    SAVED_KIND_BITS = 2,
} SavedKind;

#endif
