#include "classfile/verifier/types.h"

#include "base/hash_map.h"

#include <string.h>

enum { FIRST_NAME_TABLE_SIZE = 64 };

// Where the name is, or would go.
static uint32_t *find_name(const Verifier *verifier, Utf8 name, uint32_t hash) {
    for (uint32_t place = hash;; place++) {
        uint32_t *entry = &verifier->name_table[place & verifier->name_mask];
        if (*entry == 0) {
            return entry;
        }
        const NamedType *named = &verifier->named.items[*entry - SLOT_NAMED];
        if (named->hash == hash && utf8_equals(named->name, name)) {
            return entry;
        }
    }
}

static void grow_name_table(Verifier *verifier) {
    uint32_t size = MAX(4 * (verifier->name_mask + 1), (uint32_t)FIRST_NAME_TABLE_SIZE);
    verifier->name_table = ARENA_NEW(verifier->arena, uint32_t, size);
    verifier->name_mask = size - 1;
    for (uint32_t i = 0; i < verifier->named.count; i++) {
        const NamedType *named = &verifier->named.items[i];
        *find_name(verifier, named->name, named->hash) = SLOT_NAMED + i;
    }
}

SlotType slot_of_name(Verifier *verifier, Utf8 name) {
    if (2 * verifier->named.count >= verifier->name_mask) {
        grow_name_table(verifier);
    }
    uint32_t hash = hash_bytes(name.bytes, name.length);
    uint32_t *entry = find_name(verifier, name, hash);
    if (*entry == 0) {
        *entry = SLOT_NAMED + verifier->named.count;
        VECTOR_PUSH(verifier->arena, &verifier->named, (NamedType){.name = name, .hash = hash});
    }
    return *entry;
}

SlotType slot_of_class(Verifier *verifier, uint32_t class_index) {
    SlotType *known = &verifier->entries[class_index].type;
    if (*known == SLOT_TOP) {
        *known = slot_of_name(verifier, constant_class_name(verifier->pool, class_index));
    }
    return *known;
}

static SlotType slot_of_descriptor(Verifier *verifier, const char *start, const char *end) {
    if (*start == 'L') {
        return slot_of_name(verifier, (Utf8){start + 1, (uint32_t)(end - start) - 2});
    }
    return *start == '[' ? slot_of_name(verifier, (Utf8){start, (uint32_t)(end - start)}) : slot_of_primitive(*start);
}

SlotType slot_of_field(Verifier *verifier, uint32_t index) {
    SlotType *known = &verifier->entries[constant_second(verifier->pool, index)].type;
    if (*known == SLOT_TOP) {
        Utf8 descriptor = constant_utf8(verifier->pool, constant_member_descriptor(verifier->pool, index));
        *known = slot_of_descriptor(verifier, descriptor.bytes, descriptor.bytes + descriptor.length);
    }
    return *known;
}

const MethodTypes *slots_of_method(Verifier *verifier, Utf8 descriptor) {
    size_t count = descriptor_parameter_count(descriptor.bytes);
    MethodTypes *types = arena_allocate(verifier->arena, sizeof(MethodTypes) + (count * sizeof(SlotType)));
    *types = (MethodTypes){0};
    const char *type = descriptor.bytes + 1;
    while (*type != ')') {
        const char *end = descriptor_skip(type);
        SlotType parameter = slot_of_descriptor(verifier, type, end);
        types->parameters[types->count++] = parameter;
        types->slots += 1 + slot_is_wide(parameter);
        type = end;
    }
    types->result = slot_of_descriptor(verifier, type + 1, descriptor.bytes + descriptor.length);
    return types;
}

const MethodTypes *slots_of_call(Verifier *verifier, uint32_t index) {
    uint32_t descriptor = constant_member_descriptor(verifier->pool, index);
    const MethodTypes **known = &verifier->entries[descriptor].method;
    if (*known == NULL) {
        *known = slots_of_method(verifier, constant_utf8(verifier->pool, descriptor));
    }
    return *known;
}

