// Throwable.backtrace is an int[]: a TraceFrame for the origin, then one for each frame. If some of their
// classes could be unloaded, it is instead an Object[] that holds that int[] and then their mirrors.
#include "jdk/stack/stack_trace.h"

#include "base/flags.h"
#include "classfile/bytecodes.h"
#include "gc/barrier.h"
#include "gc/heap.h"
#include "jdk/entry.h"
#include "jdk/java_thread.h"
#include "jdk/values.h"
#include "runtime/allocation.h"
#include "runtime/class_unloading.h"
#include "runtime/exceptions.h"
#include "runtime/frame.h"
#include "runtime/modules.h"
#include "runtime/names.h"
#include "runtime/string_table.h"
#include "runtime/strings.h"
#include "thread/handshake.h"
#include "thread/safepoint.h"

#include <string.h>

enum { FRAMES_ON_STACK = 128, NATIVE_LINE = -2, MAX_PRINTED_CAUSES = 8 };

static JdkClass throwable_class = {.name = "java/lang/Throwable"};
static JdkField backtrace_field = {.class = &throwable_class, .name = "backtrace"};
static JdkField depth_field = {.class = &throwable_class, .name = "depth"};
static JdkClass element_class = {.name = "java/lang/StackTraceElement"};

bool method_is_hidden(const Method *method) {
    bool is_marked =
        (method->annotations & ANNOTATION_HIDDEN) != 0 || (method_holder(method)->flags & CLASS_HIDDEN) != 0;
    return is_marked && !flags.show_hidden_frames;
}

static uint32_t depth_limit(void) {
    return flags.max_stack_trace_depth == 0 ? UINT32_MAX : (uint32_t)flags.max_stack_trace_depth;
}

static void add_frame(Arena *arena, StackTrace *trace, const FrameWalker *walker) {
    VECTOR_PUSH(arena, trace, (TraceFrame){meta_offset(walker->method), walker->bci});
}

static const Class *frame_class(const StackTrace *trace, uint32_t index) {
    return method_holder(method_at(trace->items[index].method));
}

// True for at least one frame of each class that could be unloaded.
static bool needs_mirror(const StackTrace *trace, uint32_t index) {
    const Class *class = frame_class(trace, index);
    return class_can_be_unloaded(class) && (index == 0 || frame_class(trace, index - 1) != class);
}

StackTrace stack_trace_capture(Thread *self, Arena *arena, Thread *target, uint32_t max_depth) {
    StackTrace trace = {0};
    for (FrameWalker walker = frame_walk(target); trace.count < max_depth && frame_next(&walker);) {
        add_frame(arena, &trace, &walker);
        if (needs_mirror(&trace, trace.count - 1)) {
            handle_new(self, class_mirror(method_holder(walker.method)));
        }
    }
    // As on HotSpot, a thread that is blocked at a synchronized statement shows the first line inside it.
    TraceFrame *top = trace.items;
    if (target->entering != NULL && top != NULL && top->bci >= 0 &&
        method_bytecode(method_at(top->method))[top->bci] == BC_MONITORENTER) {
        top->bci++;
    }
    return trace;
}

// Steps past the frames that are making the exception. False if no frame is left.
static bool skip_construction(FrameWalker *walker, const Class *exception) {
    bool has_frame = frame_next(walker);
    while (has_frame && class_is_subtype(exception, method_holder(walker->method)) &&
           (walker->method->flags & METHOD_CONSTRUCTOR) == 0 &&
           strcmp(method_name(walker->method), "fillInStackTrace") == 0) {
        has_frame = frame_next(walker);
    }
    while (has_frame && (walker->method->flags & METHOD_CONSTRUCTOR) != 0 &&
           class_is_subtype(exception, method_holder(walker->method))) {
        has_frame = frame_next(walker);
    }
    return has_frame;
}

// Unlike array_new it raises nothing, since it serves OutOfMemoryError too.
static Ref try_new_array(Thread *self, const Class *class, uint32_t length) {
    Ref array = heap_allocate(self, class, array_size((int32_t)length, class->element_shift));
    if (array != REF_NULL) {
        OBJECT_FIELD(uint32_t, array, ARRAY_LENGTH_OFFSET) = length;
    }
    return array;
}

