// Picks out the annotations that speak to the VM. The format of annotations is never checked when a
// class is loaded, so reading just stops where they make no sense.
#include "classfile/parser.h"

enum { MAX_NESTING = 64 };

typedef struct Reader {
    const uint8_t *bytes;
    uint32_t position; // May pass `length`.
    uint32_t length;
} Reader;

static const struct {
    uint16_t bit;
    char type[54];
} known_annotations[] = {
    {ANNOTATION_FORCE_INLINE, "Ljdk/internal/vm/annotation/ForceInline;"},
    {ANNOTATION_HIDDEN, "Ljdk/internal/vm/annotation/Hidden;"},
    {ANNOTATION_LAMBDA_FORM, "Ljava/lang/invoke/LambdaForm$Compiled;"},
    {ANNOTATION_SCOPED, "Ljdk/internal/misc/ScopedMemoryAccess$Scoped;"},
    {ANNOTATION_CALLER_SENSITIVE, "Ljdk/internal/reflect/CallerSensitive;"},
    {ANNOTATION_STABLE, "Ljdk/internal/vm/annotation/Stable;"},
    {ANNOTATION_DONT_INLINE, "Ljdk/internal/vm/annotation/DontInline;"},
    {ANNOTATION_CONTENDED, "Ljdk/internal/vm/annotation/Contended;"},
    {ANNOTATION_RESERVED_STACK, "Ljdk/internal/vm/annotation/ReservedStackAccess;"},
};

static bool has_more(const Reader *reader) {
    return reader->position < reader->length;
}

static uint16_t next_u16(Reader *reader) {
    reader->position += 2;
    return reader->position <= reader->length ? read_u16(reader->bytes + reader->position - 2) : 0;
}

// Skips a count and that many element values, each after its name if they `have_names`.
static void skip_values(Reader *reader, bool have_names, unsigned nesting) {
    for (uint32_t count = next_u16(reader); count > 0; count--) {
        reader->position += have_names ? 2 : 0;
        if (!has_more(reader) || nesting > MAX_NESTING) {
            reader->position = reader->length;
            return;
        }
        uint8_t tag = reader->bytes[reader->position++];
        if (tag == '[' || tag == '@') {
            reader->position += tag == '@' ? 2 : 0;
            skip_values(reader, tag == '@', nesting + 1);
        } else {
            reader->position += tag == 'e' ? 4 : 2;
        }
    }
}

static uint16_t annotation_bit(Utf8 type) {
    for (size_t i = 0; i < COUNT_OF(known_annotations) && type.length < sizeof known_annotations->type; i++) {
        const char *known = known_annotations[i].type;
        if (known[type.length] == '\0' && utf8_is(type, known)) {
            return known_annotations[i].bit;
        }
    }
    return 0;
}

uint16_t annotations_for_vm(ConstantPool pool, const uint8_t *body, uint32_t length) {
    Reader reader = {body, 0, length};
    uint16_t found = 0;
    for (uint32_t count = next_u16(&reader); count > 0 && has_more(&reader); count--) {
        uint16_t type = next_u16(&reader);
        if (constant_tag(pool, type) != CONSTANT_UTF8) {
            break;
        }
        found |= annotation_bit(constant_utf8(pool, type));
        skip_values(&reader, true, 0);
    }
    return found;
}