SlotType slot_array_of(Verifier *verifier, SlotType component) {
    if (verifier->named.items[component - SLOT_NAMED].array == SLOT_TOP) {
        Utf8 name = slot_name(verifier, component);
        bool is_class = !slot_is_array(verifier, component);
        char *text = arena_allocate(verifier->arena, name.length + 3);
        text[0] = '[';
        text[1] = 'L';
        memcpy(text + 1 + is_class, name.bytes, name.length);
        text[name.length + 2] = ';';
        SlotType array = slot_of_name(verifier, (Utf8){text, name.length + (is_class ? 3 : 1)});
        verifier->named.items[component - SLOT_NAMED].array = array;
    }
    return verifier->named.items[component - SLOT_NAMED].array;
}

SlotType slot_component(Verifier *verifier, SlotType array) {
    NamedType named = verifier->named.items[array - SLOT_NAMED];
    if (named.component == SLOT_TOP && named.name.length > 2) {
        named.component = slot_of_descriptor(verifier, named.name.bytes + 1, named.name.bytes + named.name.length);
        verifier->named.items[array - SLOT_NAMED].component = named.component;
    }
    return named.component;
}

uint32_t slot_dimensions(const Verifier *verifier, SlotType named) {
    uint32_t count = 0;
    while (slot_name(verifier, named).bytes[count] == '[') {
        count++;
    }
    return count;
}

const char *slot_description(Verifier *verifier, SlotType type) {
    static const char simple[][18] = {"top",  "integer",           "float",       "double", "long",
                                      "null", "uninitializedThis", "second half", "void"};
    if (slot_is_named(type)) {
        return arena_format(verifier->arena, "'%.*s'", UTF8_FORMAT(slot_name(verifier, type)));
    }
    return type < COUNT_OF(simple) ? simple[type]
                                   : arena_format(verifier->arena, "uninitialized %u", type - SLOT_UNINITIALIZED);
}

bool verifier_accept_answer(Verifier *verifier, Answer answer) {
    if (answer == ANSWER_NONE) {
        verifier->result.verdict = VERDICT_UNANSWERED;
    }
    return answer == ANSWER_YES;
}

// Any object passes for an interface: the check is left to each call.
static bool is_assignable_to_class(Verifier *verifier, SlotType from, Utf8 target) {
    VerifierHost *host = verifier->host;
    bool is_interface = verifier_is_ok(verifier) && verifier_accept_answer(verifier, host->is_interface(host, target));
    if (slot_is_array(verifier, from)) {
        return is_interface && (utf8_is(target, "java/lang/Cloneable") || utf8_is(target, "java/io/Serializable"));
    }
    return is_interface ||
           (verifier_is_ok(verifier) &&
            verifier_accept_answer(verifier, host->is_subclass(host, slot_name(verifier, from), target)));
}

static bool is_assignable_to_array(Verifier *verifier, SlotType from, SlotType to) {
    if (!slot_is_array(verifier, from)) {
        return false;
    }
    SlotType from_component = slot_component(verifier, from);
    SlotType to_component = slot_component(verifier, to);
    return to_component != SLOT_TOP && slot_is_assignable(verifier, from_component, to_component);
}

bool slot_is_assignable_slowly(Verifier *verifier, SlotType from, SlotType to) {
    if (!slot_is_named(to) || !slot_is_named(from)) {
        return slot_is_named(to) && from == SLOT_NULL;
    }
    if (to == SLOT_OBJECT || verifier->named.items[to - SLOT_NAMED].accepted == from) {
        return true;
    }
    bool is_assignable = slot_is_array(verifier, to) ? is_assignable_to_array(verifier, from, to)
                                                     : is_assignable_to_class(verifier, from, slot_name(verifier, to));
    if (is_assignable) {
        verifier->named.items[to - SLOT_NAMED].accepted = from;
    }
    return is_assignable;
}