static Ref add_mirrors(Thread *self, Ref numbers, const StackTrace *trace) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < trace->count; i++) {
        count += needs_mirror(trace, i);
    }
    if (count == 0) {
        return numbers;
    }
    HANDLE_SCOPE(self);
    Handle kept = handle_new(self, numbers);
    Ref backtrace = try_new_array(self, well_known.object_array, 1 + count);
    if (backtrace == REF_NULL) {
        return REF_NULL;
    }
    array_store_ref(self, backtrace, 0, handle_get(kept));
    for (uint32_t i = 0; i < trace->count; i++) {
        if (needs_mirror(trace, i)) {
            array_store_ref(self, backtrace, (int32_t)count--, class_mirror(frame_class(trace, i)));
        }
    }
    return backtrace;
}

static Ref new_backtrace(Thread *self, TraceFrame origin, const StackTrace *trace) {
    Ref numbers = try_new_array(self, well_known.primitive_arrays[TYPE_INT],
                                (1 + trace->count) * (uint32_t)(sizeof(TraceFrame) / sizeof(int32_t)));
    if (numbers == REF_NULL) {
        return REF_NULL;
    }
    TraceFrame *frames = array_elements(numbers);
    frames[0] = origin;
    memcpy(frames + 1, trace->items, trace->count * sizeof(TraceFrame));
    return add_mirrors(self, numbers, trace);
}

bool throwable_fill_stack_trace(Thread *self, Handle throwable) {
    static JdkField elements_field = {.class = &throwable_class, .name = "stackTrace"};
    if (!flags.fill_stack_traces) {
        return true;
    }
    SCOPED_ARENA(arena);
    TraceFrame first_frames[FRAMES_ON_STACK];
    StackTrace trace = {first_frames, 0, FRAMES_ON_STACK};
    TraceFrame origin = {0};
    uint32_t max_depth = depth_limit();
    FrameWalker walker = frame_walk(self);
    if (skip_construction(&walker, object_class(handle_get(throwable)))) {
        if (!method_is_hidden(walker.method)) {
            origin = (TraceFrame){meta_offset(walker.method), walker.bci};
        }
        do {
            if (!method_is_hidden(walker.method)) {
                add_frame(&arena, &trace, &walker);
            }
        } while (trace.count < max_depth && frame_next(&walker));
    }
    Ref backtrace = new_backtrace(self, origin, &trace);
    jdk_set(self, handle_get(throwable), &backtrace_field, backtrace);
    jdk_set(self, handle_get(throwable), &elements_field, REF_NULL);
    JDK_FIELD(uint32_t, handle_get(throwable), &depth_field) = backtrace == REF_NULL ? 0 : trace.count;
    return true;
}

// Valid until the next safepoint. The origin lies just before the first frame.
static StackTrace backtrace_frames(Ref backtrace) {
    if (backtrace == REF_NULL) {
        return (StackTrace){0};
    }
    Ref numbers = object_class(backtrace) == well_known.object_array ? array_load_ref(backtrace, 0) : backtrace;
    size_t count = (size_t)array_length(numbers) * sizeof(int32_t) / sizeof(TraceFrame);
    return (StackTrace){.items = (TraceFrame *)array_elements(numbers) + 1, .count = (uint32_t)count - 1};
}

TraceFrame throwable_origin(Ref throwable) {
    StackTrace trace = backtrace_frames(jdk_get(throwable, &backtrace_field));
    return trace.items == NULL ? (TraceFrame){0} : trace.items[-1];
}

int32_t method_line_number(const Method *method, int32_t bci) {
    if (method->bytecode == 0) {
        return NATIVE_LINE;
    }
    Code code = method_code(method);
    return code_line_number(&code, (uint32_t)MAX(bci, 0));
}

