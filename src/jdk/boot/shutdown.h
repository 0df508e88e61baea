// The end of the VM.
#ifndef CORTADO_JDK_BOOT_SHUTDOWN_H
#define CORTADO_JDK_BOOT_SHUTDOWN_H

#include "thread/thread.h"

// DestroyJavaVM: waits for the other non-daemon threads, runs the shutdown hooks and stops all Java
// code for good. The caller is active, and has left the VM afterwards.
void shutdown_vm(Thread *self);
// Ends the process at once, as Runtime.halt does. The caller is active.
_Noreturn void shutdown_halt(Thread *self, int status);

#endif
