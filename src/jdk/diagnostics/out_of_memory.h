// What the flags ask for when the VM first runs out of memory.
#ifndef CORTADO_JDK_DIAGNOSTICS_OUT_OF_MEMORY_H
#define CORTADO_JDK_DIAGNOSTICS_OUT_OF_MEMORY_H

#include "thread/thread.h"

// JdkHooks.report_out_of_memory
void out_of_memory_report(Thread *self, const char *message);

#endif
