// A compiled method, from its installation until its memory is reclaimed.
//   C1. Calls go through MethodState.entry, so installing and retiring code patches no caller.
//   C2. Retired code is called only by its own frames, which go on. Code whose assumptions broke is
//       overwritten in a pause, so that each of its frames deoptimises as soon as it is resumed.
//   C3. Code is freed only in a pause that finds no frame of it. So a CompiledCode is valid until
//       the next safepoint, or for as long as the caller has such a frame.
// Lock order: classes_lock, then the lock of the list of code.
#ifndef CORTADO_RUNTIME_COMPILED_CODE_H
#define CORTADO_RUNTIME_COMPILED_CODE_H

#include "gc/roots.h"
#include "runtime/code_cache.h"
#include "runtime/dependencies.h"
#include "runtime/relocation.h"

typedef enum CodeStatus {
    CODE_IN_USE,
    CODE_RETIRED,
    CODE_BROKEN,      // Retired, and waiting for the pause that overwrites it.
    CODE_OVERWRITTEN, // Its instructions are gone; its tables remain.
} CodeStatus;

// A row of a table that is sorted by `offset`, which is from the start of the instructions.
typedef struct CodeMark {
    uint32_t offset;
    uint32_t value;
} CodeMark;

typedef struct CompiledCode {
    uint8_t *instructions; // The entry point is the first.
    Method *method;
    uint32_t size;
    uint32_t frame_size; // From the frame pointer down to the stack pointer.
    int32_t osr_bci;     // Of the loop header at which it takes an interpreted frame over, or -1.
    uint32_t id;         // Counts installations, from 1.
    uint8_t level;       // The compiler's.
    bool profiles;
    _Atomic uint8_t status; // CodeStatus
    bool has_frame;         // Scratch of the pause that reclaims code.

    // The tables follow the record, in one block of the C heap.
    uint32_t site_count;
    uint32_t fault_count;
    uint32_t object_count;
    uint32_t dependency_count;
    uint32_t relocations; // Where their records start in `records`.
    CodeMark *sites;      // Return addresses, and where their records start.
    CodeMark *faults;     // Accesses that stand in for null checks, and where to go on if they fault.
    Ref *objects;         // Roots. The instructions hold copies.
    Dependency *dependencies;
    uint8_t *records; // See runtime/code_records.h.

    struct CompiledCode *next;
    struct CompiledCode *next_young;
} CompiledCode;

// Where the records have a MetaOffset, as a padded varint.
typedef struct MetadataPlace {
    uint32_t position;
    bool is_class; // Or else a method.
} MetadataPlace;

// Code that no thread can reach yet, and whose references have yet to be filled in.
typedef struct PendingCode {
    CompiledCode *code;
    const Ref *const *object_slots; // A root for each of the code's objects.
    const MetadataPlace *places;
    uint32_t place_count;
} PendingCode;

// What only the processor's room knows. It fills this before the first compilation.
typedef struct CodeMachine {
    // Makes the instruction at a site's return address deoptimise its frame.
    void (*overwrite_site)(uint8_t *pc);
    // A handler for any site: it deoptimises the frame, and the interpreter throws.
    const void *deoptimizing_handler;
} CodeMachine;

extern CodeMachine code_machine;

// Copies the model and its tables, whose records end where the relocations are to start, and finds room for
// the instructions. Null if the code cache is full.
CompiledCode *compiled_code_create(const CompiledCode *model, const Relocation *relocations, uint32_t relocation_count);
// Makes the code the method's entry, or the way into its loop, and retires what it replaces. If one
// of its assumptions no longer holds, frees it and returns false. The caller is active; no safepoint.
MUST_CHECK bool compiled_code_install(PendingCode pending);
// Frees code that was never installed.
void compiled_code_discard(CompiledCode *code);
// Sends new calls back to the interpreter, and tells the policy, unless the code is already retired.
// Reaches no safepoint.
void compiled_code_invalidate(CompiledCode *code);
// The code in use for entering the loop at `bci`, or null. Reaches no safepoint.
CompiledCode *compiled_code_find_osr(const Method *method, uint32_t bci);
// Stops the world to free retired code, if there is enough of it to be worth that, or, with
// `is_cache_full`, if there is any. Returns whether it freed some. The caller is active.
bool compiled_code_reclaim(Thread *self, bool is_cache_full);
// In a pause: overwrites broken code, and frees the retired code that has no frame. Returns whether there was any.
bool compiled_code_sweep(void);

// The references in all compiled code. In a pause; the visitor has updated a slot when it returns.
void compiled_code_visit_roots(RootVisitor *visitor, RootScope scope);
// Every installed method that has not been freed. `visit` reaches no safepoint and installs nothing.
void compiled_code_visit_all(void (*visit)(CompiledCode *code, void *context), void *context);

// For dependencies.c: retires the code and queues it for compiled_code_overwrite_broken.
void compiled_code_mark_broken(CompiledCode *code);
// Returns once no thread will run an instruction of broken code again. May collect.
void compiled_code_overwrite_broken(Thread *self);

// Where to go on after a null reference made the instruction at `pc` fault, with all registers as
// they are; null if that is no expected fault of compiled code. Safe in a signal handler.
const void *compiled_code_null_fault(const void *pc);

// For -XX:+DumpPerfMapAtExit; does nothing without it.
void compiled_code_dump_perf_map(void);

#endif
