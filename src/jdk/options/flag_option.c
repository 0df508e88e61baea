#include "jdk/options/flag_option.h"

#include "jdk/options/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct Range {
    char name[32];
    int64_t least;
    int64_t greatest;
} Range;

static const Range ranges[] = {
    {"ActiveProcessorCount", -1, INT32_MAX},
    {"HeapDumpGzipLevel", 0, 9},
    {"InitialRAMPercentage", 0, 100},
    {"MaxJavaStackTraceDepth", 0, INT32_MAX / 2},
    {"MaxRAMPercentage", 0, 100},
    {"MinRAMPercentage", 0, 100},
    {"ThreadStackSize", 0, 1048576},
    {"TieredStopAtLevel", 0, 4},
    {"MaxRAMFraction", 1, INT64_MAX},
    {"MinRAMFraction", 1, INT64_MAX},
    {"InitialRAMFraction", 1, INT64_MAX},
    {"StressGCInterval", 0, INT32_MAX},
};

static bool check_range(const VmFlag *flag) {
    for (const Range *range = ranges; range < ranges + COUNT_OF(ranges); range++) {
        if (strcmp(range->name, flag->name) != 0) {
            continue;
        }
        if (flag->type == FLAG_TYPE_Real) {
            double value = *(FlagReal *)flag->value;
            return (value >= (double)range->least && value <= (double)range->greatest) ||
                   options_error("double %s=%f is outside the allowed range [ %f ... %f ]", flag->name, value,
                                 (double)range->least, (double)range->greatest);
        }
        int64_t value = *(FlagInteger *)flag->value;
        return (value >= range->least && value <= range->greatest) ||
               options_error("intx %s=%" PRId64 " is outside the allowed range [ %" PRId64 " ... %" PRId64 " ]",
                             flag->name, value, range->least, range->greatest);
    }
    return true;
}

static bool has_pair(const char *name, const char *pair) {
    const char case_bit = 'a' ^ 'A';
    for (; name[0] != '\0'; name++) {
        if ((((name[0] ^ pair[0]) | (name[1] ^ pair[1])) & ~case_bit) == 0) {
            return true;
        }
    }
    return false;
}

// The share of neighbouring pairs of letters that the two names have in common, in percent.
static size_t similarity(const char *written, size_t length, const char *name) {
    size_t pairs = strlen(name) - 1;
    if (length > 2 * pairs) {
        return 0;
    }
    size_t common = 0;
    for (size_t i = 0; i + 1 < length; i++) {
        common += has_pair(name, written + i);
    }
    return 200 * MIN(common, pairs) / (length - 1 + pairs);
}

static void suggest(const char *written, size_t length) {
    size_t count;
    const VmFlag *all = vm_flags_all(&count);
    const VmFlag *best = NULL;
    size_t best_score = 69;
    for (size_t i = 0; i < count && length > 1; i++) {
        size_t score = similarity(written, length, all[i].name);
        if (score > best_score && vm_flag_is_unlocked(&all[i])) {
            best = &all[i];
            best_score = score;
        }
    }
    if (best != NULL) {
        bool is_boolean = best->type == FLAG_TYPE_Boolean;
        fprintf(stderr, "Did you mean '%s%s%s'? ", is_boolean ? "(+/-)" : "", best->name, is_boolean ? "" : "=<value>");
    }
}

static bool refuse_locked(const VmFlag *flag) {
    bool is_diagnostic = flag->kind == FLAG_KIND_DIAGNOSTIC;
    return options_error("Error: VM option '%s' is %s and must be enabled via -XX:+Unlock%sVMOptions.\n"
                         "Error: The unlock option must precede '%s'.",
                         flag->name, is_diagnostic ? "diagnostic" : "experimental",
                         is_diagnostic ? "Diagnostic" : "Experimental", flag->name);
}

bool flag_option_apply(const char *setting, FlagOrigin origin, bool ignore_unknown) {
    bool has_sign = setting[0] == '+' || setting[0] == '-';
    const char *name = setting + has_sign;
    size_t length = strcspn(name, "=");
    length -= length > 0 && name[length] == '=' && name[length - 1] == ':';
    VmFlag *flag = vm_flag_find(name, length);
    if (flag == NULL) {
        if (!ignore_unknown) {
            options_error("Unrecognized VM option '%s'", name);
            suggest(name, length);
        }
        return ignore_unknown;
    }
    if (!vm_flag_is_unlocked(flag)) {
        return ignore_unknown || refuse_locked(flag);
    }
    if (has_sign != (flag->type == FLAG_TYPE_Boolean)) {
        return options_error("%s VM option '%s'", has_sign ? "Unexpected +/- setting in" : "Missing +/- setting for",
                             name);
    }
    const char *rest = name + length;
    bool is_set = has_sign ? *rest == '\0' && vm_flag_set(flag, setting[0] == '+' ? "true" : "false", origin)
                           : *rest != '\0' && vm_flag_set(flag, rest + 1 + (strncmp(rest, ":=", 2) == 0), origin);
    return (is_set && check_range(flag)) || options_error("Improperly specified VM option '%s'", name);
}
