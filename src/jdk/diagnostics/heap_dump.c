#include "jdk/diagnostics/heap_dump.h"

#include "gc/heap.h"
#include "jdk/diagnostics/hprof_roots.h"
#include "object/field.h"
#include "object/well_known.h"
#include "os/clock.h"
#include "runtime/loader.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

typedef struct Dump {
    Thread *self;
    HprofFile file;
    bool has_preamble;
} Dump;

static void write_class_names(Class *class, void *context) {
    HprofFile *file = context;
    if (!hprof_has_class(class)) {
        return;
    }
    hprof_write_name(file, class->name);
    for (uint32_t i = 0; i < class->field_count; i++) {
        hprof_write_name(file, class_field(class, i)->name);
    }
    hprof_begin_record(file, RECORD_LOAD_CLASS, 8 + 2 * ID_SIZE);
    hprof_put(file, hprof_class_serial(class), 4);
    hprof_put_object(file, class_mirror(class));
    hprof_put(file, EMPTY_TRACE, 4);
    hprof_put(file, class->name, ID_SIZE);
}

static bool is_written(const Field *field, bool is_static) {
    return field_is_static(field) == is_static && !field_is_injected(field);
}

static void put_field_list(HprofFile *file, const Class *class, bool is_static) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < class->field_count; i++) {
        count += is_written(class_field(class, i), is_static);
    }
    hprof_put(file, count, 2);
    for (uint32_t i = 0; i < class->field_count; i++) {
        const Field *field = class_field(class, i);
        if (is_written(field, is_static)) {
            hprof_put(file, field->name, ID_SIZE);
            hprof_put_type(file, field->type);
            if (is_static) {
                hprof_put_value(file, field->type, object_field(class_mirror(class), field->offset));
            }
        }
    }
}

static uint32_t instance_values_size(const Class *class) {
    uint32_t size = 0;
    for (; class != NULL; class = class_super(class)) {
        for (uint32_t i = 0; i < class->field_count; i++) {
            size += is_written(class_field(class, i), false) ? hprof_value_size(class_field(class, i)->type) : 0;
        }
    }
    return size;
}

static void write_class(Class *class, void *context) {
    HprofFile *file = context;
    if (!hprof_has_class(class)) {
        return;
    }
    Ref mirror = class_mirror(class);
    hprof_begin_item(file, ITEM_CLASS, mirror);
    hprof_put(file, EMPTY_TRACE, 4);
    hprof_put_object(file, class->super == 0 ? REF_NULL : class_mirror(class_super(class)));
    hprof_put_object(file, class_loader(class)->object);
    hprof_put_object(file, REF_NULL); // Signers.
    hprof_put_object(file, object_load_ref(mirror, well_known_offsets.mirror_protection_domain));
    hprof_put_object(file, REF_NULL); // Two reserved ids.
    hprof_put_object(file, REF_NULL);
    hprof_put(file, instance_values_size(class), 4);
    hprof_put(file, 0, 2); // Constants.
    put_field_list(file, class, true);
    put_field_list(file, class, false);
}

static void write_instance(HprofFile *file, Ref object) {
    const Class *class = object_class(object);
    hprof_begin_item(file, ITEM_INSTANCE, object);
    hprof_put(file, EMPTY_TRACE, 4);
    hprof_put_object(file, class_mirror(class));
    hprof_put(file, instance_values_size(class), 4);
    for (; class != NULL; class = class_super(class)) {
        for (uint32_t i = 0; i < class->field_count; i++) {
            const Field *field = class_field(class, i);
            if (is_written(field, false)) {
                hprof_put_value(file, field->type, object_field(object, field->offset));
            }
        }
    }
}

// Everything that comes before the objects, written in the same pause as they are.
static void write_preamble(Thread *self, HprofFile *file) {
    loaders_visit_classes(write_class_names, file);
    hprof_write_traces(self, file);
    loaders_visit_classes(write_class, file);
    hprof_write_roots(file);
}

static void write_object(Ref object, void *context) {
    Dump *dump = context;
    if (!dump->has_preamble) {
        dump->has_preamble = true;
        write_preamble(dump->self, &dump->file);
    }
    const Class *class = object_class(object);
    if (class_is_array(class)) {
        hprof_write_array(&dump->file, object);
    } else if (class != well_known.class || class_is_primitive(mirror_class(object))) {
        write_instance(&dump->file, object);
    }
}

static bool write_file(Thread *self, const char *path, int gzip_level) {
    Dump dump = {.self = self};
    if (!hprof_create(&dump.file, path, gzip_level)) {
        return false;
    }
    if (safepoint_is_held(self)) {
        heap_walk(write_object, &dump);
    } else {
        heap_iterate(self, write_object, &dump);
    }
    return hprof_close(&dump.file);
}

bool heap_dump(Thread *self, const char *path, int gzip_level, Text *report) {
    int64_t start = clock_monotonic_nanos();
    struct stat status;
    if (!write_file(self, path, gzip_level) || stat(path, &status) != 0) {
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
