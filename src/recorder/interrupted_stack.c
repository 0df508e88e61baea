// Walks a stack that was stopped at no safepoint. Unlike runtime/frame.h it trusts nothing: each frame pointer must
// lie further up the stack, each return address must be a site, and each method must be a real one. The thread is
// active, so no code or class that it could find is freed meanwhile.
#include "recorder/stack.h"

#include "os/faults.h"
#include "runtime/code_records.h"
#include "runtime/doubtful_method.h"
#include "runtime/frame.h"

#include <ucontext.h>

enum {
    OPCODE_PUSH_RBP = 0x55,
    OPCODE_RETURN = 0xc3,
    // How far above the stack pointer the return address may be: in a stub, which saves registers, and in C that
    // has not made its frame yet or makes none.
    STUB_SEARCH_SLOTS = 96,
    C_SEARCH_SLOTS = 2,
    MAX_C_FRAMES = 32,
};

typedef struct Walk {
    Stack *stack;
    uintptr_t low; // Frames that are still to come lie between these two.
    uintptr_t high;
} Walk;

static bool is_frame_pointer(const Walk *walk, const void *fp) {
    uintptr_t address = (uintptr_t)fp;
    return address >= walk->low && address <= walk->high - sizeof(FrameAnchor) && address % sizeof(Value) == 0;
}

// Null unless the frame has the header of an interpreted or native method.
static const Method *method_in_header(const void *fp) {
    const Method *method = doubtful_method_at(frame_header(fp)->method);
    return method != NULL && (method->bytecode == 0 || frame_bci(fp) < method->code_length) ? method : NULL;
}

// The tables of overwritten code may name classes that are gone.
static const CompiledCode *installed_code_at(const void *pc) {
    const CompiledCode *code = code_cache_find(pc);
    return code != NULL && code->id != 0 && code->status != CODE_OVERWRITTEN ? code : NULL;
}

static uint32_t offset_in(const CompiledCode *code, const void *pc) {
    return (uint32_t)((const uint8_t *)pc - code->instructions);
}

static void add_scopes(Stack *stack, const CompiledCode *code, const CodeMark *site) {
    for (uint32_t start = code_read_site(code, site->value).scope; start != 0;) {
        ScopeRecord scope = code_read_scope(code, start);
        start = scope.caller;
        stack_add(stack, scope.method, scope.bci, start == 0 ? FRAME_COMPILED : FRAME_INLINED);
    }
}

// `pc` follows the instruction that took the time: a call, or the one that the interrupt had to wait for.
static void add_origins(Stack *stack, const CompiledCode *code, const void *pc) {
    CodeOrigin origin = code_origin_at(code, MAX(offset_in(code, pc), 1) - 1);
    if (origin.inlining == 0) {
        stack_add(stack, code->method, (uint32_t)MAX(code->osr_bci, 0), FRAME_COMPILED);
    }
    while (origin.inlining != 0) {
        uint32_t bci = origin.bci;
        const Method *method = code_origin_step_out(code, &origin);
        stack_add(stack, method, bci, origin.inlining == 0 ? FRAME_COMPILED : FRAME_INLINED);
    }
}

// The frame at `place`, which is stopped in a call, and all older ones.
static bool add_frames(Walk *walk, FrameAnchor place) {
    while (place.fp != NULL && !walk->stack->is_truncated) {
        if (!is_frame_pointer(walk, place.fp)) {
            return false;
        }
        walk->low = (uintptr_t)place.fp + sizeof(FrameAnchor);
        const CompiledCode *code = code_cache_find(place.pc);
        if (code != NULL) {
            const CodeMark *site = code_marks_find(code->sites, code->site_count, offset_in(code, place.pc));
            if (site == NULL) {
                return false;
            }
            add_scopes(walk->stack, code, site);
        } else if (frame_header(place.fp)->method == 0) {
            place = *frame_saved_anchor(place.fp);
            continue;
        } else {
            const Method *method = method_in_header(place.fp);
            if (method == NULL) {
                return false;
            }
            stack_add(walk->stack, method, frame_bci(place.fp), FRAME_INTERPRETED);
        }
        place = frame_caller(place.fp);
        if (!code_cache_contains(place.pc)) {
            return false;
        }
    }
    return walk->stack->count != 0;
}

