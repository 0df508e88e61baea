// One table maps each option's spelling to the function that carries it out.
#ifndef CORTADO_JDK_OPTIONS_OPTION_TABLE_H
#define CORTADO_JDK_OPTIONS_OPTION_TABLE_H

#include "jdk/options/option_sources.h"

// Returns a JNI status, having explained a failure.
jint option_table_apply(const Option *option);

#endif
