#include "recorder/store.h"

#include "base/hash_map.h"
#include "base/log.h"
#include "base/vector.h"
#include "os/clock.h"
#include "recorder/encoding.h"

#include <stdlib.h>
#include <string.h>

#define GRACE_NANOS (2 * NANOS_PER_SECOND)
#define CROWDED_BYTES (4 * MIB)
// Past this the disk is not keeping up, and the VM's events are dropped.
#define MAX_EVENT_BYTES (64 * MIB)
// Constants that nobody has used lately are freed once there are this many bytes of them all.
#define SWEEP_BYTES (8 * MIB)
#define SWEEP_BIT (1U << STORE_OUTPUT_LIMIT)

struct Constant {
    const SchemaType *type;
    uint64_t id;
    int64_t expiry;   // When it stops being recent. 0 if it has been used since the last round.
    uint32_t outputs; // A bit for each whose chunk has it.
    uint32_t pins;
    uint32_t length;
    uint32_t reference_count;
    bool is_recent;
    Constant *references[]; // Its bytes follow them.
};

typedef VECTOR(Constant *) ConstantList;

typedef struct Encoder {
    Text bytes;
    ConstantList references;
} Encoder;

Mutex store_lock;

static Text events;
static uint64_t lost_bytes;
static HashMap constants; // All of them, by the hash of their content.
static HashMap cache;
static ConstantList recent;
static uint64_t last_id;
static size_t constant_bytes;
static size_t sweep_threshold = SWEEP_BYTES;

uint64_t ticks_at(int64_t monotonic_nanos) {
    return (uint64_t)(monotonic_nanos - log_start_nanos());
}

static char *bytes_of(Constant *constant) {
    return (char *)(constant->references + constant->reference_count);
}

static size_t size_of(const Constant *constant) {
    return sizeof(Constant) + (constant->reference_count * sizeof(Constant *)) + constant->length;
}

static void encoder_release(Encoder *encoder) {
    text_release(&encoder->bytes);
    free((void *)encoder->references.items);
}

static Constant *intern(const SchemaType *type, uint64_t identity, const Encoder *encoder) {
    uint64_t key = hash_bytes_64(encoder->bytes.bytes, encoder->bytes.length, identity << 10 ^ type->id) | 1;
    Constant *constant = hash_map_get(&constants, key);
    if (constant != NULL) {
        return constant;
    }
    Constant header = {type, ++last_id, .length = (uint32_t)encoder->bytes.length,
                       .reference_count = encoder->references.count};
    constant = reallocate(NULL, size_of(&header));
    *constant = header;
    for (uint32_t i = 0; i < header.reference_count; i++) {
        constant->references[i] = encoder->references.items[i];
    }
    memcpy(bytes_of(constant), encoder->bytes.bytes, header.length);
    hash_map_put(&constants, key, constant);
    constant_bytes += size_of(constant);
    return constant;
}

static Constant *intern_text(const SchemaType *type, uint64_t identity, const char *text) {
    Encoder encoder = {0};
    put_string(&encoder.bytes, text);
    Constant *constant = intern(type, identity, &encoder);
    encoder_release(&encoder);
    return constant;
}

static const Datum *find_datum(const Datum *data, const char *name) {
    for (; data != NULL && data->field != NULL; data++) {
        if (data->field[0] == name[0] && strcmp(data->field, name) == 0) {
            return data;
        }
    }
    return NULL;
}

static void encode_reference(Encoder *encoder, const SchemaType *type, const Datum *datum) {
    Constant *constant = datum->text != NULL ? intern_text(type, 0, datum->text) : datum->constant;
    put_number(&encoder->bytes, constant == NULL ? 0 : constant->id);
    if (constant != NULL) {
        VECTOR_PUSH(NULL, &encoder->references, constant);
    }
}

