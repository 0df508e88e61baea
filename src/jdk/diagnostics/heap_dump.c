// An object's id is its distance from the heap base, and a name's or method's id is its MetaOffset.
#include "jdk/diagnostics/heap_dump.h"

#include "base/hash_map.h"
#include "gc/heap.h"
#include "gc/roots.h"
#include "jdk/diagnostics/gzip_stream.h"
#include "jdk/stack/stack_trace.h"
#include "object/field.h"
#include "object/well_known.h"
#include "os/clock.h"
#include "runtime/frame.h"
#include "runtime/loader.h"
#include "runtime/redefinition.h"
#include "thread/safepoint.h"
#include "thread/thread_list.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

enum { ID_SIZE = 8, HPROF_REFERENCE = 2, EMPTY_TRACE = 1, NATIVE_FRAME_LINE = -3 };

// A segment stays in memory until its length is known, since a compressed file cannot be patched. It ends before
// the first item that starts past SEGMENT_SIZE, or with an array of that size, whose elements are then streamed.
// A record's length has 32 bits, so a longer array than these leave room for is cut short.
#define SEGMENT_SIZE MIB
#define MAX_ARRAY_BYTES (UINT32_MAX - 2 * SEGMENT_SIZE)

typedef struct Dump {
    RootVisitor roots; // First, so that the visitor is the dump.
    Thread *self;
    FILE *file;
    bool has_preamble;
    Text pending;         // What has yet to be written.
    size_t segment_start; // In `pending`. 0 outside a segment.
    HashMap written_names;
    uint64_t frame_count;
    uint32_t thread_serial;      // Of the thread whose roots are being written, or 0.
    const char *stack_low;       // Of that thread,
    VECTOR(const char *) frames; // and the frame pointer of each activation in its trace.
} Dump;

// A dump is mostly made of these, so they spare the call where there is room for a whole word.
static inline void put(Dump *dump, uint64_t number, unsigned size) {
    Text *pending = &dump->pending;
    uint64_t big_endian = htobe64(number << (CHAR_BIT * (sizeof number - size)));
    if (LIKELY(pending->capacity - pending->length > sizeof number)) {
        memcpy(pending->bytes + pending->length, &big_endian, sizeof number);
        pending->length += size;
    } else {
        text_append_bytes(pending, (const char *)&big_endian, size);
    }
}

static void flush(Dump *dump) {
    (void)fwrite(dump->pending.bytes, 1, dump->pending.length, dump->file); // The stream remembers a failure.
    dump->pending.length = 0;
}

static void put_object(Dump *dump, Ref object) {
    put(dump, (uint64_t)object << OBJECT_ALIGNMENT_SHIFT, ID_SIZE);
}

static unsigned value_size(JavaType type) {
    return type == TYPE_REFERENCE ? ID_SIZE : 1U << type_size_shift(type);
}

// HPROF numbers the primitives as newarray does.
static void put_type(Dump *dump, JavaType type) {
    put(dump, type == TYPE_REFERENCE ? HPROF_REFERENCE : type, 1);
}

static void put_value(Dump *dump, JavaType type, const void *address) {
    if (type == TYPE_REFERENCE) {
        put_object(dump, *(const Ref *)address);
        return;
    }
    uint64_t bits = 0;
    memcpy(&bits, address, value_size(type));
    put(dump, bits, value_size(type));
}

static void begin_record(Dump *dump, unsigned kind, size_t length) {
    put(dump, kind, 1);
    put(dump, 0, 4);
    put(dump, length, 4);
}

// `bytes_to_come` more belong to it.
static void end_segment(Dump *dump, size_t bytes_to_come) {
    if (dump->segment_start != 0) {
        uint32_t length = htobe32((uint32_t)(dump->pending.length - dump->segment_start + bytes_to_come));
        memcpy(dump->pending.bytes + dump->segment_start - sizeof length, &length, sizeof length);
        dump->segment_start = 0;
    }
    flush(dump);
}

