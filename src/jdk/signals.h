// The process's signals: faults, the crash report, and those that Java code handles.
#ifndef CORTADO_JDK_SIGNALS_H
#define CORTADO_JDK_SIGNALS_H

// Installs the VM's handlers. Call it once, as early as the options allow.
void signals_initialize(void);

#endif
