#include "os/faults.h"

#include "os/process_fence.h"

#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};

static struct sigaction earlier_actions[COUNT_OF(fault_signals)];
static FaultHandlers fault_handlers;

static size_t index_of(int signal) {
    size_t index = 0;
    while (index < COUNT_OF(fault_signals) - 1 && fault_signals[index] != signal) {
        index++;
    }
    return index;
}

void faults_unblock(void) {
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++) {
        sigaddset(&signals, fault_signals[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

// A program that embeds the VM may have faults of its own to handle. Its handler runs as the kernel would run it.
static bool forward(int signal, siginfo_t *information, void *context) {
    struct sigaction earlier = earlier_actions[index_of(signal)];
    if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
        return false;
    }
    // Such a handler returns so that the fault happens again and ends the process.
    if ((earlier.sa_flags & SA_RESETHAND) != 0) {
        earlier_actions[index_of(signal)].sa_handler = SIG_DFL;
    }
    if ((earlier.sa_flags & SA_NODEFER) == 0) {
        sigaddset(&earlier.sa_mask, signal);
    }
    // The return from our own handler restores the mask.
    pthread_sigmask(SIG_BLOCK, &earlier.sa_mask, NULL);
    if ((earlier.sa_flags & SA_SIGINFO) != 0) {
        earlier.sa_sigaction(signal, information, context);
    } else {
        earlier.sa_handler(signal);
    }
    return true;
}

static void handle_fault(int number, siginfo_t *information, void *context) {
    bool is_from_processor = information->si_code > 0;
    if (is_from_processor && process_fence_absorb_fault(information->si_addr)) {
        return;
    }
    if (is_from_processor && fault_handlers.recover != NULL && fault_handlers.recover(number, information, context)) {
        return;
    }
    if (forward(number, information, context)) {
        return;
    }
    if (fault_handlers.report != NULL) {
        fault_handlers.report(number, information, context);
    }
    (void)signal(SIGABRT, SIG_DFL);
    abort();
}

void faults_install(void) {
    static bool is_installed;
    if (is_installed) {
        return;
    }
    is_installed = true;
    // SA_NODEFER lets the crash report survive a fault of its own.
    struct sigaction action = {.sa_sigaction = handle_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++) {
        sigaction(fault_signals[i], &action, &earlier_actions[i]);
    }
}

void faults_set_handlers(FaultHandlers handlers) {
    fault_handlers = handlers;
}

FaultRegisters fault_registers(const void *context) {
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    return (FaultRegisters){(const void *)registers[REG_RIP], (void *)registers[REG_RSP], (void *)registers[REG_RBP]};
}

void fault_registers_write(int file, const void *context) {
    // In the order of ucontext_t.
    static const char *const names[] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                        "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        dprintf(file, "%s%3s %016llx", i % 4 == 0 ? "\n  " : "  ", names[i], (unsigned long long)registers[i]);
    }
    dprintf(file, "\n");
}
