// What the VM prints on stderr before a fault or a failed assertion ends the process.
#ifndef CORTADO_JDK_CRASH_REPORT_H
#define CORTADO_JDK_CRASH_REPORT_H

#include <signal.h>

// Runs in the signal handler, and skips whatever part of the report itself faults.
void crash_report_write(int signal, siginfo_t *information, void *context);

#endif
