// Every -XX: flag as users and management tools see it: ours from base/flags.h, and those of HotSpot that we ignore.
#ifndef CORTADO_JDK_OPTIONS_VM_FLAGS_H
#define CORTADO_JDK_OPTIONS_VM_FLAGS_H

#include "base/flags.h"
#include "base/text.h"

typedef enum FlagKind {
    FLAG_KIND_PRODUCT,
    FLAG_KIND_MANAGEABLE, // May be changed while the VM runs.
    FLAG_KIND_DIAGNOSTIC,
    FLAG_KIND_EXPERIMENTAL,
} FlagKind;

// Numbered as the management interface numbers them.
typedef enum FlagOrigin {
    FLAG_ORIGIN_DEFAULT = 1,
    FLAG_ORIGIN_COMMAND_LINE,
    FLAG_ORIGIN_MANAGEMENT,
    FLAG_ORIGIN_ENVIRONMENT,
    FLAG_ORIGIN_FILE,
    FLAG_ORIGIN_ERGONOMIC,
    FLAG_ORIGIN_ATTACH,
} FlagOrigin;

typedef struct VmFlag {
    const char *name;
    void *value;
    FlagType type;
    FlagKind kind;
    FlagOrigin origin;
    bool is_ignored;
} VmFlag;

// All of them, in no order.
VmFlag *vm_flags_all(size_t *count);
// Null if no flag has that name.
VmFlag *vm_flag_find(const char *name, size_t length);
// The same for a flag that is known to exist.
VmFlag *vm_flag_named(const char *name);
// Diagnostic and experimental flags can be set and seen only then.
bool vm_flag_is_unlocked(const VmFlag *flag);
// False if the text is no value of the flag's type. Booleans are "true" and "false".
MUST_CHECK bool vm_flag_set(VmFlag *flag, const char *text, FlagOrigin origin);
// Appends the flag as an option would set it: "-XX:+Name" or "-XX:Name=value".
void vm_flag_append_option(const VmFlag *flag, Text *out);
// Appends the options for all flags that were set, on one line.
void vm_flags_append_changed(Text *out);
// Appends the table of -XX:+PrintFlagsFinal.
void vm_flags_append_table(Text *out);

// Reads a decimal or hexadecimal number with an optional k, m, g or t. False if it is malformed or too large.
MUST_CHECK bool size_parse(const char *text, uint64_t *size);

#endif