static void encode_primitive(Text *out, const SchemaType *type, const Datum *datum) {
    if (type == pooled_types[POOL_STRING]) {
        put_string(out, datum->text);
    } else if (strcmp(type->name, "float") == 0) {
        uint32_t bits;
        memcpy(&bits, &datum->real, sizeof bits);
        put_big_endian(out, bits, sizeof bits);
    } else {
        // No type that the VM writes has a double or a byte, and a boolean is a small number.
        put_number(out, datum->number);
    }
}

static void encode(Encoder *encoder, const SchemaType *type, const Datum *data, const Datum *more);

static void encode_array(Encoder *encoder, const SchemaType *type, const Datum *datum) {
    put_number(&encoder->bytes, datum->number);
    const Datum *item = datum->items;
    for (uint64_t i = 0; item != NULL && i < datum->number; i++) {
        encode(encoder, type, item, NULL);
        while (item++->field != NULL) {
        }
    }
}

static void encode(Encoder *encoder, const SchemaType *type, const Datum *data, const Datum *more) {
    static const Datum absent;
    for (const SchemaField *field = type->fields; field < type->fields + type->field_count; field++) {
        const Datum *datum = find_datum(data, field->name);
        datum = datum != NULL ? datum : find_datum(more, field->name);
        datum = datum != NULL ? datum : &absent;
        if (field->is_array) {
            encode_array(encoder, field->type, datum);
        } else if (field->is_pooled) {
            encode_reference(encoder, field->type, datum);
        } else if (field->type->field_count != 0) {
            encode(encoder, field->type, data, more);
        } else {
            encode_primitive(&encoder->bytes, field->type, datum);
        }
    }
}

Constant *constant_make(PoolKind kind, uint64_t identity, const Datum *data) {
    Encoder encoder = {0};
    encode(&encoder, pooled_types[kind], data, NULL);
    Constant *constant = intern(pooled_types[kind], identity, &encoder);
    encoder_release(&encoder);
    return constant;
}

void constant_add_string(uint64_t id, const char *text) {
    Constant *constant = intern_text(pooled_types[POOL_STRING], id, text);
    constant->id = id;
    constant_use(constant);
}

uint64_t constant_use(Constant *constant) {
    if (constant == NULL) {
        return 0;
    }
    constant->expiry = 0;
    if (!constant->is_recent) {
        constant->is_recent = true;
        VECTOR_PUSH(NULL, &recent, constant);
    }
    return constant->id;
}

void constant_pin(Constant *constant) {
    if (constant != NULL) {
        constant->pins++;
    }
}

void constant_unpin(Constant *constant) {
    if (constant != NULL) {
        constant->pins--;
    }
}

Constant *store_recall(uint64_t key) {
    return hash_map_get(&cache, key);
}

void store_remember(uint64_t key, Constant *constant) {
    hash_map_put(&cache, key, constant);
}

void store_forget(void) {
    hash_map_release(&cache);
    cache = (HashMap){0};
}

void store_add_event(EventKind kind, const Datum *common, const Datum *data) {
    Encoder encoder = {0};
    put_number(&encoder.bytes, event_types[kind]->id);
    encode(&encoder, event_types[kind], common, data);
    if (events.length > MAX_EVENT_BYTES && kind != EVENT_DATA_LOSS) {
        lost_bytes += encoder.bytes.length;
    } else {
        put_record(&events, &encoder.bytes);
        for (uint32_t i = 0; i < encoder.references.count; i++) {
            constant_use(encoder.references.items[i]);
        }
    }
    encoder_release(&encoder);
}

void store_add_bytes(const void *bytes, size_t length) {
    text_append_bytes(&events, bytes, length);
}

bool store_is_crowded(void) {
    return events.length > CROWDED_BYTES;
}

Text store_take_events(void) {
    static uint64_t reported_loss;
    if (lost_bytes != reported_loss) {
        store_add_event(EVENT_DATA_LOSS,
                        DATA({"startTime", .number = ticks_at(clock_monotonic_nanos())},
                             {"amount", .number = lost_bytes - reported_loss}, {"total", .number = lost_bytes}),
                        NULL);
        reported_loss = lost_bytes;
    }
    Text taken = events;
    events = (Text){0};
    return taken;
}

