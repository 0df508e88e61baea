#include "jdk/diagnostics/hprof.h"

#include "jdk/diagnostics/gzip_stream.h"
#include "object/object.h"
#include "os/clock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HPROF_REFERENCE = 2 };

// A segment stays in memory until its length is known, since a compressed file cannot be patched. It ends before
// the first item that starts past SEGMENT_SIZE, or with an array of that size, whose elements are then streamed.
// A record's length has 32 bits, so a longer array than these leave room for is cut short.
#define SEGMENT_SIZE MIB
#define MAX_ARRAY_BYTES (UINT32_MAX - 2 * SEGMENT_SIZE)

static void flush(HprofFile *file) {
    (void)fwrite(file->pending.bytes, 1, file->pending.length, file->stream); // The stream remembers a failure.
    file->pending.length = 0;
}

// HPROF numbers the primitives as newarray does.
void hprof_put_type(HprofFile *file, JavaType type) {
    hprof_put(file, type == TYPE_REFERENCE ? HPROF_REFERENCE : type, 1);
}

void hprof_begin_record(HprofFile *file, unsigned kind, size_t length) {
    hprof_put(file, kind, 1);
    hprof_put(file, 0, 4);
    hprof_put(file, length, 4);
}

// `bytes_to_come` more belong to it.
static void end_segment(HprofFile *file, size_t bytes_to_come) {
    if (file->segment_start != 0) {
        uint32_t length = htobe32((uint32_t)(file->pending.length - file->segment_start + bytes_to_come));
        memcpy(file->pending.bytes + file->segment_start - sizeof length, &length, sizeof length);
        file->segment_start = 0;
    }
    flush(file);
}

void hprof_begin_item(HprofFile *file, unsigned kind, Ref object) {
    if (file->pending.length > SEGMENT_SIZE) {
        end_segment(file, 0);
    }
    if (file->segment_start == 0) {
        hprof_begin_record(file, RECORD_SEGMENT, 0);
        file->segment_start = file->pending.length;
    }
    hprof_put(file, kind, 1);
    hprof_put_object(file, object);
}

void hprof_write_name(HprofFile *file, MetaOffset name) {
    if (hash_map_get(&file->written_names, name) == NULL) {
        hash_map_put(&file->written_names, name, file);
        const Symbol *symbol = symbol_at(name);
        hprof_begin_record(file, RECORD_NAME, ID_SIZE + symbol->length);
        hprof_put(file, name, ID_SIZE);
        text_append_bytes(&file->pending, symbol->text, symbol->length);
    }
}

void hprof_write_array(HprofFile *file, Ref array) {
    const Class *class = object_class(array);
    JavaType type = class->element_type;
    size_t length = MIN((size_t)array_length(array), MAX_ARRAY_BYTES / hprof_value_size(type));
    hprof_begin_item(file, type == TYPE_REFERENCE ? ITEM_REFERENCE_ARRAY : ITEM_PRIMITIVE_ARRAY, array);
    hprof_put(file, EMPTY_TRACE, 4);
    hprof_put(file, length, 4);
    if (type == TYPE_REFERENCE) {
        hprof_put_object(file, class_mirror(class));
    } else {
        hprof_put_type(file, type);
    }
    bool is_streamed = length * hprof_value_size(type) > SEGMENT_SIZE;
    if (is_streamed) {
        end_segment(file, length * hprof_value_size(type));
    }
    size_t step = hprof_value_size(type) == 1 ? SEGMENT_SIZE : 1;
    for (size_t i = 0; i < length; i += step) {
        const char *element = (const char *)array_elements(array) + (i << class->element_shift);
        if (step == 1) {
            hprof_put_value(file, type, element);
        } else {
            text_append_bytes(&file->pending, element, MIN(step, length - i));
        }
        if (is_streamed && file->pending.length > SEGMENT_SIZE) {
            flush(file);
        }
    }
}

bool hprof_create(HprofFile *file, const char *path, int gzip_level) {
    static const char signature[] = "JAVA PROFILE 1.0.2";
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0) {
        return false;
    }
    *file = (HprofFile){.stream = gzip_level == 0 ? fdopen(descriptor, "w") : gzip_stream_open(descriptor, gzip_level)};
    if (file->stream == NULL) {
        close(descriptor);
        return false;
    }
    text_append_bytes(&file->pending, signature, sizeof signature);
    hprof_put(file, ID_SIZE, 4);
    hprof_put(file, (uint64_t)(clock_wall_nanos() / NANOS_PER_MILLI), 8);
    return true;
}

bool hprof_close(HprofFile *file) {
    end_segment(file, 0);
    hprof_begin_record(file, RECORD_END, 0);
    flush(file);
    text_release(&file->pending);
    hash_map_release(&file->written_names);
    bool is_complete = ferror(file->stream) == 0;
    return fclose(file->stream) == 0 && is_complete;
}
