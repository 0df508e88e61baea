// Tells a method from whatever else may lie at an offset that comes from outside, or from a stack in motion.
#ifndef CORTADO_RUNTIME_DOUBTFUL_METHOD_H
#define CORTADO_RUNTIME_DOUBTFUL_METHOD_H

#include "object/method.h"

// Null unless a method of a loaded class starts there. Safe in a signal handler.
const Method *doubtful_method_at(MetaOffset offset);

#endif
