// Code that all engines on this processor share, and what the generators of stubs have in common.
#ifndef CORTADO_X86_STUBS_H
#define CORTADO_X86_STUBS_H

#include "x86/emit.h"

typedef struct Stubs {
    // Jump here with the exception pending, the frame gone and its return address on top of the stack.
    const void *unwind;
    // The same from inside a frame that has the layout of runtime/frame.h, whose handlers come first.
    const void *throw_pending;
    // Call it with a Ref in R11, for barrier_log_overwritten. It destroys only the flags and R11.
    const void *log_overwritten;
} Stubs;

extern Stubs stubs;

// Also fills Engine.call.
void stubs_initialize(void);

// Moves the code to the code cache, and releases the assembler.
const void *stub_install(Assembler *a, const char *name);
const void *stub_install_at(Assembler *a, const char *name, uint8_t *code);

// Java's % for floating point. Leaves, with C's convention.
double stub_double_remainder(double dividend, double divisor);
float stub_float_remainder(float dividend, float divisor);

// A function that raises an exception for a method that has no frame. `receiver` is the first argument.
typedef void RaiseInCaller(Thread *self, Ref receiver, const Method *callee);
// For a method's entry, with the registers as the caller left them: throws as if the call itself had failed.
void stub_raise_in_caller(Assembler *a, RaiseInCaller *raise);

// The barriers of one reference store, with their slow paths out of line:
//     StoreBarriers barriers = stub_before_store(a, slot);  the store;  stub_after_store(a, &barriers, store);
//     a jump or return;  stub_finish_barriers(a, &barriers);
// They destroy R11 and the store's temporary.
typedef struct {
    Operand slot;
    ReferenceStore store;
    Label marking; // NO_LABEL if the barrier set has no such path.
    Label logged;
    Label clean_card;
    Label carded;
} StoreBarriers;

StoreBarriers stub_before_store(Assembler *a, Operand slot);
void stub_after_store(Assembler *a, StoreBarriers *barriers, ReferenceStore store);
void stub_finish_barriers(Assembler *a, const StoreBarriers *barriers);
// barrier_keep_alive for the Ref in RAX, and then a return.
void stub_keep_alive_and_return(Assembler *a);

#endif
