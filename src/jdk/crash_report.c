#include "jdk/crash_report.h"

#include "base/flags.h"
#include "jdk/diagnostics/user_commands.h"
#include "jdk/java_thread.h"
#include "os/faults.h"
#include "os/symbols.h"
#include "runtime/compiled_code.h"
#include "runtime/frame.h"

#include <execinfo.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_FRAMES = 64,
    // The faulting thread may hold a lock that the report needs, such as malloc's.
    REPORT_SECONDS = 10,
};

typedef struct Crash {
    int signal;
    const siginfo_t *information;
    const void *context;
    FaultRegisters registers;
    Thread *thread; // Null if it is not attached.
} Crash;

static _Atomic int32_t reporter; // The kernel id of the thread that writes the report.
static sigjmp_buf section_start;

static void write_method(const Method *method) {
    dprintf(STDERR_FILENO, "%s.%s%s", class_name(method_holder(method)), method_name(method),
            method_descriptor(method));
}

static void write_code_address(const void *pc) {
    dprintf(STDERR_FILENO, "  %14p ", pc);
    if (heap_base != NULL && code_cache_contains(pc)) {
        const CompiledCode *code = code_cache_find(pc);
        const char *stub = code_cache_stub_name(pc);
        if (code != NULL) {
            write_method(code->method);
            dprintf(STDERR_FILENO, " +%#tx [compiled]\n", (const uint8_t *)pc - code->instructions);
        } else {
            dprintf(STDERR_FILENO, "%s [generated]\n", stub == NULL ? "?" : stub);
        }
        return;
    }
    CodeSymbol symbol = symbols_find(pc);
    dprintf(STDERR_FILENO, "%s [%s+%#zx]\n", symbol.function, symbol.file, symbol.file_offset);
}

static void write_cause(const Crash *crash) {
    dprintf(STDERR_FILENO, "\nCortado has crashed: SIG%s", sigabbrev_np(crash->signal));
    if (crash->information->si_code > 0) {
        dprintf(STDERR_FILENO, " at address %p", crash->information->si_addr);
    }
    dprintf(STDERR_FILENO, " in process %d, thread %d\n", getpid(), gettid());
    write_code_address(crash->registers.pc);
}

static void write_thread(const Crash *crash) {
    static const char *const state_names[] = {"active", "in native code", "blocked"};
    const Thread *thread = crash->thread;
    if (thread == NULL) {
        dprintf(STDERR_FILENO, "\nThe thread is not attached to the VM.\n");
        return;
    }
    dprintf(STDERR_FILENO, "\nThread %p is %s, stack %p to %p, heap base %p\n", (const void *)thread,
            state_names[thread->state], (void *)thread->stack_low, (void *)thread->stack_high, (void *)heap_base);
    SCOPED_ARENA(arena);
    const char *name = thread->java_thread == REF_NULL ? thread->name : java_thread_name(&arena, thread->java_thread);
    dprintf(STDERR_FILENO, "Its name is \"%s\"\n", name == NULL ? "" : name);
}

static void write_registers(const Crash *crash) {
    if (crash->signal != SIGABRT) {
        fault_registers_write(STDERR_FILENO, crash->context);
    }
}

// The unwinder knows C, with or without frame pointers, and stops at generated code.
static void write_native_stack(const Crash *crash) {
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES);
    int first = 0;
    while (first < count && frames[first] != crash->registers.pc) {
        first++;
    }
    dprintf(STDERR_FILENO, "\nNative stack:\n");
    for (int i = first < count ? first : 0; i < count; i++) {
        write_code_address(frames[i]);
    }
}

static void write_java_stack(const Crash *crash) {
    Thread *thread = crash->thread;
    if (thread == NULL) {
        return;
    }
    dprintf(STDERR_FILENO, "\nJava stack:\n");
    if (thread->last_frame.fp == NULL && heap_base != NULL && code_cache_contains(crash->registers.pc)) {
        // Compiled code can be decoded only at its calls, so the walk starts from its caller.
        bool is_compiled = code_cache_find(crash->registers.pc) != NULL;
        thread->last_frame = is_compiled ? frame_caller(crash->registers.fp) : (FrameAnchor){.fp = crash->registers.fp};
    }
    FrameWalker walker = frame_walk(thread);
    for (int count = 0; count < MAX_FRAMES && frame_next(&walker); count++) {
        dprintf(STDERR_FILENO, "  ");
        write_method(walker.method);
        dprintf(STDERR_FILENO, " bci %d%s\n", walker.bci, walker.is_compiled ? " [compiled]" : "");
    }
}

void crash_report_write(int signal, siginfo_t *information, void *context) {
    static void (*const sections[])(const Crash *) = {write_cause, write_thread, write_registers, write_native_stack,
                                                      write_java_stack};
    int32_t first_reporter = 0;
    if (!atomic_compare_exchange_strong(&reporter, &first_reporter, gettid())) {
        if (first_reporter == gettid()) {
            siglongjmp(section_start, 1);
        }
        for (;;) {
            pause();
        }
    }
    alarm(REPORT_SECONDS);
    Crash crash = {signal, information, context, fault_registers(context), thread_current()};
    for (volatile size_t i = 0; i < COUNT_OF(sections); i++) {
        if (sigsetjmp(section_start, 1) == 0) {
            sections[i](&crash);
        } else {
            dprintf(STDERR_FILENO, "  (the rest cannot be read)\n");
        }
    }
    if (flags.on_error != NULL) {
        alarm(0);
        user_commands_run("OnError", flags.on_error);
    }
}
