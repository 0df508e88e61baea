// Entries without a frame for small, hot methods of the class library (object/intrinsics.h).
#ifndef CORTADO_X86_INTRINSICS_ENTRIES_H
#define CORTADO_X86_INTRINSICS_ENTRIES_H

#include "object/method.h"

// An entry that handles the method's common cases and leaves the rest to `ordinary`; or `ordinary` itself.
const void *intrinsic_entry(const Method *method, const void *ordinary);

#endif
