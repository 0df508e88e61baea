#include "compiler/parse/plan.h"

#include "base/bit_set.h"
#include "classfile/bytecodes.h"
#include "compiler/parse/subroutines.h"

#include <stdlib.h>

enum { MAX_REGIONS_PER_BLOCK = 6, SPARE_REGIONS = 64, MAX_SPLITS = 64 };

// What the search for loops knows of a region, by its place in the order.
typedef struct {
    Regions predecessors;
    uint32_t entered; // The depth-first search's clock, when it came and when it left.
    uint32_t left;
    const Region *member_of; // The header whose body was collected last.
    Region *copy;
    uint64_t *written_locals; // By the region itself.
} Visit;

typedef struct {
    Arena *arena;
    Plan *plan;
    Region *entry;
    Regions all;
    Visit *visits;
} Planner;

enum { UNVISITED = UINT32_MAX };

static void create_first_regions(Arena *arena, Plan *plan) {
    const Flow *flow = plan->flow;
    plan->first_regions = ARENA_NEW(arena, Region, flow->block_count);
    plan->order = ARENA_NEW(arena, Region *, flow->reachable_count);
    plan->region_count = flow->reachable_count;
    for (uint32_t i = 0; i < flow->reachable_count; i++) {
        Region *region = &plan->first_regions[flow->order[i]];
        region->block = &flow->blocks[flow->order[i]];
        region->order = i;
        plan->order[i] = region;
    }
}

static void link_first_regions(Planner *planner) {
    const Plan *plan = planner->plan;
    for (uint32_t i = 0; i < plan->region_count; i++) {
        Region *region = plan->order[i];
        region->target_count = flow_edge_count(region->block);
        region->targets = ARENA_NEW(planner->arena, Region *, region->target_count);
        for (uint32_t edge = 0; edge < region->target_count; edge++) {
            region->targets[edge] = &plan->first_regions[flow_edge_target(plan->flow, region->block, edge)];
        }
        VECTOR_PUSH(planner->arena, &planner->all, region);
    }
}

static Region *add_region(Planner *planner, const FlowBlock *block, uint32_t target_count) {
    Region *region = ARENA_NEW(planner->arena, Region, 1);
    region->block = block;
    region->target_count = target_count;
    region->targets = ARENA_NEW(planner->arena, Region *, target_count);
    VECTOR_PUSH(planner->arena, &planner->all, region);
    planner->plan->has_other_regions = true;
    return region;
}

// Entered at an inner loop's header, the loops around it would share that header, and nothing could be
// moved out of the inner one. So what comes from earlier bytecode gets a header of its own.
static void separate_outer_loops(Planner *planner) {
    Region *header = planner->entry;
    Region *outer = add_region(planner, header->block, 1);
    outer->only_passes_on = true;
    outer->targets[0] = header;
    planner->entry = outer;
    for (uint32_t i = 0; i < planner->all.count; i++) {
        Region *region = planner->all.items[i];
        for (uint32_t edge = 0; edge < region->target_count && region->block->start < header->block->start; edge++) {
            region->targets[edge] = region->targets[edge] == header ? outer : region->targets[edge];
        }
    }
}

static void search_depth_first(Planner *planner) {
    typedef struct {
        Region *region;
        uint32_t edges_left;
        uint32_t entered;
    } Step;
    uint32_t total = planner->all.count;
    for (uint32_t i = 0; i < total; i++) {
        planner->all.items[i]->order = UNVISITED;
    }
    Step *stack = ARENA_NEW(planner->arena, Step, total);
    Region **order = ARENA_NEW(planner->arena, Region *, total);
    Visit *visits = ARENA_NEW(planner->arena, Visit, total);
    uint32_t depth = 0;
    uint32_t clock = 0;
    uint32_t start = total;
    stack[depth++] = (Step){planner->entry, planner->entry->target_count, clock++};
    planner->entry->order = 0;
    while (depth > 0) {
        Step *step = &stack[depth - 1];
        if (step->edges_left == 0) {
            order[--start] = step->region;
            visits[start] = (Visit){.entered = step->entered, .left = clock++};
            depth--;
            continue;
        }
        Region *target = step->region->targets[--step->edges_left];
        if (target->order == UNVISITED) {
            target->order = 0;
            stack[depth++] = (Step){target, target->target_count, clock++};
        }
    }
    planner->plan->order = order + start;
    planner->plan->region_count = total - start;
    planner->visits = visits + start;
}

static void order_regions(Planner *planner) {
    search_depth_first(planner);
    const Plan *plan = planner->plan;
    for (uint32_t i = 0; i < plan->region_count; i++) {
        plan->order[i]->order = i;
        plan->order[i]->written_locals = NULL;
    }
    for (uint32_t i = 0; i < plan->region_count; i++) {
        Region *region = plan->order[i];
        for (uint32_t edge = 0; edge < region->target_count; edge++) {
            VECTOR_PUSH(planner->arena, &planner->visits[region->targets[edge]->order].predecessors, region);
        }
    }
}

static Visit *visit_of(const Planner *planner, const Region *region) {
    return &planner->visits[region->order];
}

static bool descends_from(const Planner *planner, const Region *region, const Region *ancestor) {
    return visit_of(planner, ancestor)->entered <= visit_of(planner, region)->entered &&
           visit_of(planner, region)->left <= visit_of(planner, ancestor)->left;
}

