#include "x86/select/emitter.h"

#include "base/flags.h"
#include "compiler/backend/code_tables.h"
#include "x86/cpu.h"

#include <string.h>

enum {
    LOOP_ALIGNMENT = 32,
    POOL_ALIGNMENT = 16,
    // The last site's return address, and the call that may be written there, lie within the code.
    END_PADDING = 5,
};

Label emitter_successor(const Emitter *emitter, const LirInstruction *instruction, uint32_t index) {
    const LirBlock *successor = lir_block(emitter->lir, instruction->block->source->successors[index]);
    return emitter->block_labels[successor->destination->source->index];
}

void emitter_emit_instruction(Emitter *emitter, const LirInstruction *instruction) {
    for (uint32_t i = 0; i < instruction->move_count; i++) {
        emit_move(emitter, &emitter->lir->moves.items[instruction->first_move + i]);
    }
    instruction->emit(emitter, instruction);
}

SlowPath emitter_slow_path(Emitter *emitter, const LirInstruction *instruction, SlowPathFunction emit) {
    SlowPath path = {emit, instruction, asm_new_label(emitter->a), asm_new_label(emitter->a), NO_LABEL, NULL};
    VECTOR_PUSH(emitter->lir->arena, &emitter->slow_paths, path);
    return path;
}

Label emitter_trap(Emitter *emitter, const Site *site) {
    enum { TRAPS_SEARCHED = 3 };
    uint32_t count = emitter->traps.count;
    for (uint32_t i = count; i-- > 0 && count - i <= TRAPS_SEARCHED;) {
        const Site *other = emitter->traps.items[i].site;
        if (other->state == site->state && other->reason == site->reason &&
            memcmp(other->registers, site->registers, site->state->value_count) == 0) {
            return emitter->traps.items[i].place;
        }
    }
    SiteLabels trap = {site, asm_new_label(emitter->a), NO_LABEL};
    VECTOR_PUSH(emitter->lir->arena, &emitter->traps, trap);
    return trap.place;
}

void emitter_add_site(Emitter *emitter, const LirInstruction *instruction) {
    SiteLabels site = {instruction->site, asm_here(emitter->a), NO_LABEL};
    if ((instruction->site->header & SITE_HAS_HANDLER) != 0) {
        site.handler = emitter_successor(emitter, instruction, 1);
    }
    VECTOR_PUSH(emitter->lir->arena, &emitter->sites, site);
}

void emitter_call_slow(Emitter *emitter, const LirInstruction *instruction, SlowFunction function) {
    asm_call_stub(emitter->a, compiled_stubs.slow[function + (emitter->has_wide_vectors ? SLOW_FUNCTION_COUNT : 0)]);
    if (instruction->site != NULL && (instruction->site->header & SITE_IS_TRAP) == 0) {
        emitter_add_site(emitter, instruction);
    }
}

void emitter_before_leaving(Emitter *emitter) {
    if (emitter->has_wide_vectors) {
        asm_op(emitter->a, X86_VZEROUPPER, BITS_128);
    }
}

void emitter_restore_stack_pointer(Emitter *emitter) {
    asm_rm(emitter->a, X86_LEA, BITS_64, RSP, memory_at(RBP, -(int32_t)emitter->lir->frame_size));
}

static void emit_prologue(Emitter *emitter) {
    const Lir *lir = emitter->lir;
    if (lir->graph->osr_bci != NOT_OSR) {
        emitter_restore_stack_pointer(emitter);
        return;
    }
    asm_push(emitter->a, RBP);
    asm_move(emitter->a, BITS_64, RBP, RSP);
    if (lir->frame_size > 0) {
        asm_ri(emitter->a, X86_SUB, BITS_64, RSP, (int32_t)lir->frame_size);
    }
}

static void note_origin(Emitter *emitter, const LirInstruction *instruction) {
    const Lir *lir = emitter->lir;
    if (!lir->graph->keeps_origins || instruction->node == NULL) {
        return;
    }
    Origin origin = *graph_origin(lir->graph, instruction->node);
    uint32_t count = emitter->stretches.count;
    if (origin.inlining != 0 &&
        (count == 0 || memcmp(&emitter->stretches.items[count - 1].origin, &origin, sizeof origin) != 0)) {
        VECTOR_PUSH(lir->arena, &emitter->stretches, (Stretch){asm_here(emitter->a), origin});
    }
}

static void emit_block(Emitter *emitter, const LirBlock *block) {
    const Lir *lir = emitter->lir;
    if (block->is_loop_top && !lir->graph->profiles) {
        asm_align_when_shrunk(emitter->a, LOOP_ALIGNMENT);
    }
    asm_bind(emitter->a, emitter->block_labels[block->source->index]);
    for (uint32_t position = block->first; position < block->end; position++) {
        const LirInstruction *instruction = lir->instructions.items[position];
        if ((instruction->flags & INSTRUCTION_IS_DEAD) == 0) {
            note_origin(emitter, instruction);
            emitter_emit_instruction(emitter, instruction);
        }
    }
}

