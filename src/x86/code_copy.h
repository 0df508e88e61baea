// A copy of generated code for the boot image. Another run can put it back in the same place of its code cache,
// provided that the stubs which it names are where they were: only its addresses in this library are filled in again.
#ifndef CORTADO_X86_CODE_COPY_H
#define CORTADO_X86_CODE_COPY_H

#include "base/vector.h"
#include "object/metaspace.h"
#include "x86/assembler.h"

typedef struct CodeCopy CodeCopy;
// Where some code has addresses in this library.
typedef VECTOR(MetaOffset) AddressPlaces;

// For code that is being installed at `code`.
void address_places_add(AddressPlaces *places, const Assembler *a, const uint8_t *code);
const CodeCopy *code_copy_make(MetaArena *arena, const uint8_t *code, size_t size, const AddressPlaces *places);
void code_copy_restore(const CodeCopy *copy, uint8_t *code);

#endif
