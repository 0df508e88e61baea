#include "cache/code_key.h"

#include "base/flags.h"
#include "base/hash_map.h"
#include "gc/barrier_shape.h"
#include "os/process_fence.h"
#include "runtime/agent_events.h"
#include "x86/cpu.h"

#include <string.h>

// Any flag might shape generated code, except sizes, percentages and those that start like these. The collector counts
// through its barrier set.
static bool may_shape_code(const FlagSpec *flag) {
    // clang-format off
    static const char harmless[][12] = {
        "Print", "Dump", "WarmCache", "Background", "CICompiler", "Unlock", "IgnoreUn", "Display", "HeapDump",
        "ExitOn", "CrashOn", "OnError", "OnOutOf", "ErrorFile", "CreateCore", "UsePerfData", "PerfDisable",
        "MaxDirect", "MaxFDLimit", "ActiveProc", "UseContain", "ReduceSig", "DisableAtt", "StartAttach",
        "UseG1GC", "UseSerialGC", "UseParallel", "MaxGCPause", "ParallelGC", "ConcGC", "SoftRef", "DisableExpl",
        "ExplicitGC", "AlwaysPre"};
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        if (strncmp(flag->name, harmless[i], strlen(harmless[i])) == 0) {
            return false;
        }
    }
    return flag->type != FLAG_TYPE_Size && flag->type != FLAG_TYPE_Real;
}

static size_t value_size(const FlagSpec *flag) {
    return flag->type == FLAG_TYPE_Boolean ? sizeof(bool) : sizeof(int64_t);
}

static uint64_t add_flag(uint64_t key, const FlagSpec *flag) {
    key = hash_bytes_64(flag->name, strlen(flag->name), key);
    if (flag->type == FLAG_TYPE_String || flag->type == FLAG_TYPE_Lines) {
        const char *text = *(const char **)flag->value;
        return hash_bytes_64(text, text == NULL ? 0 : strlen(text), key);
    }
    return hash_bytes_64(flag->value, value_size(flag), key);
}

static bool has_default(const FlagSpec *flag) {
#define AS_DEFAULT(type, field, option, initial, help) .field = (initial),
    static const Flags defaults = {VM_FLAGS(AS_DEFAULT)};
#undef AS_DEFAULT
    const void *initial = (const char *)&defaults + ((const char *)flag->value - (const char *)&flags);
    if (flag->type == FLAG_TYPE_String || flag->type == FLAG_TYPE_Lines) {
        const char *text = *(const char **)flag->value;
        const char *initial_text = *(const char *const *)initial;
        return text == NULL || initial_text == NULL ? text == initial_text : strcmp(text, initial_text) == 0;
    }
    return memcmp(flag->value, initial, value_size(flag)) == 0;
}

uint64_t code_key(void) {
    uint32_t machine[] = {cpu_features(), barrier_set, process_fence_method() == PROCESS_FENCE_PAGE,
                          agents_can_debug()};
    uint64_t key = hash_bytes_64(machine, sizeof machine, 0);
    for (const FlagSpec *flag = flag_specs; flag < flag_specs + flag_spec_count; flag++) {
        key = !has_default(flag) && may_shape_code(flag) ? add_flag(key, flag) : key;
    }
    return key;
}
