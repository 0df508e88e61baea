#include "runtime/field_layout.h"

#include "base/vector.h"
#include "object/field.h"
#include "object/well_known.h"

#include <string.h>

enum { CONTENDED_PADDING = 64 };

// Fields are placed largest first, so only the first can need padding, and smaller ones then fill it.
typedef struct Placement {
    uint32_t end;
    uint32_t gap_start;
    uint32_t gap_end;
} Placement;

static uint32_t place(Placement *placement, uint32_t size) {
    if (placement->gap_end - placement->gap_start >= size) {
        placement->gap_end -= size;
        return placement->gap_end;
    }
    uint32_t offset = (uint32_t)align_up(placement->end, size);
    if (offset != placement->end) {
        placement->gap_start = placement->end;
        placement->gap_end = offset;
    }
    placement->end = offset + size;
    return offset;
}

static void place_fields(const Class *class, bool statics, Placement *placement) {
    for (uint32_t size = 8; size != 0; size /= 2) {
        for (uint32_t i = 0; i < class->field_count; i++) {
            Field *field = class_field(class, i);
            bool is_placed = statics && field->type == TYPE_REFERENCE;
            if (field_is_static(field) == statics && !is_placed && 1U << type_size_shift(field->type) == size) {
                field->offset = place(placement, size);
            }
        }
    }
}

static void place_statics(Class *class) {
    Placement placement = {0};
    for (uint32_t i = 0; i < class->field_count; i++) {
        Field *field = class_field(class, i);
        if (field_is_static(field) && field->type == TYPE_REFERENCE) {
            field->offset = place(&placement, sizeof(Ref));
            class->static_reference_count++;
        }
    }
    place_fields(class, true, &placement);
    class->static_size = (uint32_t)align_up(placement.end, OBJECT_ALIGNMENT);
}

static void map_references(Class *class) {
    SCOPED_ARENA(arena);
    VECTOR(uint32_t) far_offsets = {0};
    for (uint32_t i = 0; i < class->field_count; i++) {
        const Field *field = class_field(class, i);
        if (field_is_static(field) || field->type != TYPE_REFERENCE) {
            continue;
        }
        if (field->offset < CLASS_NEAR_REFERENCE_BYTES) {
            class->reference_bits |= (uint64_t)1 << (field->offset / sizeof(Ref));
        } else {
            VECTOR_PUSH(&arena, &far_offsets, field->offset);
        }
    }
    if (far_offsets.count != 0) {
        size_t inherited = class->far_reference_count;
        uint32_t *offsets =
            meta_allocate(class_state(class)->arena, META_FIXED, (inherited + far_offsets.count) * sizeof(uint32_t));
        memcpy(offsets, meta_address(class->far_references), inherited * sizeof(uint32_t));
        memcpy(offsets + inherited, far_offsets.items, far_offsets.count * sizeof(uint32_t));
        class->far_references = meta_offset(offsets);
        class->far_reference_count += far_offsets.count;
    }
}

void fields_lay_out(Class *class, bool is_contended) {
    Placement placement = {.end = OBJECT_HEADER_SIZE};
    const Class *super = class_super(class);
    if (super != NULL) {
        placement.end = super->fields_end;
        class->reference_bits = super->reference_bits;
        class->far_references = super->far_references;
        class->far_reference_count = super->far_reference_count;
    }
    uint32_t padding = is_contended ? CONTENDED_PADDING : 0;
    placement.end += padding;
    place_fields(class, false, &placement);
    class->fields_end = placement.end + padding;
    class->instance_size = (uint32_t)align_up(class->fields_end, OBJECT_ALIGNMENT);
    place_statics(class);
    map_references(class);
    if (class->kind >= CLASS_SOFT_REFERENCE && class->kind <= CLASS_PHANTOM_REFERENCE) {
        class->reference_bits &= ~((uint64_t)1 << (well_known_offsets.reference_referent / sizeof(Ref)));
    }
}
