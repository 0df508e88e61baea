// The file hsperfdata_USER/PID, by which jps and jcmd list a VM and jstat watches it. Only a VM that
// lives for a while gets one, so short programs pay nothing.
#ifndef CORTADO_JDK_DIAGNOSTICS_PERF_DATA_H
#define CORTADO_JDK_DIAGNOSTICS_PERF_DATA_H

#include "base/common.h"

// Creates or updates the file if that is due, and returns the deadline for the next call. Any thread may call it.
int64_t perf_data_refresh(void);
// At exit.
void perf_data_remove(void);
// Maps the file of a running VM for reading. Null if there is none.
void *perf_data_map(int32_t process, size_t *size);

#endif
