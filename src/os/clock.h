// Clocks, in nanoseconds.
#ifndef CORTADO_OS_CLOCK_H
#define CORTADO_OS_CLOCK_H

#include "base/common.h"

#define NANOS_PER_MICRO INT64_C(1000)
#define NANOS_PER_MILLI INT64_C(1000000)
#define NANOS_PER_SECOND INT64_C(1000000000)

// A deadline is a time on the monotonic clock. This one never comes.
#define DEADLINE_NEVER INT64_MAX

int64_t clock_monotonic_nanos(void);
// Since 1970.
int64_t clock_wall_nanos(void);
// The deadline `count` units from now, or DEADLINE_NEVER if that is out of range.
int64_t clock_deadline_after(int64_t count, int64_t unit_nanos);

// Processor time of the whole process.
int64_t clock_process_cpu_nanos(void);
// Processor time of one of its threads, with or without that spent in the kernel. -1 if it has ended.
int64_t clock_thread_cpu_nanos(int32_t kernel_id, bool user_only);

#endif
