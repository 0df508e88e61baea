// Carries out one -XX: option.
#ifndef CORTADO_JDK_OPTIONS_FLAG_OPTION_H
#define CORTADO_JDK_OPTIONS_FLAG_OPTION_H

#include "jdk/options/vm_flags.h"

// `setting` is what follows "-XX:". On failure, says why on stderr.
MUST_CHECK bool flag_option_apply(const char *setting, FlagOrigin origin, bool ignore_unknown);

#endif
