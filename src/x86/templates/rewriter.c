#include "x86/templates/rewriter.h"

#include "classfile/bytecodes.h"
#include "object/intrinsics.h"
#include "os/mutex.h"
#include "runtime/frame.h"
#include "x86/templates/generator.h"

// Each entry is a Form plus 1. Bytecodes without one start as FORM_SLOW.
#define SAME(bytecode, form) [BC_##bytecode] = FORM_##form + 1,
#define SAME_LOCALS(bytecode, form) \
    SAME(bytecode, form)            \
    SAME(bytecode##_0, form##_0) SAME(bytecode##_1, form##_1) SAME(bytecode##_2, form##_2) SAME(bytecode##_3, form##_3)
#define AS_SAME(name, in, out, length, generator, argument) SAME(name, name)
// clang-format off
static const uint8_t INITIAL_FORMS[OPCODE_COUNT] = {
    BYTECODE_FORMS(AS_SAME)
    SAME_LOCALS(FLOAD, ILOAD) SAME_LOCALS(ALOAD, ILOAD) SAME_LOCALS(DLOAD, LLOAD)
    SAME_LOCALS(FSTORE, ISTORE) SAME_LOCALS(ASTORE, ISTORE) SAME_LOCALS(DSTORE, LSTORE)
    SAME(ACONST_NULL, ICONST_0) SAME(FCONST_0, ICONST_0) SAME(DCONST_0, LCONST_0)
    SAME(FALOAD, IALOAD) SAME(AALOAD, IALOAD) SAME(DALOAD, LALOAD)
    SAME(FASTORE, IASTORE) SAME(SASTORE, CASTORE) SAME(DASTORE, LASTORE)
    SAME(IFNULL, IFEQ) SAME(IFNONNULL, IFNE) SAME(IF_ACMPEQ, IF_ICMPEQ) SAME(IF_ACMPNE, IF_ICMPNE)
};
// clang-format on
#undef AS_SAME
#undef SAME_LOCALS
#undef SAME

static const uint8_t RETURN_FORMS[TYPE_COUNT] = {
    [TYPE_BOOLEAN] = FORM_RETURN_BOOLEAN,
    [TYPE_CHAR] = FORM_RETURN_CHAR,
    [TYPE_FLOAT] = FORM_FRETURN,
    [TYPE_DOUBLE] = FORM_DRETURN,
    [TYPE_BYTE] = FORM_RETURN_BYTE,
    [TYPE_SHORT] = FORM_RETURN_SHORT,
    [TYPE_INT] = FORM_IRETURN,
    [TYPE_LONG] = FORM_LRETURN,
    [TYPE_REFERENCE] = FORM_IRETURN,
    [TYPE_VOID] = FORM_RETURN,
};

// Few forms take part in a fusion, so they are numbered from 1 as firsts and as seconds.
enum { MAX_FUSED_FORMS = 40 };
static struct {
    uint8_t first_numbers[OPCODE_COUNT];
    uint8_t second_numbers[OPCODE_COUNT];
    uint8_t first_count;
    uint8_t second_count;
    uint8_t opcodes[MAX_FUSED_FORMS][MAX_FUSED_FORMS]; // 0 if there is none.
} fusions;

static Mutex rewriter_lock;

static uint8_t number_form(uint8_t *number, uint8_t *count) {
    if (*number == 0) {
        *number = ++*count;
        VERIFY(*count < MAX_FUSED_FORMS, "too many forms take part in fusions");
    }
    return *number;
}

void rewriter_add_fusion(Form first, Form second, uint8_t opcode) {
    uint8_t row = number_form(&fusions.first_numbers[first], &fusions.first_count);
    fusions.opcodes[row][number_form(&fusions.second_numbers[second], &fusions.second_count)] = opcode;
}

static void store_opcode(uint8_t *place, uint8_t opcode) {
    __atomic_store_n(place, opcode, __ATOMIC_RELEASE); // Paired with the load in a dispatch (R2).
}

static uint8_t fused_or_first(uint8_t first, Form second) {
    uint8_t opcode = fusions.opcodes[fusions.first_numbers[first]][fusions.second_numbers[second]];
    return opcode != 0 ? opcode : first;
}

static void write_u16(uint8_t *place, uint16_t value) {
    memcpy(place, &value, sizeof(value));
}

static Form rewrite_wide(const uint8_t *original, uint8_t *copy) {
    write_u16(copy + 2, read_u16(original + 2));
    switch (INITIAL_FORMS[original[1]] - 1) {
    case FORM_ILOAD:
        return FORM_WIDE_LOAD;
    case FORM_LLOAD:
        return FORM_WIDE_LOAD_PAIR;
    case FORM_ISTORE:
        return FORM_WIDE_STORE;
    case FORM_LSTORE:
        return FORM_WIDE_STORE_PAIR;
    case FORM_IINC:
        write_u16(copy + 4, read_u16(original + 4));
        return FORM_WIDE_IINC;
    default:
        return FORM_WIDE_RET;
    }
}

static void rewrite_switch(const uint8_t *original, uint8_t *code, uint32_t bci) {
    BytecodeSwitch cases = bytecode_switch(original, bci);
    SwitchSite *site = code_site(code, bci);
    site->low = cases.low;
    site->case_count = cases.count;
    site->default_offset = (int32_t)(cases.default_target - bci);
}

static Form choose_return(const Method *method) {
    if (method->intrinsic == INTRINSIC_OBJECT_INIT) {
        return FORM_SLOW; // It registers a finalizer. Its entry spares all other objects the call.
    }
    if (method_is_synchronized(method)) {
        return FORM_RETURN_SYNCHRONIZED;
    }
    return method_state(method)->max_locks != 0 ? FORM_RETURN_BALANCED : RETURN_FORMS[method->return_type];
}

typedef struct {
    const uint8_t *original;
    uint8_t *code;
    bool branches_have_sites;
    MetaOffset unlinked_call;
    Form return_form;
} Rewriting;

// Puts the operands in the processor's byte order, and returns the form if that is not simply `usual`.
static Form rewrite_operands(const Rewriting *rewriting, uint32_t bci, Form usual) {
    const uint8_t *original = rewriting->original + bci;
    uint8_t *code = rewriting->code;
    switch (*original) {
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC:
        ((CallSite *)code_site(code, bci))->stub = rewriting->unlinked_call;
        return FORM_INVOKE;
    case BC_IRETURN ... BC_RETURN:
        return rewriting->return_form;
    case BC_GOTO_W:
        ((BranchSite *)code_site(code, bci))->offset = bytecode_s4(original + 1);
        return usual;
    case BC_SIPUSH:
    case BC_JSR:
        write_u16(code + bci + 1, read_u16(original + 1));
        return usual;
    case BC_JSR_W:
        memcpy(code + bci + 1, &(int32_t){bytecode_s4(original + 1)}, sizeof(int32_t));
        return usual;
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH:
        rewrite_switch(rewriting->original, code, bci);
        return usual;
    case BC_WIDE:
        return rewrite_wide(original, code + bci);
    default:
        if (rewriting->branches_have_sites) {
            ((BranchSite *)code_site(code, bci))->offset = bytecode_s2(original + 1);
        } else {
            write_u16(code + bci + 1, read_u16(original + 1));
        }
        return *original == BC_GOTO && bytecode_s2(original + 1) <= 0 ? FORM_GOTO_BACK : usual;
    }
}

static void rewrite_method(const Method *method, uint8_t *code) {
    static const bool NEEDS_REWRITING[OPCODE_COUNT] = {[BC_SIPUSH] = true,
                                                       [BC_IFEQ... BC_JSR] = true,
                                                       [BC_TABLESWITCH... BC_RETURN] = true,
                                                       [BC_INVOKEVIRTUAL... BC_INVOKEDYNAMIC] = true,
                                                       [BC_WIDE] = true,
                                                       [BC_IFNULL... BC_JSR_W] = true};
    const uint8_t *original = method_bytecode(method);
    const Rewriting rewriting = {original, code, profile_is_wanted(), meta_offset(routines.slow_path),
                                 choose_return(method)};
    uint32_t code_length = method->code_length;
    uint8_t previous_form = FORM_SLOW;
    uint32_t step = 0;
    for (uint32_t bci = 0; bci < code_length; bci += step) {
        Bytecode opcode = original[bci];
        Form form = INITIAL_FORMS[opcode] == 0 ? FORM_SLOW : INITIAL_FORMS[opcode] - 1;
        if (NEEDS_REWRITING[opcode]) {
            form = rewrite_operands(&rewriting, bci, form);
        }
        code[bci - step] = fused_or_first(previous_form, form);
        code[bci] = form;
        // Until a field instruction is resolved, its operand says how far back the previous one starts.
        uint8_t ignored = 0;
        *(opcode == BC_GETFIELD || opcode == BC_PUTFIELD ? &code[bci + 1] : &ignored) = step <= UINT8_MAX ? step : 0;
        previous_form = form;
        step = bytecode_length(original, bci);
    }
}

void rewriter_rewrite(const Method *method, uint8_t *code) {
    CodeHeader *header = code_header(code);
    header->locals_offset = -(int32_t)frame_locals_distance(method);
    header->max_locks = method_state(method)->max_locks;
    header->method_locks = method_is_synchronized(method);
    header->return_form = RETURN_FORMS[method->return_type];
    rewrite_method(method, code);
}

uint8_t *rewriter_prepare(const Method *method) {
    MethodState *state = method_state(method);
    // Acquire, paired with the release below.
    MetaOffset prepared = atomic_load_explicit(&state->interpreter_data, memory_order_acquire);
    if (prepared != 0) {
        return meta_address(prepared);
    }
    method_prepare((Method *)method);
    uint8_t *code = profile_of(method)->code;
    mutex_lock(&rewriter_lock);
    if (atomic_load_explicit(&state->interpreter_data, memory_order_relaxed) == 0) {
        rewriter_rewrite(method, code);
        atomic_store_explicit(&state->interpreter_data, meta_offset(code), memory_order_release);
    }
    mutex_unlock(&rewriter_lock);
    return code;
}

void rewriter_patch(uint8_t *code, uint32_t bci, Form form) {
    store_opcode(code + bci, form);
}

void rewriter_patch_field(uint8_t *code, uint32_t bci, Form form, uint16_t offset) {
    mutex_lock(&rewriter_lock);
    if (code[bci] == FORM_SLOW) {
        uint8_t step = code[bci + 1];
        write_u16(code + bci + 1, offset);
        store_opcode(code + bci, form);
        if (step != 0) {
            store_opcode(code + bci - step, fused_or_first(code[bci - step], form));
        }
    }
    mutex_unlock(&rewriter_lock);
}
