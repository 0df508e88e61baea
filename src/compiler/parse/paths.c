#include "compiler/parse/paths.h"

#include "base/bit_set.h"
#include "compiler/parse/emit.h"
#include "compiler/parse/profiling.h"

// Taken for the trips of a loop unless its first branch says more.
#define ASSUMED_TRIP_COUNT 4.0F

void path_abandon(Parser *parser) {
    // What is learnt where control never comes must not be found again, so a used block is replaced.
    if (parser->nowhere == NULL || parser->nowhere->first != NO_NODE) {
        parser->nowhere = ARENA_NEW(parser->graph->arena, Block, 1);
        block_set_dominator(parser->nowhere, parser->graph->entry);
    }
    parser->block = parser->nowhere;
    parser->is_reachable = false;
}

static Path *new_path(Parser *parser, Block *block, float frequency) {
    Path *path = arena_allocate(parser->graph->arena, sizeof(Path));
    *path = (Path){
        .block = block, .memory = known_memory_save(parser->graph->arena, &parser->memory), .frequency = frequency};
    return path;
}

Path *path_suspend(Parser *parser) {
    if (!parser->is_reachable) {
        return NULL;
    }
    Path *path = new_path(parser, parser->block, parser->frequency);
    path_abandon(parser);
    return path;
}

bool path_resume(Parser *parser, const Path *path) {
    ASSERT(!parser->is_reachable, "the current path was neither ended nor set aside");
    if (path == NULL) {
        return false;
    }
    parser->block = path->block;
    parser->is_reachable = true;
    parser->frequency = path->frequency;
    known_memory_restore(&parser->memory, path->memory);
    return true;
}

Path *path_branch_off(Parser *parser, float probability) {
    Block *successor = graph_add_block(parser->graph);
    graph_connect(parser->graph, parser->block, successor);
    block_set_dominator(successor, parser->block);
    return new_path(parser, successor, parser->frequency * probability);
}

Fork path_fork(Parser *parser, Comparison comparison, float probability) {
    Verdict verdict = facts_decide(&parser->facts, parser->block, &comparison);
    if (verdict != VERDICT_UNKNOWN || !parser->is_reachable) {
        Path *only = path_suspend(parser);
        return verdict == VERDICT_TRUE ? (Fork){only, NULL} : (Fork){NULL, only};
    }
    Node *test = graph_add_test(parser->graph, OP_IF, comparison);
    test->test.probability = probability;
    facts_mark_test(&parser->facts, parser->block, test);
    block_append(parser->graph, parser->block, test);
    Fork fork = {.if_true = path_branch_off(parser, probability)};
    fork.if_false = path_branch_off(parser, 1 - probability);
    facts_learn(&parser->facts, fork.if_true->block, comparison);
    facts_learn(&parser->facts, fork.if_false->block, comparison_negate(comparison));
    path_abandon(parser);
    return fork;
}

void paths_add(Paths *paths, Path *path, NodeId value) {
    if (path != NULL) {
        path->value = value;
        path->next = paths->first;
        paths->first = path;
        paths->count++;
    }
}

void paths_add_current(Parser *parser, Paths *paths, NodeId value) {
    paths_add(paths, path_suspend(parser), value);
}

static void join_control(Parser *parser, const Paths *paths) {
    if (!path_resume(parser, paths->first) || paths->count == 1) {
        return;
    }
    Block *dominator = parser->block;
    parser->block = graph_add_block(parser->graph);
    parser->frequency = 0;
    for (const Path *path = paths->first; path != NULL; path = path->next) {
        block_append_goto(parser->graph, path->block, parser->block);
        dominator = block_common_dominator(dominator, path->block);
        parser->frequency += path->frequency;
        known_memory_intersect(&parser->memory, path->memory);
    }
    block_set_dominator(parser->block, dominator);
}

enum { THE_VALUE = UINT32_MAX };

static NodeId carried_by(const Path *path, uint32_t slot) {
    return slot == THE_VALUE ? path->value : path->slots[slot];
}

// NO_NODE where the paths' types differ: such a slot is never read.
static NodeId join_slot(Parser *parser, const Paths *paths, uint32_t slot) {
    NodeId first = carried_by(paths->first, slot);
    bool differs = false;
    for (const Path *path = paths->first->next; path != NULL; path = path->next) {
        if (parser_node(parser, carried_by(path, slot))->type != parser_node(parser, first)->type) {
            return NO_NODE;
        }
        differs |= carried_by(path, slot) != first;
    }
    if (!differs) {
        return first;
    }
    Node *phi = graph_add(parser->graph, OP_PHI, parser_node(parser, first)->type, paths->count);
    NodeId *input = phi->inputs;
    for (const Path *path = paths->first; path != NULL; path = path->next) {
        *input++ = carried_by(path, slot);
    }
    block_add_phi(parser->graph, parser->block, phi);
    facts_type_phi(&parser->facts, phi);
    return parser_id(parser, phi);
}

NodeId paths_join(Parser *parser, const Paths *paths) {
    join_control(parser, paths);
    return paths->count == 0 ? NO_NODE : join_slot(parser, paths, THE_VALUE);
}

static uint32_t local_count(const Parser *parser) {
    return parser->scope->method->max_locals;
}

static uint32_t slot_count(const Parser *parser, const Path *path) {
    return local_count(parser) + path->stack_count + path->lock_count;
}

