// The references that compiled code has taken to be constant, each with the object that it was read from.
// Marking does not trace compiled code, and need not: the code can only use a constant for as long as the program can
// reach the object that held it. But a final or stable field can be overwritten all the same, as through Unsafe, and
// the code then goes on with the old value, which it may store anywhere. So a holder keeps what was read from it alive.
#ifndef CORTADO_RUNTIME_FOLDED_REFERENCES_H
#define CORTADO_RUNTIME_FOLDED_REFERENCES_H

#include "gc/roots.h"

// The caller is active. Reaches no safepoint.
void folded_reference_add(Ref holder, Ref value);

// The rest are for a pause. A collection that moves objects takes both ends as roots.
void folded_references_visit(RootVisitor *visitor, RootScope scope);
// HeapRoots.visit_dependents.
bool folded_references_keep_values(RootVisitor *liveness, RootVisitor *keep);
void folded_references_forget_dead(RootVisitor *liveness);

#endif