// Adds those that lack the bit, and gives it to them.
static void gather(ConstantList *found, Constant *constant, uint32_t bit) {
    if ((constant->outputs & bit) == 0) {
        constant->outputs |= bit;
        VECTOR_PUSH(NULL, found, constant);
    }
}

static void gather_recent_and_referred(ConstantList *found, uint32_t bit) {
    for (uint32_t i = 0; i < recent.count; i++) {
        gather(found, recent.items[i], bit);
    }
    for (uint32_t i = 0; i < found->count; i++) {
        for (uint32_t reference = 0; reference < found->items[i]->reference_count; reference++) {
            gather(found, found->items[i]->references[reference], bit);
        }
    }
}

static int compare_types(const void *first, const void *second) {
    return (int)(*(Constant *const *)first)->type->index - (int)(*(Constant *const *)second)->type->index;
}

void store_put_constants(Text *out, uint32_t bit) {
    ConstantList found = {0};
    gather_recent_and_referred(&found, bit);
    if (found.count != 0) {
        qsort((void *)found.items, found.count, sizeof(Constant *), compare_types);
    }
    SCOPED_TEXT(pools);
    uint32_t pool_count = 0;
    for (uint32_t next = 0, end = 0; next < found.count; pool_count++) {
        while (end < found.count && found.items[end]->type == found.items[next]->type) {
            end++;
        }
        put_number(&pools, found.items[next]->type->id);
        put_number(&pools, end - next);
        for (; next < end; next++) {
            put_number(&pools, found.items[next]->id);
            text_append_bytes(&pools, bytes_of(found.items[next]), found.items[next]->length);
        }
    }
    put_number(out, pool_count);
    text_append_bytes(out, text_string(&pools), pools.length);
    free((void *)found.items);
}

// What is freed gets a new id if it is needed again.
static void sweep(void) {
    ConstantList kept = {0};
    for (const HashMapEntry *entry = constants.entries; entry < constants.entries + constants.capacity; entry++) {
        if (entry->key != 0 && ((Constant *)entry->value)->pins != 0) {
            gather(&kept, entry->value, SWEEP_BIT);
        }
    }
    gather_recent_and_referred(&kept, SWEEP_BIT);
    free((void *)kept.items);
    HashMap all = constants;
    constants = (HashMap){0};
    for (const HashMapEntry *entry = all.entries; entry < all.entries + all.capacity; entry++) {
        Constant *constant = entry->value;
        if (entry->key != 0 && (constant->outputs & SWEEP_BIT) != 0) {
            constant->outputs &= ~SWEEP_BIT;
            hash_map_put(&constants, entry->key, constant);
        } else if (entry->key != 0) {
            constant_bytes -= size_of(constant);
            free(constant);
        }
    }
    hash_map_release(&all);
    store_forget();
    sweep_threshold = MAX(SWEEP_BYTES, 2 * constant_bytes);
}

void store_end_round(void) {
    int64_t now = clock_monotonic_nanos();
    uint32_t kept = 0;
    for (uint32_t i = 0; i < recent.count; i++) {
        Constant *constant = recent.items[i];
        constant->expiry = constant->expiry == 0 ? now + GRACE_NANOS : constant->expiry;
        constant->is_recent = constant->expiry > now;
        if (constant->is_recent) {
            recent.items[kept++] = constant;
        }
    }
    recent.count = kept;
    if (constant_bytes > sweep_threshold) {
        sweep();
    }
}

void store_begin_chunk(uint32_t bit) {
    for (const HashMapEntry *entry = constants.entries; entry < constants.entries + constants.capacity; entry++) {
        if (entry->key != 0) {
            ((Constant *)entry->value)->outputs &= ~bit;
        }
    }
}
