// jdk.internal.perf.Perf: memory for the library's own counters, and its view of other processes' counters.
#include "jdk/diagnostics/perf_data.h"
#include "jdk/entry.h"
#include "jdk/lookup.h"
#include "os/clock.h"
#include "runtime/exceptions.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// A direct buffer over memory that the caller keeps. Null means an exception is pending.
static Ref wrap_memory(Thread *self, void *memory, int32_t size) {
    static JdkClass buffer_class = {.name = "java/nio/DirectByteBuffer"};
    static JdkMethod constructor = {.class = &buffer_class, .name = "<init>", .descriptor = "(JI)V"};
    HANDLE_SCOPE(self);
    Handle buffer = handle_new(self, jdk_new(self, &buffer_class));
    if (handle_get(buffer) != REF_NULL) {
        jdk_call(self, &constructor, buffer, (int64_t)(intptr_t)memory, size);
    }
    return exception_is_pending(self) ? REF_NULL : handle_get(buffer);
}

// createLong(String name, int variability, int units, long value)
static Value create_long(Thread *self, Value *arguments) {
    int64_t *counter = allocate_zeroed(sizeof *counter);
    *counter = arguments[4].as_long;
    return value_from_ref(wrap_memory(self, counter, sizeof *counter));
}

// createByteArray(String name, int variability, int units, byte[] value, int maxLength)
static Value create_byte_array(Thread *self, Value *arguments) {
    Ref value = arguments[4].as_ref;
    int32_t size = MAX(arguments[5].as_int, 1);
    if (value == REF_NULL) {
        exception_raise_plain(self, EXCEPTION_NULL_POINTER);
        return value_from_ref(REF_NULL);
    }
    void *bytes = memcpy(allocate_zeroed((size_t)size), array_elements(value), (size_t)MIN(size, array_length(value)));
    return value_from_ref(wrap_memory(self, bytes, size));
}

// attach(String user, int process, int mode)
static Value attach(Thread *self, Value *arguments) {
    size_t size;
    void *memory = perf_data_map(arguments[2].as_int == 0 ? getpid() : arguments[2].as_int, &size);
    if (memory == NULL) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "Process not found");
        return value_from_ref(REF_NULL);
    }
    return value_from_ref(wrap_memory(self, memory, (int32_t)size));
}

static Value detach(Thread *self UNUSED, Value *arguments) {
    static JdkClass buffer_class = {.name = "java/nio/Buffer"};
    static JdkField address = {.class = &buffer_class, .name = "address"};
    static JdkField capacity = {.class = &buffer_class, .name = "capacity"};
    Ref buffer = arguments[1].as_ref;
    munmap(JDK_FIELD(void *, buffer, &address), JDK_FIELD(uint32_t, buffer, &capacity));
    return value_from_int(0);
}

static Value read_counter(Thread *self UNUSED, Value *arguments UNUSED) {
    return value_from_long(clock_monotonic_nanos());
}

static Value read_frequency(Thread *self UNUSED, Value *arguments UNUSED) {
    return value_from_long(NANOS_PER_SECOND);
}

static Value register_natives(Thread *self UNUSED, Value *arguments UNUSED) {
    return value_from_int(0);
}

static const VmNativeMethod perf_natives[] = {
    {"registerNatives", NULL, register_natives},
    {"createLong", NULL, create_long},
    {"createByteArray", NULL, create_byte_array},
    {"highResCounter", NULL, read_counter},
    {"highResFrequency", NULL, read_frequency},
    {"attach", NULL, attach},
    {"detach", NULL, detach},
};
VM_NATIVES("jdk/internal/perf/Perf", perf_natives);
