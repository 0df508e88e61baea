#include "compiler/graph/known_memory.h"

#include "base/arena.h"
#include "compiler/graph/comparisons.h"

#include <string.h>

Alias node_written_alias(const Node *node) {
    switch (node->op) {
    case OP_LOAD:
        return (node->flags & NODE_ORDERED) != 0 ? ALIAS_ANY : ALIAS_IMMUTABLE;
    case OP_STORE:
        return node->access.alias == ALIAS_UNTRACKED ? ALIAS_IMMUTABLE : node->access.alias;
    case OP_CALL_LEAF:
        return node->function->written_alias;
    case OP_COPY_ELEMENTS:
        return ALIAS_ELEMENTS + node->element;
    case OP_FENCE:
        return node->fence == FENCE_STORES ? ALIAS_IMMUTABLE : ALIAS_ANY;
    case OP_COMPARE_AND_SET:
    case OP_COMPARE_AND_EXCHANGE:
    case OP_EXCHANGE:
    case OP_FETCH_AND_ADD:
    case OP_SPIN_WAIT:
    case OP_MONITOR_ENTER:
    case OP_CALL:
    case OP_CALL_RUNTIME:
        return ALIAS_ANY;
    default:
        return ALIAS_IMMUTABLE;
    }
}

bool node_is_plain_access(const Node *node) {
    return (node->op == OP_LOAD || node->op == OP_STORE) && node->access.alias >= ALIAS_ELEMENTS &&
           node->access.storage != STORAGE_VECTOR && (node->flags & (NODE_ORDERED | NODE_UNSAFE | NODE_REFERENT)) == 0;
}

bool accesses_coincide(const Node *first, const Node *second) {
    return first->inputs[0] == second->inputs[0] && first->inputs[1] == second->inputs[1] &&
           first->access.alias == second->access.alias && first->access.offset == second->access.offset;
}

NodeId known_memory_find(Graph *graph, const KnownMemory *memory, const Node *load) {
    if (!node_is_plain_access(load)) {
        return NO_NODE;
    }
    const Node *base = graph_input(graph, load, 0);
    if (base->op == OP_BOX && base->box.value.alias == load->access.alias &&
        base->box.value.storage == load->access.storage) {
        return graph_resolve(graph, base->inputs[0]);
    }
    for (uint32_t i = memory->count; i-- > 0;) {
        const Node *access = graph_node(graph, memory->accesses[i]);
        if (accesses_coincide(access, load)) {
            return access->op == OP_LOAD ? memory->accesses[i]
                                         : value_narrow(graph, access->inputs[2], load->access.storage);
        }
    }
    return NO_NODE;
}

// Of two bases, which are not null.
static bool have_unrelated_classes(const Node *first, const Node *second) {
    return first != second && first->type == VALUE_REF && second->type == VALUE_REF && first->op != OP_REPLACED &&
           second->op != OP_REPLACED && node_reference_type(second).klass != NULL &&
           reference_type_excludes(node_reference_type(first), node_reference_type(second).klass);
}

bool accesses_may_overlap(const Graph *graph, const Node *first, const Node *second) {
    const Node *first_base = graph_input(graph, first, 0);
    const Node *second_base = graph_input(graph, second, 0);
    return (first->inputs[1] != second->inputs[1] || first->access.offset == second->access.offset) &&
           !nodes_are_distinct_objects(first_base, second_base) && !have_unrelated_classes(first_base, second_base);
}

static bool overwrites(const Graph *graph, const Node *writer, Alias written, const Node *access) {
    return written == ALIAS_ANY || (written == access->access.alias &&
                                    (!node_is_plain_access(writer) || accesses_may_overlap(graph, access, writer)));
}

bool node_may_overwrite(const Graph *graph, const Node *writer, const Node *access) {
    return overwrites(graph, writer, node_written_alias(writer), access);
}

void known_memory_forget(const Graph *graph, KnownMemory *memory, const Node *writer) {
    Alias alias = node_written_alias(writer);
    if (alias == ALIAS_IMMUTABLE) {
        return;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < memory->count && alias != ALIAS_ANY; i++) {
        if (!overwrites(graph, writer, alias, graph_node(graph, memory->accesses[i]))) {
            memory->accesses[kept++] = memory->accesses[i];
        }
    }
    memory->count = kept;
}

void known_memory_apply(const Graph *graph, KnownMemory *memory, const Node *node) {
    known_memory_forget(graph, memory, node);
    if (!node_is_plain_access(node)) {
        return;
    }
    if (memory->count == KNOWN_MEMORY_CAPACITY) {
        memory->count--;
        memmove(memory->accesses, memory->accesses + 1, sizeof(NodeId) * memory->count);
    }
    memory->accesses[memory->count++] = graph_id(graph, node);
}

void known_memory_intersect(KnownMemory *memory, const KnownMemory *other) {
    // What both know comes from their common dominators, so it is in the same order in both.
    uint32_t kept = 0;
    uint32_t start = 0;
    for (uint32_t i = 0; i < memory->count; i++) {
        for (uint32_t j = start; j < other->count; j++) {
            if (other->accesses[j] == memory->accesses[i]) {
                memory->accesses[kept++] = memory->accesses[i];
                start = j + 1;
                break;
            }
        }
    }
    memory->count = kept;
}

static size_t used_bytes(const KnownMemory *memory) {
    return offsetof(KnownMemory, accesses) + sizeof(NodeId) * memory->count;
}

const KnownMemory *known_memory_save(Arena *arena, const KnownMemory *memory) {
    return memcpy(arena_allocate(arena, used_bytes(memory)), memory, used_bytes(memory));
}

void known_memory_restore(KnownMemory *memory, const KnownMemory *saved) {
    memcpy(memory, saved, used_bytes(saved));
}
