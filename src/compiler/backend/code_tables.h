// Writes what runtime/code_records.h describes, and puts a CompiledCode together.
#ifndef CORTADO_COMPILER_BACKEND_CODE_TABLES_H
#define CORTADO_COMPILER_BACKEND_CODE_TABLES_H

#include "compiler/backend/lir.h"

// The description of a STATE and its callers, made on first use. Node.mark remembers it.
LirState *code_tables_describe_state(Lir *lir, const Node *state);
// The index of a CONSTANT_OBJECT among the code's objects.
uint32_t code_tables_object_index(Lir *lir, const Node *constant);

// Sites and faults are added in the order of their offsets, once registers and slots are assigned.
void code_tables_add_site(Lir *lir, const Site *site, uint32_t offset, uint32_t handler_offset);
void code_tables_add_fault(Lir *lir, uint32_t offset, uint32_t continuation);

// The instructions from `start` to the next stretch come from one bytecode.
typedef struct Stretch {
    uint32_t start;
    Origin origin;
} Stretch;

// Comes last, even if there are none.
void code_tables_add_stretches(Lir *lir, const Stretch *stretches, uint32_t count);

// The result has room for `size` bytes of instructions, which the caller copies there.
MUST_CHECK BackendResult code_tables_finish(Lir *lir, uint32_t size, const Relocation *relocations,
                                            uint32_t relocation_count, PendingCode *result);

#endif