static void begin_item(Dump *dump, unsigned kind, Ref object) {
    if (dump->pending.length > SEGMENT_SIZE) {
        end_segment(dump, 0);
    }
    if (dump->segment_start == 0) {
        begin_record(dump, RECORD_SEGMENT, 0);
        dump->segment_start = dump->pending.length;
    }
    put(dump, kind, 1);
    put_object(dump, object);
}

static MetaOffset write_name(Dump *dump, MetaOffset name) {
    if (hash_map_get(&dump->written_names, name) == NULL) {
        hash_map_put(&dump->written_names, name, dump);
        const Symbol *symbol = symbol_at(name);
        begin_record(dump, RECORD_NAME, ID_SIZE + symbol->length);
        put(dump, name, ID_SIZE);
        text_append_bytes(&dump->pending, symbol->text, symbol->length);
    }
    return name;
}

// A primitive's mirror is written as an ordinary instance. A redefined class is written once, as the original.
static bool is_dumped(const Class *class) {
    return !class_is_primitive(class) && class_mirror(class) != REF_NULL && class_identity(class) == class;
}

static uint32_t class_serial(const Class *class) {
    return meta_offset(class_identity(class));
}

static void write_class_names(Class *class, void *context) {
    Dump *dump = context;
    if (!is_dumped(class)) {
        return;
    }
    write_name(dump, class->name);
    for (uint32_t i = 0; i < class->field_count; i++) {
        write_name(dump, class_field(class, i)->name);
    }
    begin_record(dump, RECORD_LOAD_CLASS, 8 + 2 * ID_SIZE);
    put(dump, class_serial(class), 4);
    put_object(dump, class_mirror(class));
    put(dump, EMPTY_TRACE, 4);
    put(dump, class->name, ID_SIZE);
}

static void write_frame(Dump *dump, TraceFrame frame) {
    const Method *method = method_at(frame.method);
    const Class *holder = method_holder(method);
    const uint8_t *source = class_attribute(holder, "SourceFile").body;
    const Symbol *file = source == NULL ? symbol_from("Unknown Source") : class_symbol(holder, read_u16(source));
    write_name(dump, method->name);
    write_name(dump, method->descriptor);
    write_name(dump, meta_offset(file));
    begin_record(dump, RECORD_FRAME, 8 + 4 * ID_SIZE);
    put(dump, ++dump->frame_count, ID_SIZE);
    put(dump, method->name, ID_SIZE);
    put(dump, method->descriptor, ID_SIZE);
    put(dump, meta_offset(file), ID_SIZE);
    put(dump, class_serial(holder), 4);
    put(dump, (uint32_t)(method_is_native(method) ? NATIVE_FRAME_LINE : method_line_number(method, frame.bci)), 4);
}

// The trace of thread n has the serial number EMPTY_TRACE + n.
static void write_trace(Dump *dump, uint32_t thread_serial, const StackTrace *trace) {
    uint64_t first_frame = dump->frame_count + 1;
    for (uint32_t i = 0; i < trace->count; i++) {
        write_frame(dump, trace->items[i]);
    }
    begin_record(dump, RECORD_TRACE, 12 + (size_t)ID_SIZE * trace->count);
    put(dump, EMPTY_TRACE + thread_serial, 4);
    put(dump, thread_serial, 4);
    put(dump, trace->count, 4);
    for (uint32_t i = 0; i < trace->count; i++) {
        put(dump, first_frame + i, ID_SIZE);
    }
}

static void write_traces(Dump *dump) {
    write_trace(dump, 0, &(StackTrace){0});
    uint32_t serial = 0;
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        if (thread->java_thread != REF_NULL) {
            HANDLE_SCOPE(dump->self);
            SCOPED_ARENA(arena);
            StackTrace trace = stack_trace_capture(dump->self, &arena, thread, UINT32_MAX);
            write_trace(dump, ++serial, &trace);
        }
    }
}

