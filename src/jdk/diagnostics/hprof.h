// Writes the records and items of an HPROF file. An object's id is its distance from the heap base, and a name's id is
// its MetaOffset.
#ifndef CORTADO_JDK_DIAGNOSTICS_HPROF_H
#define CORTADO_JDK_DIAGNOSTICS_HPROF_H

#include "base/hash_map.h"
#include "base/text.h"
#include "object/class.h"
#include "runtime/redefinition.h"

#include <endian.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    RECORD_NAME = 0x01,
    RECORD_LOAD_CLASS = 0x02,
    RECORD_FRAME = 0x04,
    RECORD_TRACE = 0x05,
    RECORD_SEGMENT = 0x1c,
    RECORD_END = 0x2c,
    ITEM_GLOBAL_ROOT = 0x01,
    ITEM_FRAME_ROOT = 0x03,
    ITEM_CLASS_ROOT = 0x05,
    ITEM_THREAD_BLOCK_ROOT = 0x06,
    ITEM_THREAD_ROOT = 0x08,
    ITEM_CLASS = 0x20,
    ITEM_INSTANCE = 0x21,
    ITEM_REFERENCE_ARRAY = 0x22,
    ITEM_PRIMITIVE_ARRAY = 0x23,
};

enum { ID_SIZE = 8, EMPTY_TRACE = 1 };

typedef struct HprofFile {
    FILE *stream;
    Text pending;         // What has yet to be written.
    size_t segment_start; // In `pending`. 0 outside a segment.
    HashMap written_names;
} HprofFile;

// Fails if the file exists. Level 0 means no compression. Both leave the reason for a failure in errno.
MUST_CHECK bool hprof_create(HprofFile *file, const char *path, int gzip_level);
MUST_CHECK bool hprof_close(HprofFile *file);

// All other records come before the first item.
void hprof_begin_record(HprofFile *file, unsigned kind, size_t length);
void hprof_write_name(HprofFile *file, MetaOffset name); // Unless it has been written.
void hprof_begin_item(HprofFile *file, unsigned kind, Ref object);
void hprof_put_type(HprofFile *file, JavaType type);
void hprof_write_array(HprofFile *file, Ref array);

// A dump is mostly made of these, so they spare the call where there is room for a whole word.
static inline void hprof_put(HprofFile *file, uint64_t number, unsigned size) {
    Text *pending = &file->pending;
    uint64_t big_endian = htobe64(number << (CHAR_BIT * (sizeof number - size)));
    if (LIKELY(pending->capacity - pending->length > sizeof number)) {
        memcpy(pending->bytes + pending->length, &big_endian, sizeof number);
        pending->length += size;
    } else {
        text_append_bytes(pending, (const char *)&big_endian, size);
    }
}

static inline void hprof_put_object(HprofFile *file, Ref object) {
    hprof_put(file, (uint64_t)object << OBJECT_ALIGNMENT_SHIFT, ID_SIZE);
}

static inline unsigned hprof_value_size(JavaType type) {
    return type == TYPE_REFERENCE ? ID_SIZE : 1U << type_size_shift(type);
}

static inline void hprof_put_value(HprofFile *file, JavaType type, const void *address) {
    if (type == TYPE_REFERENCE) {
        hprof_put_object(file, *(const Ref *)address);
        return;
    }
    uint64_t bits = 0;
    memcpy(&bits, address, hprof_value_size(type));
    hprof_put(file, bits, hprof_value_size(type));
}

// A primitive's mirror is written as an ordinary instance. A redefined class is written once, as the original.
static inline bool hprof_has_class(const Class *class) {
    return !class_is_primitive(class) && class_mirror(class) != REF_NULL && class_identity(class) == class;
}

static inline uint32_t hprof_class_serial(const Class *class) {
    return meta_offset(class_identity(class));
}

#endif
