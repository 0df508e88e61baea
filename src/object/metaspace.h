// Allocates class metadata. Each loader, and each hidden class that can be unloaded alone, has a
// MetaArena. Memory comes zeroed and aligned to 8 bytes. These functions take only a leaf lock and
// reach no safepoint, so any thread may call them in any state.
#ifndef CORTADO_OBJECT_METASPACE_H
#define CORTADO_OBJECT_METASPACE_H

#include "base/vector.h"
#include "object/address_space.h"

#include <sys/uio.h>

typedef enum MetaKind {
    META_RECORD, // Classes and methods: the same room STATE_DISTANCE higher comes with it.
    META_FIXED,  // Whatever else follows from class files alone.
    META_RUN,    // What a run changes: resolved constants, profiles, rewritten bytecode.
    META_KIND_COUNT,
} MetaKind;

typedef struct MetaArena {
    struct {
        MetaOffset next;
        MetaOffset end;
        uint32_t reserved_bytes;
    } streams[META_KIND_COUNT];
    struct MetaChunk *chunks;
    struct MetaCleanup *cleanups;
    VECTOR(MetaOffset) symbols; // Those that it holds: see object/symbol.h.
    bool is_lasting;            // It will never be released, so it need not remember what it holds.
} MetaArena;

// Ends the process if the space is exhausted. Defining and linking ask metaspace_has_room first, which
// keeps enough back for what loaded classes still need.
void *meta_allocate(MetaArena *arena, MetaKind kind, size_t size) __attribute__((returns_nonnull));
bool metaspace_has_room(size_t size);
// Lets a table elsewhere drop what it has for the arena's classes. `clean_up` may run in a pause, while the arena's
// memory can still be read, and must take no lock that a stopped thread may hold.
void meta_arena_on_release(MetaArena *arena, void (*clean_up)(void *context), void *context);
void meta_arena_release(MetaArena *arena);
size_t metaspace_used_bytes(void);
// Counts memory that lies elsewhere but goes only when classes are unloaded, so that its growth brings that about.
void metaspace_count_outside(ptrdiff_t change);

// For the boot image. The used part of a zone, in whole multiples of 64 KiB.
struct iovec metaspace_used_part(MetaKind kind);
// Puts such a part back, read-only, in a zone that has not been used yet.
MUST_CHECK bool metaspace_map(MetaKind kind, int descriptor, size_t position, size_t size);
bool meta_is_mapped(const void *address);
// Takes the page faults of the next few allocations in each zone.
void metaspace_populate_ahead(void);
// This much META_RUN memory lies just before the first states, in the same place in every run. Gives it to an arena
// that has none yet.
#define META_FIRST_RUN_SIZE (1280 * KIB)
MUST_CHECK bool metaspace_open_first_run(MetaArena *arena);

#endif
