// The signals by which a thread fails: SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP and SIGABRT.
// Each goes to the serialization page, the VM, any handler that was there before, and last to the crash
// report, after which it ends the process.
#ifndef CORTADO_OS_FAULTS_H
#define CORTADO_OS_FAULTS_H

#include "base/common.h"

#include <signal.h>

typedef struct FaultHandlers {
    // True if the fault was expected and the thread can go on.
    bool (*recover)(int signal, siginfo_t *information, void *context);
    void (*report)(int signal, siginfo_t *information, void *context);
} FaultHandlers;

// May be called more than once, but not by two threads at a time.
void faults_install(void);
void faults_set_handlers(FaultHandlers handlers);
// For a thread that somebody else created, perhaps with every signal blocked.
void faults_unblock(void);

// The interrupted thread's registers, from a handler's `context`.
typedef struct FaultRegisters {
    const void *pc;
    void *sp;
    void *fp;
} FaultRegisters;

FaultRegisters fault_registers(const void *context);
// Prints all the general ones.
void fault_registers_write(int file, const void *context);

#endif
