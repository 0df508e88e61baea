// Expands the StackMapTable attribute (JVMS 4.7.4). Frames share their locals where they can.
#include "classfile/class_file.h"
#include "classfile/verifier/types.h"

#include <string.h>

enum { TAG_OBJECT = 7, TAG_UNINITIALIZED = 8 };

enum {
    FRAME_ONE_OPERAND = 64,
    FRAME_RESERVED = 128,
    FRAME_ONE_OPERAND_EXTENDED = 247,
    FRAME_SAME_EXTENDED = 251, // Those just below drop locals, and those just above add some.
    FRAME_FULL = 255,
};

typedef struct Reader {
    Verifier *verifier;
    const uint8_t *at;
    const uint8_t *end;
} Reader;

// A list of types is read to its end despite a lesser fault, since one that cannot be read rules out type inference.
static void fail_format(Reader *reader, Verdict verdict, const char *problem) {
    if (verdict == VERDICT_BAD_STACK_MAP && reader->verifier->result.verdict == VERDICT_MALFORMED) {
        reader->verifier->result.verdict = VERDICT_SAFE;
    }
    verifier_fail_as(reader->verifier, verdict, "StackMapTable format error: %s", problem);
}

static uint8_t next_u8(Reader *reader) {
    if (reader->at == reader->end) {
        fail_format(reader, VERDICT_BAD_STACK_MAP, "access beyond the end of attribute");
        return 0;
    }
    return *reader->at++;
}

static uint16_t next_u16(Reader *reader) {
    uint8_t high = next_u8(reader);
    return (uint16_t)(high << 8 | next_u8(reader));
}

static SlotType next_type(Reader *reader) {
    Verifier *verifier = reader->verifier;
    uint8_t tag = next_u8(reader);
    if (tag < TAG_OBJECT) {
        return tag;
    }
    if (tag > TAG_UNINITIALIZED) {
        fail_format(reader, VERDICT_BAD_STACK_MAP, "bad verification type");
        return SLOT_TOP;
    }
    uint16_t operand = next_u16(reader);
    if (tag == TAG_OBJECT && constant_tag(verifier->pool, operand) == CONSTANT_CLASS) {
        return slot_of_class(verifier, operand);
    }
    if (tag == TAG_OBJECT) {
        fail_format(reader, VERDICT_BAD_STACK_MAP, "bad class index");
    } else if (!verifier_is_instruction(verifier, operand) || verifier->code->bytecode[operand] != BC_NEW) {
        fail_format(reader, VERDICT_MALFORMED, "bad offset for Uninitialized");
    }
    return SLOT_UNINITIALIZED + operand;
}

// Replaces `*types` with its first `*size` slots followed by `count` more types, which must fit in `limit`.
static void append_types(Reader *reader, SlotType **types, uint32_t *size, uint32_t count, uint32_t limit) {
    size_t bytes = (*size + (2 * count)) * sizeof(SlotType);
    if (count == 0 || !verifier_spend(reader->verifier, bytes * BUDGET_STEPS_PER_BYTE)) {
        return;
    }
    SlotType *longer = arena_allocate(reader->verifier->scratch, bytes);
    *types = *size == 0 ? longer : memcpy(longer, *types, *size * sizeof(SlotType));
    for (; count > 0 && reader->verifier->result.verdict != VERDICT_BAD_STACK_MAP; count--) {
        SlotType type = next_type(reader);
        longer[(*size)++] = type;
        if (slot_is_wide(type)) {
            longer[(*size)++] = SLOT_SECOND_HALF;
        }
    }
    if (*size > limit) {
        fail_format(reader, VERDICT_MALFORMED, "bad type array size");
    }
}

static void append_locals(Reader *reader, TypeFrame *frame, uint32_t count) {
    append_types(reader, &frame->locals, &frame->local_count, count, reader->verifier->code->max_locals);
}

static void append_operands(Reader *reader, TypeFrame *frame, uint32_t count) {
    append_types(reader, &frame->stack, &frame->depth, count, reader->verifier->code->max_stack);
}

static void drop_locals(Reader *reader, TypeFrame *frame, uint32_t count) {
    for (; count > 0; count--) {
        if (frame->local_count == 0) {
            fail_format(reader, VERDICT_MALFORMED, "bad type array size");
            return;
        }
        frame->local_count -= frame->locals[frame->local_count - 1] == SLOT_SECOND_HALF ? 2 : 1;
    }
}

static bool has_uninitialized_this(const TypeFrame *frame) {
    for (uint32_t i = 0; i < frame->local_count; i++) {
        if (frame->locals[i] == SLOT_UNINITIALIZED_THIS) {
            return true;
        }
    }
    return false;
}

// Turns `frame` into the next one, and returns the offset between them.
static uint32_t next_frame(Reader *reader, TypeFrame *frame) {
    uint8_t kind = next_u8(reader);
    frame->depth = 0;
    if (kind < FRAME_RESERVED) {
        append_operands(reader, frame, kind / FRAME_ONE_OPERAND);
        return kind % FRAME_ONE_OPERAND;
    }
    uint32_t offset = next_u16(reader);
    if (kind < FRAME_ONE_OPERAND_EXTENDED) {
        fail_format(reader, VERDICT_BAD_STACK_MAP, "reserved frame type");
    } else if (kind == FRAME_ONE_OPERAND_EXTENDED) {
        append_operands(reader, frame, 1);
    } else if (kind < FRAME_SAME_EXTENDED) {
        drop_locals(reader, frame, FRAME_SAME_EXTENDED - kind);
    } else if (kind < FRAME_FULL) {
        append_locals(reader, frame, kind - FRAME_SAME_EXTENDED);
    } else {
        *frame = (TypeFrame){0};
        append_locals(reader, frame, next_u16(reader));
        append_operands(reader, frame, verifier_is_ok(reader->verifier) ? next_u16(reader) : 0);
    }
    verifier_spend(reader->verifier, frame->local_count);
    frame->is_this_uninitialized = has_uninitialized_this(frame);
    return offset;
}

bool verify_read_stack_map(Verifier *verifier) {
    Attribute table = attribute_find(verifier->pool, verifier->code->attributes, "StackMapTable");
    if (table.length == 0) {
        return true;
    }
    Reader reader = {verifier, table.body, table.body + table.length};
    uint32_t count = next_u16(&reader);
    verifier->frames = arena_allocate(verifier->scratch, count * sizeof(TypeFrame));
    TypeFrame frame = verifier->current;
    size_t locals_size = frame.local_count * sizeof(SlotType);
    frame.locals = memcpy(arena_allocate(verifier->scratch, locals_size), frame.locals, locals_size);
    uint32_t bci = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        bci += next_frame(&reader, &frame) + 1;
        if (!verifier_is_ok(verifier) || !verifier_is_instruction(verifier, bci)) {
            return verifier_fail(verifier, "Invalid stackmap specification.", "StackMapTable error: bad offset");
        }
        verifier->frames[i] = frame;
        verifier->places[bci] |= (i + 1) << PLACE_FRAME_SHIFT;
    }
    if (reader.at != reader.end) {
        fail_format(&reader, VERDICT_BAD_STACK_MAP, "wrong attribute size");
    }
    return verifier_is_ok(verifier);
}
