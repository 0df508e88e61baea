// Where the references are in a frame with the layout of runtime/frame.h. The answer for each place
// that a collection has seen is kept with the method.
#ifndef CORTADO_RUNTIME_REFERENCE_MAPS_H
#define CORTADO_RUNTIME_REFERENCE_MAPS_H

#include "runtime/frame.h"

// Visits those among its locals and operands. If it `calls_java`, the arguments of its current
// instruction have left the stack. Reaches no safepoint, and may run on several threads at once.
void reference_maps_visit(void *fp, bool calls_java, RootVisitor *visitor);

#endif
