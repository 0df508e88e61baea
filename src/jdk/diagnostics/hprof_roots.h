// The threads' stacks and the roots, in a heap dump. The caller holds a safepoint.
#ifndef CORTADO_JDK_DIAGNOSTICS_HPROF_ROOTS_H
#define CORTADO_JDK_DIAGNOSTICS_HPROF_ROOTS_H

#include "jdk/diagnostics/hprof.h"
#include "thread/thread.h"

void hprof_write_traces(Thread *self, HprofFile *file);
void hprof_write_roots(HprofFile *file);

#endif
