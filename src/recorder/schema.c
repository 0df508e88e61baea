#include "recorder/schema.h"

#include "base/hash_map.h"
#include "base/vector.h"

#include <string.h>

#define EVENT_SUPER "jdk.jfr.Event"
#define ANNOTATION_SUPER "java.lang.annotation.Annotation"
#define CONTENT_TYPE "jdk.jfr.ContentType"

// The JDK's own ids are below the first.
enum { FIRST_OWN_ID = 500, MAX_IMPLICIT_FIELDS = 4, MAX_FIELDS = 1000 };

const SchemaType *event_types[EVENT_KIND_COUNT];
const SchemaType *pooled_types[POOL_KIND_COUNT];

static Arena arena;
static VECTOR(SchemaType) types;
static HashMap types_by_name;
static uint64_t next_own_id = FIRST_OWN_ID;

// Past the end it reads zeroes.
typedef struct Reader {
    const uint8_t *next;
    size_t left;
    bool has_failed;
} Reader;

static const uint8_t *take_bytes(Reader *reader, size_t size) {
    reader->has_failed |= size > reader->left;
    if (reader->has_failed) {
        return NULL;
    }
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

static uint64_t take_integer(Reader *reader, size_t size) {
    const uint8_t *bytes = take_bytes(reader, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes != NULL && i < size; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

static bool take_flag(Reader *reader) {
    return take_integer(reader, 1) != 0;
}

static const char *take_text(Reader *reader) {
    size_t length = take_integer(reader, 2);
    const uint8_t *bytes = take_bytes(reader, length);
    return bytes == NULL || length == 0 ? "" : arena_copy_string(&arena, (const char *)bytes, length);
}

static SchemaField plain_field(const char *name, const char *type_name, const char *label, const char *annotations) {
    return (SchemaField){
        .name = name, .type_name = type_name, .label = label, .description = "", .annotations = annotations};
}

static SchemaField start_field(void) {
    return plain_field("startTime", "long", "Start Time", "jdk.jfr.Timestamp(TICKS)");
}

static SchemaField duration_field(void) {
    return plain_field("duration", "long", "Duration", "jdk.jfr.Timespan(TICKS)");
}

static void prepend_field(SchemaType *type, SchemaField field, bool is_pooled) {
    field.is_pooled = is_pooled;
    *--type->fields = field;
    type->field_count++;
}

static void read_field(Reader *reader, SchemaField *field) {
    field->name = take_text(reader);
    field->type_name = take_text(reader);
    field->label = take_text(reader);
    field->description = take_text(reader);
    field->is_pooled = take_flag(reader);
    field->is_array = take_flag(reader);
    field->is_unsigned = take_flag(reader);
    field->annotations = take_text(reader);
    take_text(reader); // Its part in a transition between threads.
    take_text(reader); // Its relation.
    take_flag(reader); // Whether it is experimental.
}

static void read_type(Reader *reader) {
    SchemaType type = {.super_name = "", .annotations = ""};
    size_t field_count = take_integer(reader, 4);
    reader->has_failed |= field_count > MAX_FIELDS;
    type.field_count = reader->has_failed ? 0 : (uint32_t)field_count;
    type.fields = ARENA_NEW(&arena, SchemaField, MAX_IMPLICIT_FIELDS + type.field_count) + MAX_IMPLICIT_FIELDS;
    for (uint32_t i = 0; i < type.field_count; i++) {
        read_field(reader, &type.fields[i]);
    }
    type.name = take_text(reader);
    type.label = take_text(reader);
    type.description = take_text(reader);
    type.category = take_text(reader);
    bool has_thread = take_flag(reader);
    bool has_stack_trace = take_flag(reader);
    bool is_timed = take_flag(reader);
    bool is_periodic = take_text(reader)[0] != '\0';
    bool has_cutoff = take_flag(reader);
    take_bytes(reader, 2); // Whether it is throttled, and experimental.
    type.id = take_integer(reader, 8);
    bool is_event = take_flag(reader);
    take_flag(reader); // Whether it is a relation.
    if (is_event) {
        type.super_name = EVENT_SUPER;
        if (has_stack_trace && !is_periodic) {
            prepend_field(&type, plain_field("stackTrace", "jdk.types.StackTrace", "Stack Trace", ""), true);
        }
        if (has_thread) {
            prepend_field(&type, plain_field("eventThread", "java.lang.Thread", "Event Thread", ""), true);
        }
        if ((is_timed && !is_periodic) || has_cutoff) {
            prepend_field(&type, duration_field(), false);
        }
        prepend_field(&type, start_field(), false);
    }
    reader->has_failed |= type.id >= FIRST_OWN_ID;
    VECTOR_PUSH(&arena, &types, type);
}

static SchemaType *add_own_type(const char *name, const char *super_name, const SchemaField *fields, uint32_t count) {
    SchemaType type = {name, super_name, "", "", "", "", .id = next_own_id++, .field_count = count};
    type.fields = memcpy(ARENA_NEW(&arena, SchemaField, count), fields, count * sizeof *fields);
    VECTOR_PUSH(&arena, &types, type);
    return &types.items[types.count - 1];
}

static void add_annotation_types(void) {
    static const struct {
        const char *name;
        bool has_value;
        bool is_content_type;
    } rows[] = {
        {CONTENT_TYPE, false, false},         {"jdk.jfr.Label", true, false},
        {"jdk.jfr.Description", true, false}, {"jdk.jfr.Category", true, false},
        {"jdk.jfr.Timestamp", true, true},    {"jdk.jfr.Timespan", true, true},
        {"jdk.jfr.DataAmount", true, true},   {"jdk.jfr.MemoryAddress", false, true},
        {"jdk.jfr.Percentage", false, true},  {"jdk.jfr.Frequency", false, true},
        {"jdk.jfr.Unsigned", false, true},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        SchemaField value = plain_field("value", "java.lang.String", "", "");
        value.is_array = strcmp(rows[i].name, "jdk.jfr.Category") == 0;
        add_own_type(rows[i].name, ANNOTATION_SUPER, &value, rows[i].has_value)->annotations =
            rows[i].is_content_type ? CONTENT_TYPE : "";
    }
}

static void add_own_event(const char *name, const char *label, const char *description, const SchemaField *fields,
                          uint32_t count) {
    SchemaType *type = add_own_type(name, EVENT_SUPER, fields, count);
    type->label = label;
    type->description = description;
    type->category = "Java Virtual Machine, Runtime";
}

static void add_own_events(void) {
    const SchemaField spins[] = {
        start_field(),
        duration_field(),
        plain_field("won", "long", "Won", ""),
        plain_field("safepoint", "long", "Left for a Safepoint", ""),
        plain_field("ownerNotRunning", "long", "Owner Not Running", ""),
        plain_field("tooManySpinners", "long", "Too Many Spinners", ""),
        plain_field("lostRace", "long", "Lost Race", ""),
        plain_field("ownerChanged", "long", "Owner Changed", ""),
        plain_field("budgetSpent", "long", "Budget Spent", ""),
    };
    add_own_event("cortado.SpinOutcomes", "Spin Outcomes", "How the spins for locks and permits ended in this period",
                  spins, COUNT_OF(spins));
    const SchemaField change[] = {start_field(), plain_field("mode", "java.lang.String", "New Mode", "")};
    add_own_event("cortado.FenceModeChange", "Fence Mode Change", "Returns from native code are now ordered this way",
                  change, COUNT_OF(change));
}

static uint64_t name_key(const char *name, size_t length) {
    return hash_bytes_64(name, length, 0) | 1;
}

const SchemaType *schema_find(const char *name, size_t length) {
    return hash_map_get(&types_by_name, name_key(name, length));
}

static bool find(const char *name, const SchemaType **type) {
    *type = schema_find(name, strlen(name));
    return *type != NULL;
}

static bool link_types(void) {
#define AS_NAME(name, text) text,
    static const char *const event_names[] = {RECORDED_EVENTS(AS_NAME)};
    static const char *const pool_names[] = {POOLED_TYPES(AS_NAME)};
#undef AS_NAME
    for (uint32_t i = 0; i < types.count; i++) {
        types.items[i].index = i;
        hash_map_put(&types_by_name, name_key(types.items[i].name, strlen(types.items[i].name)), &types.items[i]);
    }
    bool is_complete = true;
    for (const SchemaType *type = types.items; type < types.items + types.count; type++) {
        for (uint32_t i = 0; i < type->field_count; i++) {
            is_complete &= find(type->fields[i].type_name, &type->fields[i].type);
        }
    }
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        is_complete &= find(event_names[kind], &event_types[kind]);
    }
    for (PoolKind kind = 0; kind < POOL_KIND_COUNT; kind++) {
        is_complete &= find(pool_names[kind], &pooled_types[kind]);
    }
    return is_complete;
}

bool schema_load(const uint8_t *bytes, size_t length) {
    Reader reader = {.next = bytes, .left = length};
    for (uint64_t left = take_integer(&reader, 4); left > 0 && !reader.has_failed; left--) {
        read_type(&reader);
    }
    add_annotation_types();
    add_own_events();
    return !reader.has_failed && link_types();
}

const SchemaType *schema_types(uint32_t *count) {
    *count = types.count;
    return types.items;
}

bool schema_is_own_event(const SchemaType *type) {
    return type->id >= FIRST_OWN_ID && strcmp(type->super_name, EVENT_SUPER) == 0;
}
