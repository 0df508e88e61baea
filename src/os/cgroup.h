// The limits that control groups, version 1 or 2, put on this process. A group's ancestors count too.
#ifndef CORTADO_OS_CGROUP_H
#define CORTADO_OS_CGROUP_H

#include "base/common.h"

#define CGROUP_UNLIMITED UINT64_MAX

typedef struct CgroupSource {
    const char *membership; // The text of /proc/self/cgroup.
    const char *root;       // Where the hierarchies are mounted.
} CgroupSource;

// This process's. Reads its membership once.
const CgroupSource *cgroup_of_process(void);
// The quota in processors, rounded up.
uint64_t cgroup_processor_limit(const CgroupSource *source);
uint64_t cgroup_memory_limit(const CgroupSource *source);

#endif
