// Executable memory, in the code zone of object/address_space.h, so that any two pieces of generated
// code reach each other with a 32-bit displacement. Stubs that live for ever have a part of their own, which
// compiled methods cannot exhaust. These functions take only a leaf lock and reach no safepoint.
#ifndef CORTADO_RUNTIME_CODE_CACHE_H
#define CORTADO_RUNTIME_CODE_CACHE_H

#include "object/address_space.h"

typedef struct CompiledCode CompiledCode;

#define CODE_STUB_AREA_SIZE (16 * MIB)
#define CODE_METHOD_MAX_SIZE (2 * MIB)
enum { CODE_ALIGNMENT = 64 };

// Aligned to CODE_ALIGNMENT, writable and executable. `name` is kept, for profilers and crash reports.
uint8_t *code_cache_allocate_stub(const char *name, size_t size) __attribute__((returns_nonnull));
// Null unless `pc` is in a stub. Safe in a signal handler.
const char *code_cache_stub_name(const void *pc);
void code_cache_visit_stubs(void (*visit)(void *context, const char *name, const uint8_t *start, size_t size),
                            void *context);

// Room for a compiled method's instructions or, with no owner, for a stub that can be freed. Null if the cache is full.
uint8_t *code_cache_allocate(CompiledCode *owner, size_t size);
// No thread may be running in the block or return to it.
void code_cache_free(uint8_t *start);
// The owner of the block that holds `pc`, or null. Safe in a signal handler.
CompiledCode *code_cache_find(const void *pc);
size_t code_cache_used_bytes(void);
size_t code_cache_capacity(void);

// Whether `pc` is in any generated code.
static inline bool code_cache_contains(const void *pc) {
    return (uintptr_t)pc - (uintptr_t)meta_address(CODE_ZONE_START) < CODE_ZONE_SIZE;
}

#endif