static bool fill_whereabouts(Thread *self, Handle element, const Class *class) {
    static JdkClass loader_class = {.name = "java/lang/ClassLoader"};
    static JdkField name_of_loader = {.class = &loader_class, .name = "name"};
    static JdkField loader_name = {.class = &element_class, .name = "classLoaderName"};
    static JdkField module_name = {.class = &element_class, .name = "moduleName"};
    static JdkField module_version = {.class = &element_class, .name = "moduleVersion"};
    Ref loader = class_loader(class)->object;
    const Module *module = class_module(class);
    return (loader == REF_NULL || fill_field(self, element, &loader_name, jdk_get(loader, &name_of_loader))) &&
           (module->name == NULL ||
            fill_field(self, element, &module_name, string_intern_symbol(self, module->name))) &&
           (module->version == NULL ||
            fill_field(self, element, &module_version, string_intern_symbol(self, module->version)));
}

bool stack_trace_fill_element(Thread *self, Handle element, const Method *method, int32_t bci) {
    static JdkField class_object = {.class = &element_class, .name = "declaringClassObject"};
    static JdkField class_text = {.class = &element_class, .name = "declaringClass"};
    static JdkField method_text = {.class = &element_class, .name = "methodName"};
    static JdkField file = {.class = &element_class, .name = "fileName"};
    static JdkField line = {.class = &element_class, .name = "lineNumber"};
    const Class *class = method_holder(method);
    JDK_FIELD(int32_t, handle_get(element), &line) = method_line_number(method, bci);
    return fill_field(self, element, &class_object, class_mirror(class)) &&
           fill_field(self, element, &class_text, class_name_string(self, class)) &&
           fill_field(self, element, &method_text, string_intern_symbol(self, symbol_at(method->name))) &&
           fill_field(self, element, &file, string_from_attribute(self, class, class_attribute(class, "SourceFile"))) &&
           fill_whereabouts(self, element, class);
}

Ref stack_trace_elements(Thread *self, const StackTrace *trace) {
    Class *class = jdk_class(self, &element_class);
    if (class == NULL) {
        return REF_NULL;
    }
    HANDLE_SCOPE(self);
    Handle elements = handle_new(self, array_new_of(self, class, (int32_t)trace->count));
    Handle element = handle_new(self, REF_NULL);
    for (uint32_t i = 0; i < trace->count && handle_get(elements) != REF_NULL; i++) {
        handle_set(element, object_new(self, class));
        if (!fill_element(self, elements, i, handle_get(element)) ||
            !stack_trace_fill_element(self, element, method_at(trace->items[i].method), trace->items[i].bci)) {
            return REF_NULL;
        }
    }
    return handle_get(elements);
}

void stack_trace_append_frame(Text *text, const Method *method, int32_t bci) {
    SCOPED_ARENA(arena);
    const Class *class = method_holder(method);
    const Module *module = class_module(class);
    text_format(text, "%s.%s(", external_class_name(&arena, class), method_name(method));
    if (module->name != NULL) {
        text_format(text, "%s%s%s/", module->name->text, module->version == NULL ? "" : "@",
                    module->version == NULL ? "" : module->version->text);
    }
    Attribute source = class_attribute(class, "SourceFile");
    int32_t line = method_line_number(method, bci);
    if (line == NATIVE_LINE || source.body == NULL) {
        text_append(text, line == NATIVE_LINE ? "Native Method" : "Unknown Source");
    } else {
        Utf8 file = constant_utf8(class_pool(class), read_u16(source.body));
        text_append_bytes(text, file.bytes, file.length);
        if (line >= 0) {
            text_format(text, ":%d", line);
        }
    }
    text_append(text, ")");
}

void throwable_append_summary(Text *text, Ref throwable) {
    SCOPED_ARENA(arena);
    text_append(text, external_class_name(&arena, object_class(throwable)));
    Ref message = object_load_ref(throwable, well_known_offsets.throwable_message);
    if (message != REF_NULL) {
        text_format(text, ": %s", string_to_utf8(&arena, message));
    }
}

