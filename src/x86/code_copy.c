#include "x86/code_copy.h"

#include "os/memory.h"

#include <string.h>

// The code follows the places. It has each address as a distance from code_copy_make.
struct CodeCopy {
    uint32_t size;
    uint32_t place_count;
    uint32_t places[]; // From the start of the code.
};

void address_places_add(AddressPlaces *places, const Assembler *a, const uint8_t *code) {
    for (uint32_t i = 0; i < a->relocation_count; i++) {
        if (a->relocations[i].kind == RELOCATION_FUNCTION) {
            VECTOR_PUSH(NULL, places, meta_offset(code + a->relocations[i].offset));
        }
    }
}

static void move_addresses(const CodeCopy *copy, uint8_t *code, uintptr_t distance) {
    for (uint32_t i = 0; i < copy->place_count; i++) {
        uintptr_t address = 0;
        memcpy(&address, code + copy->places[i], sizeof address);
        address += distance;
        memcpy(code + copy->places[i], &address, sizeof address);
    }
}

const CodeCopy *code_copy_make(MetaArena *arena, const uint8_t *code, size_t size, const AddressPlaces *places) {
    CodeCopy *copy = meta_allocate(arena, META_FIXED, sizeof(CodeCopy) + (places->count * sizeof(uint32_t)) + size);
    copy->size = (uint32_t)size;
    copy->place_count = places->count;
    for (uint32_t i = 0; i < places->count; i++) {
        copy->places[i] = places->items[i] - meta_offset(code);
    }
    move_addresses(copy, memcpy(&copy->places[copy->place_count], code, size), -(uintptr_t)code_copy_make);
    return copy;
}

void code_copy_restore(const CodeCopy *copy, uint8_t *code) {
    size_t into_page = (uintptr_t)code % OS_PAGE_SIZE;
    memory_populate(code - into_page, into_page + copy->size);
    move_addresses(copy, memcpy(code, &copy->places[copy->place_count], copy->size), (uintptr_t)code_copy_make);
}
