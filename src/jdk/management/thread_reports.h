// What the VM says about its threads when asked: -Xlog:safepoint, -XX:+PrintMonitorStatistics, SIGQUIT.
#ifndef CORTADO_JDK_MANAGEMENT_THREAD_REPORTS_H
#define CORTADO_JDK_MANAGEMENT_THREAD_REPORTS_H

#include "thread/thread.h"

// Starts what the flags ask for.
void thread_reports_start(void);
// In the last safepoint, before the counters are printed.
void thread_reports_finish(void);
// Prints a thread dump on stdout. May collect.
void thread_reports_dump(Thread *self);

#endif