// The youngest activation whose frame has the slot, or the count of frames for a slot that is elsewhere.
static uint32_t find_frame(const Dump *dump, const Ref *slot) {
    uint32_t low = (const char *)slot < dump->stack_low ? dump->frames.count : 0;
    for (uint32_t high = dump->frames.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (dump->frames.items[middle] > (const char *)slot) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

static void write_thread_root(Dump *dump, const Ref *slot) {
    uint32_t frame = find_frame(dump, slot);
    begin_item(dump, frame < dump->frames.count ? ITEM_FRAME_ROOT : ITEM_THREAD_BLOCK_ROOT, *slot);
    put(dump, dump->thread_serial, 4);
    if (frame < dump->frames.count) {
        put(dump, frame, 4);
    }
}

static void write_root(RootVisitor *visitor, Ref *slot) { // NOLINT(readability-non-const-parameter)
    Dump *dump = (Dump *)visitor;
    if (*slot == REF_NULL) {
        return;
    }
    if (dump->thread_serial != 0) {
        write_thread_root(dump, slot);
    } else if (object_class(*slot) == well_known.class && is_dumped(mirror_class(*slot))) {
        begin_item(dump, ITEM_CLASS_ROOT, *slot);
    } else {
        begin_item(dump, ITEM_GLOBAL_ROOT, *slot);
        put(dump, (uintptr_t)slot, ID_SIZE);
    }
}

static void write_thread(Dump *dump, Thread *thread) {
    SCOPED_ARENA(arena);
    dump->stack_low = thread->stack_low;
    dump->frames = (__typeof__(dump->frames)){0};
    for (FrameWalker walker = frame_walk(thread); frame_next(&walker);) {
        VECTOR_PUSH(&arena, &dump->frames, walker.fp);
    }
    begin_item(dump, ITEM_THREAD_ROOT, thread->java_thread);
    put(dump, ++dump->thread_serial, 4);
    put(dump, EMPTY_TRACE + dump->thread_serial, 4);
    heap_roots.visit_thread(thread, &dump->roots, ROOTS_STRONG);
}

static void write_roots(Dump *dump) {
    heap_roots.visit_global(&dump->roots, ROOTS_STRONG);
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        if (thread->java_thread != REF_NULL) {
            write_thread(dump, thread);
        }
    }
}

static bool is_written(const Field *field, bool is_static) {
    return field_is_static(field) == is_static && !field_is_injected(field);
}

static void put_field_list(Dump *dump, const Class *class, bool is_static) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < class->field_count; i++) {
        count += is_written(class_field(class, i), is_static);
    }
    put(dump, count, 2);
    for (uint32_t i = 0; i < class->field_count; i++) {
        const Field *field = class_field(class, i);
        if (is_written(field, is_static)) {
            put(dump, field->name, ID_SIZE);
            put_type(dump, field->type);
            if (is_static) {
                put_value(dump, field->type, object_field(class_mirror(class), field->offset));
            }
        }
    }
}

static uint32_t instance_values_size(const Class *class) {
    uint32_t size = 0;
    for (; class != NULL; class = class_super(class)) {
        for (uint32_t i = 0; i < class->field_count; i++) {
            size += is_written(class_field(class, i), false) ? value_size(class_field(class, i)->type) : 0;
        }
    }
    return size;
}

static void write_class(Class *class, void *context) {
    Dump *dump = context;
    if (!is_dumped(class)) {
        return;
    }
    Ref mirror = class_mirror(class);
    begin_item(dump, ITEM_CLASS, mirror);
    put(dump, EMPTY_TRACE, 4);
    put_object(dump, class->super == 0 ? REF_NULL : class_mirror(class_super(class)));
    put_object(dump, class_loader(class)->object);
    put_object(dump, REF_NULL); // Signers.
    put_object(dump, object_load_ref(mirror, well_known_offsets.mirror_protection_domain));
    put_object(dump, REF_NULL); // Two reserved ids.
    put_object(dump, REF_NULL);
    put(dump, instance_values_size(class), 4);
    put(dump, 0, 2); // Constants.
    put_field_list(dump, class, true);
    put_field_list(dump, class, false);
}

