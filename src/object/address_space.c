#include "object/address_space.h"

#include "os/memory.h"

char *heap_base;

bool address_space_reserve(size_t heap_size) {
    char *start = memory_reserve(HEAP_ZONE_START + heap_size, HEAP_BASE_ALIGNMENT);
    if (start == NULL) {
        return false;
    }
    heap_base = start + HEAP_ZONE_START;
    return true;
}
