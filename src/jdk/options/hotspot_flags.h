// Every -XX: flag of HotSpot 17. One that is not also in base/flags.h is accepted and has no effect.
#ifndef CORTADO_JDK_OPTIONS_HOTSPOT_FLAGS_H
#define CORTADO_JDK_OPTIONS_HOTSPOT_FLAGS_H

#include "jdk/options/vm_flags.h"

typedef struct HotSpotFlagGroup {
    FlagKind kind;
    FlagType type;
    const char *words; // "Name " or "Name=default ". Without a default, a flag is false, 0 or empty.
} HotSpotFlagGroup;

extern const HotSpotFlagGroup hotspot_flag_groups[];
extern const size_t hotspot_flag_group_count;

#endif
