#include "object/member_index.h"

enum { FEW_MEMBERS = 8 };

MetaOffset member_index_create(MetaArena *arena, const MetaOffset *names, size_t stride, uint32_t count) {
    if (count <= FEW_MEMBERS) {
        return 0;
    }
    uint32_t mask = member_index_mask(count);
    uint16_t *rows = meta_allocate(arena, META_FIXED, ((size_t)mask + 1) * sizeof(uint16_t));
    for (uint32_t index = 0; index < count; index++) {
        const MetaOffset *member = (const MetaOffset *)((const char *)names + index * stride);
        uint32_t position = member_hash(symbol_at(member[0]), symbol_at(member[1]));
        while (rows[position & mask] != 0) {
            position++;
        }
        rows[position & mask] = (uint16_t)(index + 1);
    }
    return meta_offset(rows);
}
