// Tells apart the settings under which one build generates different code from the same classes.
#ifndef CORTADO_CACHE_CODE_KEY_H
#define CORTADO_CACHE_CODE_KEY_H

#include "base/common.h"

// Covers the processor's features, the barrier set, the kind of fence, a debugger and the flags. All are settled once
// the heap and the threads are initialised.
uint64_t code_key(void);

#endif