// Collects the regions that lead back to `header`, and those that enter among them from the side.
static void collect_loop(Planner *planner, Region *header, Regions *body, Regions *intruders) {
    VECTOR_PUSH(planner->arena, body, header);
    visit_of(planner, header)->member_of = header;
    for (uint32_t i = 0; i < body->count; i++) {
        const Regions *predecessors = &visit_of(planner, body->items[i])->predecessors;
        for (uint32_t p = 0; p < predecessors->count; p++) {
            Region *predecessor = predecessors->items[p];
            if (!descends_from(planner, predecessor, header)) {
                if (i != 0) {
                    VECTOR_PUSH(planner->arena, intruders, predecessor);
                }
            } else if (visit_of(planner, predecessor)->member_of != header) {
                visit_of(planner, predecessor)->member_of = header;
                VECTOR_PUSH(planner->arena, body, predecessor);
            }
        }
    }
}

// Gives the intruders their own copy of the loop's body, as far as its header.
static void divert_intruders(Planner *planner, const Region *header, Regions *work) {
    while (work->count > 0) {
        Region *region = VECTOR_POP(work);
        for (uint32_t edge = 0; edge < region->target_count; edge++) {
            Region *target = region->targets[edge];
            if (target == header || target->order == UNVISITED || visit_of(planner, target)->member_of != header) {
                continue;
            }
            Visit *visit = visit_of(planner, target);
            if (visit->copy == NULL) {
                visit->copy = add_region(planner, target->block, target->target_count);
                visit->copy->order = UNVISITED;
                visit->copy->only_passes_on = target->only_passes_on;
                visit->copy->live_after_return = target->live_after_return;
                for (uint32_t i = 0; i < target->target_count; i++) {
                    visit->copy->targets[i] = target->targets[i];
                }
                VECTOR_PUSH(planner->arena, work, visit->copy);
            }
            region->targets[edge] = visit->copy;
        }
    }
}

static const uint64_t *locals_written_by(Planner *planner, const Region *region) {
    Visit *visit = visit_of(planner, region);
    if (visit->written_locals != NULL) {
        return visit->written_locals;
    }
    const Code *code = &planner->plan->flow->code;
    visit->written_locals = ARENA_NEW(planner->arena, uint64_t, bit_set_words(code->max_locals));
    for (uint32_t bci = region->block->start; bci < region->block->end; bci += bytecode_length(code->bytecode, bci)) {
        if (bytecode_has(code->bytecode[bci], BYTECODE_STORES) || code->bytecode[bci] == BC_WIDE) {
            Instruction instruction = bytecode_decode(code->bytecode, bci);
            if (bytecode_has(instruction.opcode, BYTECODE_STORES)) {
                bit_set_add(visit->written_locals, instruction.index);
            }
        }
    }
    return visit->written_locals;
}

static int compare_orders(const void *first, const void *second) {
    return (int)(*(Region *const *)first)->order - (int)(*(Region *const *)second)->order;
}

static void describe_loop(Planner *planner, Region *header, const Regions *body) {
    size_t words = bit_set_words(planner->plan->flow->code.max_locals);
    header->written_locals = ARENA_NEW(planner->arena, uint64_t, words);
    qsort((void *)body->items, body->count, sizeof(Region *), compare_orders);
    header->body = body->items;
    header->body_count = body->count;
    for (uint32_t i = 0; i < body->count; i++) {
        body->items[i]->is_in_loop = true;
        bit_set_unite(header->written_locals, locals_written_by(planner, body->items[i]), words);
    }
}

static bool is_loop_header(const Planner *planner, const Region *region) {
    const Regions *predecessors = &visit_of(planner, region)->predecessors;
    return predecessors->count != 0 && predecessors->items[predecessors->count - 1]->order >= region->order;
}

// Returns false if it had to change the regions, which are then out of order.
static bool find_loops(Planner *planner) {
    Regions intruders = {0};
    for (uint32_t i = planner->plan->region_count; i-- > 0;) {
        Region *region = planner->plan->order[i];
        if (!is_loop_header(planner, region)) {
            continue;
        }
        Regions body = {0};
        collect_loop(planner, region, &body, &intruders);
        if (intruders.count != 0) {
            divert_intruders(planner, region, &intruders);
            return false;
        }
        describe_loop(planner, region, &body);
    }
    return true;
}

bool plan_build(Arena *arena, const Flow *flow, Liveness *liveness, bool enters_loop, Plan *plan) {
    *plan = (Plan){.flow = flow, .has_other_regions = flow->has_subroutines};
    Planner planner = {.arena = arena, .plan = plan};
    uint32_t limit = flow->reachable_count * MAX_REGIONS_PER_BLOCK + SPARE_REGIONS;
    if (flow->has_subroutines) {
        planner.all = subroutines_expand(arena, flow, liveness, limit);
    } else {
        create_first_regions(arena, plan);
        if (!flow->has_loops) {
            return true;
        }
        link_first_regions(&planner);
    }
    if (planner.all.count == 0) {
        return false;
    }
    planner.entry = planner.all.items[0];
    if (enters_loop) {
        separate_outer_loops(&planner);
    }
    for (uint32_t splits = 0; splits <= MAX_SPLITS && planner.all.count <= limit; splits++) {
        order_regions(&planner);
        if (find_loops(&planner)) {
            return true;
        }
    }
    return false;
}

Region *plan_target(const Plan *plan, const Region *from, uint32_t bci) {
    if (!plan->has_other_regions) {
        return &plan->first_regions[plan->flow->block_numbers[bci]];
    }
    uint32_t edge = 0;
    while (from->targets[edge]->block->start != bci) {
        edge++;
        ASSERT(edge < from->target_count, "the region does not lead there");
    }
    return from->targets[edge];
}
