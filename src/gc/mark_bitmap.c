#include "gc/mark_bitmap.h"

#include "os/memory.h"

enum { BYTES_PER_REGION = REGION_WORDS / 8 };

uint64_t *mark_bitmap;

void mark_bitmap_initialize(void) {
    mark_bitmap = regions_new_table(BYTES_PER_REGION);
}

Ref mark_bitmap_next_clear(Ref from, Ref limit) {
    for (Ref bit = from; bit < limit; bit = (Ref)align_down(bit, MARK_WORD_BITS) + MARK_WORD_BITS) {
        uint64_t rest = ~mark_bitmap[bit / MARK_WORD_BITS] >> (bit % MARK_WORD_BITS);
        if (rest != 0) {
            return MIN(bit + (Ref)__builtin_ctzl(rest), limit);
        }
    }
    return limit;
}

void mark_bitmap_clear(void) {
    memory_discard(mark_bitmap, (size_t)region_limit * BYTES_PER_REGION);
}
