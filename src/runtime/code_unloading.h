// Throws away compiled code that names a dead object or a dying class.
#ifndef CORTADO_RUNTIME_CODE_UNLOADING_H
#define CORTADO_RUNTIME_CODE_UNLOADING_H

#include "runtime/compiled_code.h"

// In a pause, after marking and before the classes are freed.
void code_unload(RootVisitor *liveness, bool are_classes_dying);

#endif
