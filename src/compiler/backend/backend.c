#include "compiler/backend/backend.h"

#include "compiler/backend/passes.h"

// Each block has a few sets of values. This bounds their memory, and the time spent on them.
#define MAX_BLOCKS_TIMES_VALUES ((size_t)1 << 26)
// The stack check comes after the frame is made, and deoptimisation makes none. So a frame, and those that may
// replace it, must be small beside the room below the stack's limit.
#define MAX_FRAME_SIZE (16 * KIB)

static const Machine *current_machine;

void backend_use_machine(const Machine *machine) {
    current_machine = machine;
}

const Target *backend_target(void) {
    return current_machine == NULL ? NULL : &current_machine->target;
}

static Lir lir_for(Graph *graph) {
    Lir lir = {.graph = graph, .arena = graph->arena, .machine = current_machine};
    lir.blocks = ARENA_NEW(lir.arena, LirBlock, graph->block_count);
    for (uint32_t i = 0; i < graph->block_count; i++) {
        lir.blocks[i].source = graph->order[i];
    }
    VECTOR_RESERVE(lir.arena, &lir.values, graph->node_count);
    VECTOR_RESERVE(lir.arena, &lir.instructions, graph->node_count);
    // Zero names neither a value nor a record.
    lir_new_value(&lir, VALUE_NONE);
    VECTOR_PUSH(lir.arena, &lir.records, 0);
    graph_clear_marks(graph);
    return lir;
}

BackendResult backend_compile(Graph *graph, bool prints, PendingCode *result) {
    Lir lir = lir_for(graph);
    schedule_nodes(&lir);
    lir.machine->select(&lir);
    if ((size_t)graph->block_count * lir.values.count > MAX_BLOCKS_TIMES_VALUES) {
        return BACKEND_TOO_LARGE;
    }
    analyze_liveness(&lir);
    allocate_registers(&lir);
    assign_slots(&lir);
    if (MAX(lir.frame_size, lir.most_interpreted_slots * sizeof(Value)) > MAX_FRAME_SIZE) {
        return BACKEND_TOO_LARGE;
    }
    resolve_moves(&lir);
    lay_out_blocks(&lir);
    return lir.machine->emit(&lir, prints, result);
}
