// Carries out -Xlog.
#ifndef CORTADO_JDK_OPTIONS_LOG_OPTION_H
#define CORTADO_JDK_OPTIONS_LOG_OPTION_H

#include "base/common.h"

// `configuration` is [selections][:[output][:[decorators][:output-options]]]. On failure, says why on stderr.
MUST_CHECK bool log_option_apply(const char *configuration);

#endif
