#include "runtime/reference_maps.h"

#include "base/bit_set.h"
#include "classfile/reference_flow.h"

#include <string.h>

// One instruction's map, in a list that only grows.
typedef struct ReferenceMaps {
    struct ReferenceMaps *next;
    uint16_t bci;
    uint16_t stack_depth;
    uint16_t depth_during_call;
    uint64_t references[];
} ReferenceMaps;

static Value *slot_address(const void *fp, uint32_t slot) {
    const Method *method = frame_method(fp);
    Value *locals = frame_locals(fp, method);
    return slot < method->max_locals ? locals + slot : locals - 1 - (slot - method->max_locals);
}

typedef struct FrameReader {
    const void *fp;
    bool has_read;
} FrameReader;

static uint32_t read_return_address(void *context, uint32_t slot) {
    FrameReader *reader = context;
    reader->has_read = true;
    return (uint32_t)slot_address(reader->fp, slot)->as_int;
}

static size_t map_size(const Method *method, uint32_t stack_depth) {
    return sizeof(ReferenceMaps) + (bit_set_words(method->max_locals + stack_depth) * sizeof(uint64_t));
}

static const ReferenceMaps *keep_map(const Method *method, const ReferenceMaps *map) {
    size_t size = map_size(method, map->stack_depth);
    ReferenceMaps *kept = memcpy(meta_allocate(class_state(method_holder(method))->arena, META_RUN, size), map, size);
    // Release, paired with the acquire in find_map.
    while (!atomic_compare_exchange_weak_explicit(&method_state(method)->reference_maps, &kept->next, kept,
                                                  memory_order_release, memory_order_relaxed)) {
    }
    return kept;
}

static const ReferenceMaps *find_map(const Method *method, uint32_t bci) {
    // Acquire, paired with the release in keep_map.
    const ReferenceMaps *map = atomic_load_explicit(&method_state(method)->reference_maps, memory_order_acquire);
    while (map != NULL && map->bci != bci) {
        map = map->next;
    }
    return map;
}

static const ReferenceMaps *compute_native_map(Arena *arena, const Method *method) {
    ReferenceMaps *map = arena_allocate_zeroed(arena, map_size(method, 0));
    reference_flow_mark_arguments(map->references, method_descriptor(method), method_is_static(method));
    return keep_map(method, map);
}

static const ReferenceMaps *compute_map(Arena *arena, const void *fp, uint32_t bci) {
    const Method *method = frame_method(fp);
    Code code = method_code(method);
    const Flow *flow = flow_build(arena, &code, 0);
    ReferenceFlow *analysis = reference_flow_analyze(arena, flow, method_descriptor(method), method_is_static(method));
    FrameReader reader = {.fp = fp};
    SlotKinds slots = reference_flow_at(analysis, bci, &(ReturnAddresses){read_return_address, &reader});

    size_t size = map_size(method, slots.stack_depth);
    ReferenceMaps *map = arena_allocate_zeroed(arena, size);
    memcpy(map->references, slots.references, size - sizeof(ReferenceMaps));
    map->bci = (uint16_t)bci;
    map->stack_depth = (uint16_t)slots.stack_depth;
    Instruction instruction = bytecode_decode(code.bytecode, bci);
    map->depth_during_call = (uint16_t)(slots.stack_depth - code_stack_effect(&code, &instruction).pops);
    // Inside a subroutine, the map holds for this frame alone.
    return reader.has_read ? map : keep_map(method, map);
}

void reference_maps_visit(void *fp, bool calls_java, RootVisitor *visitor) {
    const Method *method = frame_method(fp);
    uint32_t bci = method->bytecode == 0 ? 0 : frame_bci(fp);
    SCOPED_ARENA(arena);
    const ReferenceMaps *map = find_map(method, bci);
    if (map == NULL) {
        map = method->bytecode == 0 ? compute_native_map(&arena, method) : compute_map(&arena, fp, bci);
    }
    size_t count = method->max_locals;
    if ((frame_header(fp)->flags & FRAME_STACK_IS_DEAD) == 0) {
        count += calls_java ? map->depth_during_call : map->stack_depth;
    }
    for (size_t slot = 0; (slot = bit_set_next(map->references, slot, count)) < count; slot++) {
        visitor->visit(visitor, &slot_address(fp, (uint32_t)slot)->as_ref);
    }
}
