#include "base/flags.h"

#include <string.h>

#define AS_DEFAULT(type, field, option, initial, help) .field = (initial),
Flags flags = {VM_FLAGS(AS_DEFAULT)};
#undef AS_DEFAULT

#define AS_SPEC(type, field, option, initial, help) {option, help, FLAG_TYPE_##type, &flags.field},
const FlagSpec flag_specs[] = {VM_FLAGS(AS_SPEC)};
#undef AS_SPEC

const size_t flag_spec_count = COUNT_OF(flag_specs);

const FlagSpec *flag_find(const char *name, size_t length) {
    for (size_t i = 0; i < flag_spec_count; i++) {
        if (strncmp(flag_specs[i].name, name, length) == 0 && flag_specs[i].name[length] == '\0') {
            return &flag_specs[i];
        }
    }
    return NULL;
}