static void emit_blocks(Emitter *emitter) {
    const Lir *lir = emitter->lir;
    emitter->block_labels = ARENA_NEW(lir->arena, Label, lir->graph->block_count);
    for (uint32_t i = 0; i < lir->layout.count; i++) {
        emitter->block_labels[lir->layout.items[i]->source->index] = asm_new_label(emitter->a);
    }
    for (uint32_t i = 0; i < lir->layout.count; i++) {
        bool is_last = i + 1 == lir->layout.count;
        emitter->next_block = is_last ? NO_LABEL : emitter->block_labels[lir->layout.items[i + 1]->source->index];
        emit_block(emitter, lir->layout.items[i]);
    }
}

static void emit_slow_paths(Emitter *emitter) {
    for (uint32_t i = 0; i < emitter->slow_paths.count; i++) {
        SlowPath path = emitter->slow_paths.items[i];
        asm_bind(emitter->a, path.entry);
        note_origin(emitter, path.instruction);
        path.emit(emitter, &path);
    }
}

// All go through one jump, which saves a relocation for each.
static void emit_traps(Emitter *emitter) {
    if (emitter->traps.count == 0) {
        return;
    }
    Assembler *a = emitter->a;
    Label deoptimize = asm_new_label(a);
    for (uint32_t i = 0; i < emitter->traps.count; i++) {
        asm_bind(a, emitter->traps.items[i].place);
        asm_call(a, deoptimize);
        SiteLabels site = {emitter->traps.items[i].site, asm_here(a), NO_LABEL};
        VECTOR_PUSH(emitter->lir->arena, &emitter->sites, site);
    }
    asm_bind(a, deoptimize);
    emitter_before_leaving(emitter);
    asm_jump_to_stub(a, ALWAYS, compiled_stubs.deoptimize);
}

static void emit_data(Emitter *emitter) {
    asm_nops(emitter->a, END_PADDING);
    if (emitter->constants.count > 0 || emitter->tables.count > 0) {
        asm_align_when_shrunk(emitter->a, POOL_ALIGNMENT);
    }
    for (uint32_t i = 0; i < emitter->constants.count; i++) {
        uint64_t words[2] = {emitter->constants.items[i].bits, 0};
        asm_bind(emitter->a, emitter->constants.items[i].label);
        asm_data(emitter->a, words, sizeof(words));
    }
    for (uint32_t i = 0; i < emitter->tables.count; i++) {
        asm_bind(emitter->a, emitter->tables.items[i].entry);
        emitter->tables.items[i].emit(emitter, &emitter->tables.items[i]);
    }
}

static uint32_t offset_of(const Emitter *emitter, Label label) {
    return label == NO_LABEL ? 0 : (uint32_t)asm_label_offset(emitter->a, label);
}

static void write_tables(Emitter *emitter) {
    for (uint32_t i = 0; i < emitter->sites.count; i++) {
        SiteLabels site = emitter->sites.items[i];
        code_tables_add_site(emitter->lir, site.site, offset_of(emitter, site.place), offset_of(emitter, site.handler));
    }
    for (uint32_t i = 0; i < emitter->faults.count; i++) {
        FaultLabels fault = emitter->faults.items[i];
        code_tables_add_fault(emitter->lir, offset_of(emitter, fault.access), offset_of(emitter, fault.trap));
    }
    for (uint32_t i = 0; i < emitter->stretches.count; i++) {
        emitter->stretches.items[i].start = offset_of(emitter, emitter->stretches.items[i].start);
    }
    code_tables_add_stretches(emitter->lir, emitter->stretches.items, emitter->stretches.count);
}

static bool has_vectors(const Lir *lir) {
    for (ValueId id = 1; lir->graph->level == LEVEL_HOT && id < lir->values.count; id++) {
        if (lir_value(lir, id)->type == VALUE_VECTOR) {
            return true;
        }
    }
    return false;
}

BackendResult emitter_emit_method(Lir *lir, bool prints, PendingCode *result) {
    compiled_stubs_prepare();
    Assembler assembler = {.uses_vex = cpu_has(CPU_AVX)};
    Emitter emitter = {.lir = lir, .a = &assembler, .has_wide_vectors = has_vectors(lir), .prints = prints};
    emitter.start = asm_here(&assembler);
    emit_prologue(&emitter);
    emit_blocks(&emitter);
    emit_slow_paths(&emitter);
    emit_traps(&emitter);
    Label data = asm_here(&assembler);
    emit_data(&emitter);
    asm_shrink(&assembler);
    write_tables(&emitter);
    BackendResult outcome =
        code_tables_finish(lir, asm_offset(&assembler), assembler.relocations, assembler.relocation_count, result);
    if (outcome == BACKEND_DONE) {
        asm_finish(&assembler, result->code->instructions);
        if (prints) {
            listing_print(&emitter, result->code, offset_of(&emitter, data));
        } else if (flags.print_barriers) {
            listing_print_barriers(lir, result->code);
        }
    }
    asm_release(&assembler);
    return outcome;
}
