#include "x86/templates/interpreter.h"

#include "base/flags.h"
#include "runtime/agent_events.h"
#include "runtime/code_cache.h"
#include "runtime/compiled_code.h"
#include "runtime/engine.h"
#include "x86/disassembler.h"
#include "x86/method_entry.h"
#include "x86/select/machine.h"
#include "x86/templates/generator.h"
#include "x86/templates/prepared_methods.h"
#include "x86/templates/rewriter.h"
#include "x86/templates/watch.h"

#include <signal.h>
#include <ucontext.h>

// Pages that the code does not reach are never touched.
enum { ROUTINES_CAPACITY = 2048 };

static void install_routines(const char *name, void (*generate)(Assembler *a)) {
    Assembler assembler = asm_in_place(code_cache_allocate_stub(name, ROUTINES_CAPACITY), ROUTINES_CAPACITY);
    generate(&assembler);
    asm_finish(&assembler, assembler.code);
    if (flags.print_interpreter) {
        disassemble(name, assembler.code, assembler.size);
    }
    asm_release(&assembler);
}

static bool handle_fault(Thread *self, int signal, void *address, void *context) {
    (void)self;
    greg_t *pc = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if (signal != SIGSEGV || (uintptr_t)address - (uintptr_t)heap_base >= NULL_GUARD_SIZE) {
        return false;
    }
    const void *place = (const void *)*pc;
    const void *handler = codelets_contain(place) ? routines.throw_null_pointer : compiled_code_null_fault(place);
    if (handler != NULL) {
        *pc = (greg_t)handler;
    }
    return handler != NULL;
}

static const void **allocate_tables(void) {
    return (const void **)code_cache_allocate_stub("dispatch tables", sizeof(void *[TOP_STATE_COUNT][OPCODE_COUNT]));
}

void template_interpreter_install(const SavedCodelets *saved) {
    routines.codelets = allocate_tables();
    routines.tables = agents_can_debug() ? allocate_tables() : routines.codelets;
    stubs_initialize();
    install_routines("interpreter routines", generate_routines);
    method_entry_initialize();
    install_routines("synchronized entries", generate_synchronized_entries);
    prepared_methods_reserve();
    codelets_install(saved);
    if (agents_can_debug()) {
        watch_generate();
    }
    engine.handle_fault = handle_fault;
    x86_backend_install();
}

MetaOffset template_interpreter_code(const Method *method) {
    return meta_offset(rewriter_prepare(method));
}

const void *template_interpreter_resume_entry(void) {
    return routines.resume;
}

const void *template_interpreter_throw_entry(void) {
    return stubs.throw_pending;
}

const void *template_interpreter_catch_entry(void) {
    return routines.catch_exception;
}
