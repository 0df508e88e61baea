#include "jdk/recording/event_bytes.h"

#include "recorder/encoding.h"

#include <string.h>

typedef struct AddedMember {
    const char *name;
    const char *descriptor;
    uint16_t access;
} AddedMember;

static const AddedMember added_fields[] = {
    {EVENT_HANDLER_FIELD, EVENT_HANDLER_DESCRIPTOR, ACCESS_PRIVATE | ACCESS_STATIC},
    {"startTime", "J", ACCESS_PRIVATE | ACCESS_TRANSIENT},
    {"duration", "J", ACCESS_PRIVATE | ACCESS_TRANSIENT},
};

// They need no code: the library replaces each, and keeps only its name and access.
static const AddedMember added_methods[] = {
    {"begin", "()V", ACCESS_PUBLIC},     {"end", "()V", ACCESS_PUBLIC},          {"commit", "()V", ACCESS_PUBLIC},
    {"isEnabled", "()Z", ACCESS_PUBLIC}, {"shouldCommit", "()Z", ACCESS_PUBLIC},
};

enum {
    POOL_COUNT_POSITION = 8,
    MEMBER_HEAD_SIZE = 6, // Access, name and descriptor.
    CLASS_HEAD_SIZE = 8,  // Access, this, super and the count of interfaces.
    ADDED_CONSTANTS = 2 * (COUNT_OF(added_fields) + COUNT_OF(added_methods)),
};

void event_bytes_open_methods(Arena *arena, const ClassFile *file, ClassBytes *bytes) {
    uint8_t *copy = memcpy(arena_allocate(arena, bytes->length), bytes->bytes, bytes->length);
    for (uint32_t i = 0; i < file->method_count; i++) {
        copy[file->methods[i].attributes - MEMBER_HEAD_SIZE + 1] &= (uint8_t)~ACCESS_FINAL;
    }
    bytes->bytes = copy;
}

static bool is_text(const ClassFile *file, uint32_t index, const char *text) {
    Utf8 utf8 = constant_utf8(file->pool, index);
    return utf8.length == strlen(text) && memcmp(utf8.bytes, text, utf8.length) == 0;
}

static bool clashes(const ClassFile *file, const MemberInfo *members, uint32_t count, const AddedMember *added) {
    for (uint32_t i = 0; i < count; i++) {
        if (is_text(file, members[i].name_index, added->name) &&
            (added->descriptor[0] != '(' || is_text(file, members[i].descriptor_index, added->descriptor))) {
            return true;
        }
    }
    return false;
}

static void put_utf8(Text *out, const char *text) {
    put_byte(out, CONSTANT_UTF8);
    put_big_endian(out, strlen(text), 2);
    text_append(out, text);
}

static void put_part(Text *out, const ClassFile *file, uint32_t start, uint32_t end) {
    text_append_bytes(out, (const char *)file->pool.bytes + start, end - start);
}

// The count of all, then the new members. Their names and descriptors follow one another from `*constant` on.
static void put_members(Text *out, uint32_t earlier, const AddedMember *added, size_t count, uint32_t *constant) {
    put_big_endian(out, earlier + count, 2);
    for (size_t i = 0; i < count; i++) {
        put_big_endian(out, added[i].access | ACCESS_SYNTHETIC, 2);
        put_big_endian(out, (*constant)++, 2);
        put_big_endian(out, (*constant)++, 2);
        put_big_endian(out, 0, 2);
    }
}

bool event_bytes_add_members(const ClassFile *file, Text *out) {
    uint32_t constant = read_u16(file->pool.bytes + POOL_COUNT_POSITION);
    if (MAX(constant, MAX(file->field_count, file->method_count)) + ADDED_CONSTANTS > UINT16_MAX) {
        return false;
    }
    uint32_t pool_end = file->interfaces - CLASS_HEAD_SIZE;
    uint32_t fields = file->interfaces + (2 * file->interface_count);
    uint32_t methods =
        (file->method_count == 0 ? file->attributes : file->methods[0].attributes - MEMBER_HEAD_SIZE) - 2;
    put_part(out, file, 0, POOL_COUNT_POSITION);
    put_big_endian(out, constant + ADDED_CONSTANTS, 2);
    put_part(out, file, POOL_COUNT_POSITION + 2, pool_end);
    for (size_t i = 0; i < ADDED_CONSTANTS / 2; i++) {
        bool is_field = i < COUNT_OF(added_fields);
        const AddedMember *added = is_field ? &added_fields[i] : &added_methods[i - COUNT_OF(added_fields)];
        if (is_field ? clashes(file, file->fields, file->field_count, added)
                     : clashes(file, file->methods, file->method_count, added)) {
            return false;
        }
        put_utf8(out, added->name);
        put_utf8(out, added->descriptor);
    }
    put_part(out, file, pool_end, fields);
    put_members(out, file->field_count, added_fields, COUNT_OF(added_fields), &constant);
    put_part(out, file, fields + 2, methods);
    put_members(out, file->method_count, added_methods, COUNT_OF(added_methods), &constant);
    put_part(out, file, methods + 2, file->length);
    return true;
}