// Like add_frames, but the youngest call may be one that has no site because it reaches no safepoint.
static bool add_from_call(Walk *walk, FrameAnchor place) {
    const CompiledCode *code = installed_code_at(place.pc);
    if (code == NULL || code_marks_find(code->sites, code->site_count, offset_in(code, place.pc)) != NULL) {
        return add_frames(walk, place);
    }
    add_origins(walk->stack, code, place.pc);
    return is_frame_pointer(walk, place.fp) && add_frames(walk, frame_caller(place.fp));
}

static bool add_from_compiled(Walk *walk, const CompiledCode *code, FaultRegisters at) {
    add_origins(walk->stack, code, at.pc);
    const void *const *sp = at.sp;
    uint32_t offset = offset_in(code, at.pc);
    bool has_prologue = code->osr_bci < 0;
    bool is_frameless = has_prologue && code->instructions[0] != OPCODE_PUSH_RBP;
    if (is_frameless || (has_prologue && offset == 0) || *(const uint8_t *)at.pc == OPCODE_RETURN) {
        return add_frames(walk, (FrameAnchor){at.fp, sp[0]});
    }
    if (has_prologue && offset == 1) {
        return add_frames(walk, (FrameAnchor){at.fp, sp[1]});
    }
    return is_frame_pointer(walk, at.fp) && add_frames(walk, frame_caller(at.fp));
}

// The interpreter keeps its position in a register. If that lies in the frame's own bytecode, the frame is running.
static const Method *running_method(const Walk *walk, const void *fp, const void *position, uint32_t *bci) {
    const Method *method = is_frame_pointer(walk, fp) ? method_in_header(fp) : NULL;
    if (method == NULL) {
        return NULL;
    }
    uintptr_t distance = (uintptr_t)position - (uintptr_t)meta_address(frame_header(fp)->code);
    *bci = (uint32_t)distance;
    return distance < method->code_length ? method : NULL;
}

// Whether the slot holds the return address of a call that the Java frame at `fp` has made.
static bool returns_to_java(const void *const *slot, const void *fp) {
    const CompiledCode *code = installed_code_at(*slot);
    if (code != NULL) {
        return (const char *)(slot + 1) + code->frame_size == fp;
    }
    return code_cache_contains(*slot) && code_cache_find(*slot) == NULL && method_in_header(fp) != NULL;
}

// Stubs and leaf functions of C count for the Java method that called them.
static bool add_from_helper(Walk *walk, FaultRegisters at) {
    for (int frames = 0; frames < MAX_C_FRAMES && is_frame_pointer(walk, at.fp); frames++) {
        const void *const *slot = at.sp;
        for (int left = code_cache_contains(at.pc) ? STUB_SEARCH_SLOTS : C_SEARCH_SLOTS;
             left > 0 && (const void *)slot < at.fp; left--, slot++) {
            if (returns_to_java(slot, at.fp)) {
                return add_from_call(walk, (FrameAnchor){at.fp, *slot});
            }
        }
        FrameAnchor caller = frame_caller(at.fp);
        at = (FaultRegisters){caller.pc, (Value *)at.fp + 1, caller.fp};
        walk->low = (uintptr_t)at.sp;
    }
    return false;
}

bool stack_capture_interrupted(Stack *stack, const Thread *self, const void *context) {
    FaultRegisters at = fault_registers(context);
    Walk walk = {stack, (uintptr_t)at.sp, (uintptr_t)self->stack_high};
    // The lowest part of the stack is where faults are handled.
    if (walk.low < self->stack_limit || walk.low > walk.high - sizeof(FrameAnchor)) {
        return false;
    }
    if (!code_cache_contains(at.pc)) {
        return self->last_frame.fp != NULL ? add_from_call(&walk, self->last_frame) : add_from_helper(&walk, at);
    }
    if (code_cache_find(at.pc) != NULL) {
        const CompiledCode *code = installed_code_at(at.pc);
        return code != NULL && add_from_compiled(&walk, code, at);
    }
    uint32_t bci = 0;
    const void *position = (const void *)((const ucontext_t *)context)->uc_mcontext.gregs[REG_R13];
    const Method *method = running_method(&walk, at.fp, position, &bci);
    if (method == NULL) {
        return add_from_helper(&walk, at);
    }
    stack_add(stack, method, bci, FRAME_INTERPRETED);
    return add_frames(&walk, frame_caller(at.fp));
}
