// The types of a recording. Their ids and fields are read from the JDK's own list, so that the class library's
// events and the VM's fit in one chunk. Nothing here changes once it is loaded.
#ifndef CORTADO_RECORDER_SCHEMA_H
#define CORTADO_RECORDER_SCHEMA_H

#include "base/common.h"

// clang-format off
#define RECORDED_EVENTS(X) \
    X(EXECUTION_SAMPLE,  "jdk.ExecutionSample") \
    X(NATIVE_SAMPLE,     "jdk.NativeMethodSample") \
    X(ALLOCATION_SAMPLE, "jdk.ObjectAllocationSample") \
    X(MONITOR_ENTER,     "jdk.JavaMonitorEnter") \
    X(MONITOR_WAIT,      "jdk.JavaMonitorWait") \
    X(PARK,              "jdk.ThreadPark") \
    X(SLEEP,             "jdk.ThreadSleep") \
    X(COLLECTION,        "jdk.GarbageCollection") \
    X(PAUSE,             "jdk.GCPhasePause") \
    X(HEAP_SUMMARY,      "jdk.GCHeapSummary") \
    X(SAFEPOINT_BEGIN,   "jdk.SafepointBegin") \
    X(SAFEPOINT_END,     "jdk.SafepointEnd") \
    X(COMPILATION,       "jdk.Compilation") \
    X(DEOPTIMIZATION,    "jdk.Deoptimization") \
    X(CPU_LOAD,          "jdk.CPULoad") \
    X(VM_INFORMATION,    "jdk.JVMInformation") \
    X(DATA_LOSS,         "jdk.DataLoss") \
    X(SPIN_OUTCOMES,     "cortado.SpinOutcomes") \
    X(FENCE_MODE_CHANGE, "cortado.FenceModeChange")

#define POOLED_TYPES(X) \
    X(STRING,       "java.lang.String") \
    X(THREAD,       "java.lang.Thread") \
    X(THREAD_GROUP, "jdk.types.ThreadGroup") \
    X(CLASS,        "java.lang.Class") \
    X(LOADER,       "jdk.types.ClassLoader") \
    X(PACKAGE,      "jdk.types.Package") \
    X(MODULE,       "jdk.types.Module") \
    X(METHOD,       "jdk.types.Method") \
    X(FRAME_TYPE,   "jdk.types.FrameType") \
    X(STACK_TRACE,  "jdk.types.StackTrace")
// clang-format on

#define AS_ENUMERATOR(name, text) EVENT_##name,
typedef enum EventKind { RECORDED_EVENTS(AS_ENUMERATOR) EVENT_KIND_COUNT } EventKind;
#undef AS_ENUMERATOR
#define AS_ENUMERATOR(name, text) POOL_##name,
typedef enum PoolKind { POOLED_TYPES(AS_ENUMERATOR) POOL_KIND_COUNT } PoolKind;
#undef AS_ENUMERATOR

// Ids from here on are left to the class library's event classes.
enum { FIRST_LIBRARY_TYPE_ID = 1000 };

// Absent texts are empty.
typedef struct SchemaField {
    const char *name;
    const char *type_name;
    const char *label;
    const char *description;
    const char *annotations; // "jdk.jfr.DataAmount(BYTES), jdk.jfr.Frequency"
    const struct SchemaType *type;
    bool is_pooled;
    bool is_array;
    bool is_unsigned;
} SchemaField;

typedef struct SchemaType {
    const char *name;
    const char *super_name;
    const char *label;
    const char *description;
    const char *category; // From the top down, with commas.
    const char *annotations;
    uint64_t id;
    uint32_t index; // In schema_types.
    uint32_t field_count;
    SchemaField *fields; // An event's time, thread and stack trace included.
} SchemaType;

extern const SchemaType *event_types[EVENT_KIND_COUNT];
extern const SchemaType *pooled_types[POOL_KIND_COUNT];

// Reads the JDK's metadata.bin. False if it is damaged, or lacks a type.
MUST_CHECK bool schema_load(const uint8_t *bytes, size_t length);
const SchemaType *schema_types(uint32_t *count);
// Null if there is none.
const SchemaType *schema_find(const char *name, size_t length);
// Whether the class library knows nothing of it.
bool schema_is_own_event(const SchemaType *type);

#endif