static void write_instance(Dump *dump, Ref object) {
    const Class *class = object_class(object);
    begin_item(dump, ITEM_INSTANCE, object);
    put(dump, EMPTY_TRACE, 4);
    put_object(dump, class_mirror(class));
    put(dump, instance_values_size(class), 4);
    for (; class != NULL; class = class_super(class)) {
        for (uint32_t i = 0; i < class->field_count; i++) {
            const Field *field = class_field(class, i);
            if (is_written(field, false)) {
                put_value(dump, field->type, object_field(object, field->offset));
            }
        }
    }
}

static void write_array(Dump *dump, Ref array) {
    const Class *class = object_class(array);
    JavaType type = class->element_type;
    size_t length = MIN((size_t)array_length(array), MAX_ARRAY_BYTES / value_size(type));
    begin_item(dump, type == TYPE_REFERENCE ? ITEM_REFERENCE_ARRAY : ITEM_PRIMITIVE_ARRAY, array);
    put(dump, EMPTY_TRACE, 4);
    put(dump, length, 4);
    if (type == TYPE_REFERENCE) {
        put_object(dump, class_mirror(class));
    } else {
        put_type(dump, type);
    }
    bool is_streamed = length * value_size(type) > SEGMENT_SIZE;
    if (is_streamed) {
        end_segment(dump, length * value_size(type));
    }
    size_t step = value_size(type) == 1 ? SEGMENT_SIZE : 1;
    for (size_t i = 0; i < length; i += step) {
        const char *element = (const char *)array_elements(array) + (i << class->element_shift);
        if (step == 1) {
            put_value(dump, type, element);
        } else {
            text_append_bytes(&dump->pending, element, MIN(step, length - i));
        }
        if (is_streamed && dump->pending.length > SEGMENT_SIZE) {
            flush(dump);
        }
    }
}

// Everything that comes before the objects, written in the same pause as they are.
static void write_preamble(Dump *dump) {
    static const char signature[] = "JAVA PROFILE 1.0.2";
    text_append_bytes(&dump->pending, signature, sizeof signature);
    put(dump, ID_SIZE, 4);
    put(dump, (uint64_t)(clock_wall_nanos() / NANOS_PER_MILLI), 8);
    loaders_visit_classes(write_class_names, dump);
    write_traces(dump);
    loaders_visit_classes(write_class, dump);
    write_roots(dump);
}

static void write_object(Ref object, void *context) {
    Dump *dump = context;
    if (!dump->has_preamble) {
        dump->has_preamble = true;
        write_preamble(dump);
    }
    const Class *class = object_class(object);
    if (class_is_array(class)) {
        write_array(dump, object);
    } else if (class != well_known.class || class_is_primitive(mirror_class(object))) {
        write_instance(dump, object);
    }
}

static bool write_file(Dump *dump, const char *path, int gzip_level) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0) {
        return false;
    }
    dump->file = gzip_level == 0 ? fdopen(descriptor, "w") : gzip_stream_open(descriptor, gzip_level);
    if (dump->file == NULL) {
        close(descriptor);
        return false;
    }
    if (safepoint_is_held(dump->self)) {
        heap_walk(write_object, dump);
    } else {
        heap_iterate(dump->self, write_object, dump);
    }
    end_segment(dump, 0);
    begin_record(dump, RECORD_END, 0);
    flush(dump);
    text_release(&dump->pending);
    hash_map_release(&dump->written_names);
    bool is_complete = ferror(dump->file) == 0;
    return fclose(dump->file) == 0 && is_complete;
}

bool heap_dump(Thread *self, const char *path, int gzip_level, Text *report) {
    Dump dump = {.roots = {write_root}, .self = self};
    int64_t start = clock_monotonic_nanos();
    struct stat status;
    if (!write_file(&dump, path, gzip_level) || stat(path, &status) != 0) {
        int reason = errno;
        text_format(report, "Unable to create %s: %s\n", path, strerror(reason));
        errno = reason;
        return false;
    }
    int64_t millis = (clock_monotonic_nanos() - start) / NANOS_PER_MILLI;
    text_format(report, "Heap dump file created [%" PRId64 " bytes in %" PRId64 ".%03" PRId64 " secs]\n",
                status.st_size, millis / 1000, millis % 1000);
    return true;
}