void throwable_append(Text *text, Ref throwable) {
    for (unsigned causes = 0; causes <= MAX_PRINTED_CAUSES; causes++) {
        text_append(text, causes == 0 ? "" : "\nCaused by: ");
        throwable_append_summary(text, throwable);
        StackTrace trace = backtrace_frames(jdk_get(throwable, &backtrace_field));
        for (uint32_t i = 0; i < trace.count; i++) {
            text_append(text, "\n\tat ");
            stack_trace_append_frame(text, method_at(trace.items[i].method), trace.items[i].bci);
        }
        Ref cause = object_load_ref(throwable, well_known_offsets.throwable_cause);
        if (cause == REF_NULL || cause == throwable) {
            return;
        }
        throwable = cause;
    }
}

static Value fill_in_stack_trace(Thread *self, Value *arguments) {
    throwable_fill_stack_trace(self, argument_handle(arguments, 0));
    return value_from_ref(arguments[0].as_ref);
}

static const VmNativeMethod throwable_natives[] = {{"fillInStackTrace", NULL, fill_in_stack_trace}};
VM_NATIVES("java/lang/Throwable", throwable_natives);

JNIEXPORT void JVM_FillInStackTrace(JNIEnv *env, jobject throwable) {
    VM_ENTRY(self, env);
    throwable_fill_stack_trace(self, jni_handle(throwable));
}

JNIEXPORT void JVM_InitStackTraceElementArray(JNIEnv *env, jobjectArray elements, jobject throwable) {
    VM_ENTRY(self, env);
    Handle backtrace = handle_new(self, jdk_get(jni_ref(throwable), &backtrace_field));
    Handle element = handle_new(self, REF_NULL);
    int32_t count = MIN(array_length(jni_ref(elements)), (int32_t)backtrace_frames(handle_get(backtrace)).count);
    for (int32_t i = 0; i < count; i++) {
        TraceFrame frame = backtrace_frames(handle_get(backtrace)).items[i];
        handle_set(element, array_load_ref(jni_ref(elements), i));
        if (!stack_trace_fill_element(self, element, method_at(frame.method), frame.bci)) {
            return;
        }
    }
}

typedef struct TraceRequest {
    Thread *self;
    Arena *arena;
    Handle threads;
    StackTrace *traces;
} TraceRequest;

static Thread *record_at(const TraceRequest *request, int32_t index) {
    Ref thread = array_load_ref(handle_get(request->threads), index);
    return thread == REF_NULL ? NULL : java_thread_record(thread);
}

static void trace_only_thread(Thread *target, void *context) {
    const TraceRequest *request = context;
    if (record_at(request, 0) == target) {
        request->traces[0] = stack_trace_capture(request->self, request->arena, target, depth_limit());
    }
}

// All traces are of one instant. One thread's stops no other.
static void trace_threads(TraceRequest *request, int32_t count) {
    if (count == 1) {
        Thread *target = record_at(request, 0);
        if (target != NULL) {
            handshake_one(request->self, target, trace_only_thread, request);
        }
        return;
    }
    safepoint_begin(request->self);
    for (int32_t i = 0; i < count; i++) {
        Thread *target = record_at(request, i);
        if (target != NULL) {
            request->traces[i] = stack_trace_capture(request->self, request->arena, target, depth_limit());
        }
    }
    safepoint_end(request->self);
}

// A thread that is not alive has no frames.
JNIEXPORT jobjectArray JVM_DumpThreads(JNIEnv *env, jclass thread_class UNUSED, jobjectArray threads) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    int32_t count = array_length(jni_ref(threads));
    StackTrace *traces = ARENA_NEW(&arena, StackTrace, count);
    trace_threads(&(TraceRequest){self, &arena, jni_handle(threads), traces}, count);
    Ref empty = stack_trace_elements(self, &(StackTrace){0});
    if (empty == REF_NULL) {
        return NULL;
    }
    Handle result = handle_new(self, array_new_of(self, object_class(empty), count));
    for (int32_t i = 0; i < count && handle_get(result) != REF_NULL; i++) {
        if (!fill_element(self, result, (size_t)i, stack_trace_elements(self, &traces[i]))) {
            return NULL;
        }
    }
    return jni_local(self, handle_get(result));
}
