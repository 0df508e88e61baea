// Finds the fields or methods of one class that may have a name and a descriptor: by a hash table if they are
// many, and by trying each if they are few.
#ifndef CORTADO_OBJECT_MEMBER_INDEX_H
#define CORTADO_OBJECT_MEMBER_INDEX_H

#include "object/metaspace.h"
#include "object/symbol.h"

// `names` is the first member's name, which its descriptor follows, and the next is `stride` bytes on. Returns 0 if no
// table is needed.
MetaOffset member_index_create(MetaArena *arena, const MetaOffset *names, size_t stride, uint32_t count);

typedef struct MemberSearch {
    const uint16_t *rows; // A member's index plus 1, or 0. Null if there is no table.
    uint32_t limit;       // The table's mask, or else the number of members.
    uint32_t position;
} MemberSearch;

static inline uint32_t member_index_mask(uint32_t count) {
    return (uint32_t)round_up_to_power_of_two((size_t)count * 2) - 1;
}

static inline uint32_t member_hash(const Symbol *name, const Symbol *descriptor) {
    return name->hash + (31 * descriptor->hash);
}

static inline MemberSearch member_search(MetaOffset table, uint32_t count, const Symbol *name,
                                         const Symbol *descriptor) {
    if (table == 0) {
        return (MemberSearch){.limit = count};
    }
    return (MemberSearch){meta_address(table), member_index_mask(count), member_hash(name, descriptor)};
}

static inline bool member_search_next(MemberSearch *search, uint32_t *index) {
    if (search->rows == NULL) {
        *index = search->position++;
        return *index < search->limit;
    }
    uint32_t row = search->rows[search->position++ & search->limit];
    *index = row - 1;
    return row != 0;
}

#endif