static void save_frame(Parser *parser, Path *path) {
    const Scope *scope = parser->scope;
    path->stack_count = (uint16_t)scope->stack_count;
    path->lock_count = (uint16_t)scope->lock_count;
    path->slots = arena_allocate(parser->graph->arena, sizeof(NodeId) * slot_count(parser, path));
    // The stack follows the locals.
    uint32_t values = local_count(parser) + scope->stack_count;
    __builtin_memcpy(path->slots, scope->locals, sizeof(NodeId) * values);
    for (uint32_t i = 0; i < scope->lock_count; i++) {
        path->slots[values + i] = scope->locks[i];
    }
}

void path_load_frame(Parser *parser, const Path *path) {
    Scope *scope = parser->scope;
    scope->stack_count = path->stack_count;
    scope->lock_count = path->lock_count;
    uint32_t values = local_count(parser) + scope->stack_count;
    __builtin_memcpy(scope->locals, path->slots, sizeof(NodeId) * values);
    for (uint32_t i = 0; i < scope->lock_count; i++) {
        scope->locks[i] = path->slots[values + i];
    }
}

static void add_phi_input(Parser *parser, Node *phi, NodeId value) {
    // The room doubles whenever the count reaches a power of two.
    if ((phi->input_count & (phi->input_count - 1)) == 0) {
        NodeId *inputs = arena_allocate(parser->graph->arena, sizeof(NodeId) * 2 * phi->input_count);
        phi->inputs = __builtin_memcpy(inputs, phi->inputs, sizeof(NodeId) * phi->input_count);
    }
    phi->inputs[phi->input_count++] = value;
}

static void jump_back(Parser *parser, const Region *header) {
    const Path *entry = parser->scope->entries[header->order].loop_entry;
    NodeId state = state_at(parser, header->block->start, RESUME_BEFORE, parser->scope->stack_count);
    profile_iteration(parser, state);
    emit_with_state(parser, graph_add(parser->graph, OP_POLL, VALUE_NONE, 0), state);
    Path arriving = {0};
    save_frame(parser, &arriving);
    if (arriving.lock_count != entry->lock_count) {
        parser_give_up(parser, "unbalanced locks");
        return;
    }
    for (uint32_t slot = 0; slot < slot_count(parser, entry); slot++) {
        Node *phi = parser_node(parser, entry->slots[slot]);
        if (phi->op != OP_PHI || phi->block != entry->block) {
            continue;
        }
        if (parser_node(parser, arriving.slots[slot])->type != phi->type) {
            parser_give_up(parser, "a local changes its type in a loop");
            return;
        }
        add_phi_input(parser, phi, arriving.slots[slot]);
    }
    block_append_goto(parser->graph, parser->block, entry->block);
    path_abandon(parser);
}

void path_jump(Parser *parser, const Region *target) {
    if (!parser->is_reachable) {
        return;
    }
    RegionEntry *entry = &parser->scope->entries[target->order];
    if (entry->loop_entry != NULL) {
        jump_back(parser, target);
        return;
    }
    Path *path = path_suspend(parser);
    save_frame(parser, path);
    if (entry->arrivals.first != NULL && entry->arrivals.first->lock_count != path->lock_count) {
        parser_give_up(parser, "unbalanced locks");
        return;
    }
    paths_add(&entry->arrivals, path, NO_NODE);
}

void path_jump_to_bci(Parser *parser, uint32_t bci) {
    path_jump(parser, plan_target(&parser->scope->plan, parser->scope->region, bci));
}

void paths_enter_region(Parser *parser, const Paths *arrivals) {
    join_control(parser, arrivals);
    Path *joined = arrivals->first;
    if (arrivals->count > 1) {
        const uint64_t *live = parser_live_locals(parser, parser->scope->region->block->start);
        for (uint32_t slot = 0; slot < slot_count(parser, joined); slot++) {
            bool is_live = slot >= local_count(parser) || bit_set_has(live, slot);
            joined->slots[slot] = is_live ? join_slot(parser, arrivals, slot) : NO_NODE;
        }
    }
    path_load_frame(parser, joined);
}

static NodeId start_loop_phi(Parser *parser, NodeId first) {
    if (first == NO_NODE) {
        return NO_NODE;
    }
    Node *phi = graph_add(parser->graph, OP_PHI, parser_node(parser, first)->type, 1);
    phi->inputs[0] = first;
    block_add_phi(parser->graph, parser->block, phi);
    return parser_id(parser, phi);
}

void path_enter_loop(Parser *parser) {
    Scope *scope = parser->scope;
    const Region *region = scope->region;
    Block *preheader = parser->block;
    parser->block = graph_add_block(parser->graph);
    block_append_goto(parser->graph, preheader, parser->block);
    block_set_dominator(parser->block, preheader);
    parser->memory.count = 0;
    parser->frequency *= ASSUMED_TRIP_COUNT;

    const uint64_t *live = parser_live_locals(parser, region->block->start);
    for (uint32_t slot = 0; slot < local_count(parser) + scope->stack_count; slot++) {
        if (slot < local_count(parser) && !bit_set_has(live, slot)) {
            scope->locals[slot] = NO_NODE;
        } else if (slot >= local_count(parser) || bit_set_has(region->written_locals, slot)) {
            scope->locals[slot] = start_loop_phi(parser, scope->locals[slot]);
        }
    }
    for (uint32_t i = method_is_synchronized(scope->method); i < scope->lock_count; i++) {
        scope->locks[i] = start_loop_phi(parser, scope->locks[i]);
    }
    Path *entry = new_path(parser, parser->block, parser->frequency);
    save_frame(parser, entry);
    scope->entries[region->order].loop_entry = entry;
    if (parser_is_hot(parser)) {
        parser->block->header_state = state_at(parser, region->block->start, RESUME_BEFORE, scope->stack_count);
    }
}
