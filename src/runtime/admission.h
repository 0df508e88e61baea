// Whether a class may extend and implement its supertypes, and override what it does (JVMS 5.3.5), and whether it is
// within the limits of docs/class-files.md.
#ifndef CORTADO_RUNTIME_ADMISSION_H
#define CORTADO_RUNTIME_ADMISSION_H

#include "runtime/supertypes.h"

// `outline` is from class_outline. False means an exception is pending.
MUST_CHECK bool admission_check(Thread *self, const Class *outline, const ClassFile *file,
                                const Supertypes *supertypes);

#endif
