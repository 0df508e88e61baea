#include "jdk/diagnostics/hprof_roots.h"

#include "gc/heap.h"
#include "gc/roots.h"
#include "jdk/stack/stack_trace.h"
#include "object/well_known.h"
#include "runtime/frame.h"
#include "thread/thread_list.h"

enum { NATIVE_FRAME_LINE = -3 };

typedef struct RootWriter {
    RootVisitor visitor; // First, so that the visitor is the writer.
    HprofFile *file;
    uint32_t thread_serial;      // Of the thread whose roots are being written, or 0.
    const char *stack_low;       // Of that thread,
    VECTOR(const char *) frames; // and the frame pointer of each activation in its trace.
} RootWriter;

static void write_frame(HprofFile *file, TraceFrame frame, uint64_t id) {
    const Method *method = method_at(frame.method);
    const Class *holder = method_holder(method);
    const uint8_t *source = class_attribute(holder, "SourceFile").body;
    const Symbol *source_name = source == NULL ? symbol_from("Unknown Source") : class_symbol(holder, read_u16(source));
    hprof_write_name(file, method->name);
    hprof_write_name(file, method->descriptor);
    hprof_write_name(file, meta_offset(source_name));
    hprof_begin_record(file, RECORD_FRAME, 8 + 4 * ID_SIZE);
    hprof_put(file, id, ID_SIZE);
    hprof_put(file, method->name, ID_SIZE);
    hprof_put(file, method->descriptor, ID_SIZE);
    hprof_put(file, meta_offset(source_name), ID_SIZE);
    hprof_put(file, hprof_class_serial(holder), 4);
    hprof_put(file, (uint32_t)(method_is_native(method) ? NATIVE_FRAME_LINE : method_line_number(method, frame.bci)),
              4);
}

// The trace of thread n has the serial number EMPTY_TRACE + n.
static void write_trace(HprofFile *file, uint32_t thread_serial, const StackTrace *trace, uint64_t first_frame) {
    for (uint32_t i = 0; i < trace->count; i++) {
        write_frame(file, trace->items[i], first_frame + i);
    }
    hprof_begin_record(file, RECORD_TRACE, 12 + (size_t)ID_SIZE * trace->count);
    hprof_put(file, EMPTY_TRACE + thread_serial, 4);
    hprof_put(file, thread_serial, 4);
    hprof_put(file, trace->count, 4);
    for (uint32_t i = 0; i < trace->count; i++) {
        hprof_put(file, first_frame + i, ID_SIZE);
    }
}

void hprof_write_traces(Thread *self, HprofFile *file) {
    write_trace(file, 0, &(StackTrace){0}, 0);
    uint64_t next_frame = 1;
    uint32_t serial = 0;
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        if (thread->java_thread != REF_NULL) {
            HANDLE_SCOPE(self);
            SCOPED_ARENA(arena);
            StackTrace trace = stack_trace_capture(self, &arena, thread, UINT32_MAX);
            write_trace(file, ++serial, &trace, next_frame);
            next_frame += trace.count;
        }
    }
}

// The youngest activation whose frame has the slot, or the count of frames for a slot that is elsewhere.
static uint32_t find_frame(const RootWriter *writer, const Ref *slot) {
    uint32_t low = (const char *)slot < writer->stack_low ? writer->frames.count : 0;
    for (uint32_t high = writer->frames.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (writer->frames.items[middle] > (const char *)slot) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

static void write_thread_root(RootWriter *writer, const Ref *slot) {
    uint32_t frame = find_frame(writer, slot);
    hprof_begin_item(writer->file, frame < writer->frames.count ? ITEM_FRAME_ROOT : ITEM_THREAD_BLOCK_ROOT, *slot);
    hprof_put(writer->file, writer->thread_serial, 4);
    if (frame < writer->frames.count) {
        hprof_put(writer->file, frame, 4);
    }
}

static void write_root(RootVisitor *visitor, Ref *slot) { // NOLINT(readability-non-const-parameter)
    RootWriter *writer = (RootWriter *)visitor;
    if (*slot == REF_NULL) {
        return;
    }
    if (writer->thread_serial != 0) {
        write_thread_root(writer, slot);
    } else if (object_class(*slot) == well_known.class && hprof_has_class(mirror_class(*slot))) {
        hprof_begin_item(writer->file, ITEM_CLASS_ROOT, *slot);
    } else {
        hprof_begin_item(writer->file, ITEM_GLOBAL_ROOT, *slot);
        hprof_put(writer->file, (uintptr_t)slot, ID_SIZE);
    }
}

static void write_thread(RootWriter *writer, Thread *thread) {
    SCOPED_ARENA(arena);
    writer->stack_low = thread->stack_low;
    writer->frames = (__typeof__(writer->frames)){0};
    for (FrameWalker walker = frame_walk(thread); frame_next(&walker);) {
        VECTOR_PUSH(&arena, &writer->frames, walker.fp);
    }
    hprof_begin_item(writer->file, ITEM_THREAD_ROOT, thread->java_thread);
    hprof_put(writer->file, ++writer->thread_serial, 4);
    hprof_put(writer->file, EMPTY_TRACE + writer->thread_serial, 4);
    heap_roots.visit_thread(thread, &writer->visitor, ROOTS_STRONG);
}

void hprof_write_roots(HprofFile *file) {
    RootWriter writer = {.visitor = {write_root}, .file = file};
    heap_roots.visit_global(&writer.visitor, ROOTS_STRONG);
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        if (thread->java_thread != REF_NULL) {
            write_thread(&writer, thread);
        }
    }
}
