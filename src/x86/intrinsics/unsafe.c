// Entries for Unsafe's accesses to objects.
#include "x86/intrinsics/entry.h"

// Unsafe's arguments after the receiver.
static const Register BASE = RDX;
static const Register OFFSET = RCX;
static const Register VALUE = R8;
static const Register REPLACEMENT = R9;

// An absolute address is left to the native method, which can turn a fault into an exception.
static Operand unsafe_place(const Entry *entry) {
    decline_if_null(entry, BASE);
    asm_rm(entry->a, X86_LEA, BITS_64, RDI, heap_field(BASE, 0));
    return memory_indexed(RDI, OFFSET, 1, 0);
}

static StoreBarriers before_unsafe_store(const Entry *entry, Operand place) {
    return entry->variant.type == TYPE_REFERENCE ? stub_before_store(entry->a, place) : (StoreBarriers){0};
}

static void finish_unsafe_store(const Entry *entry, StoreBarriers *barriers, Register stored) {
    if (entry->variant.type == TYPE_REFERENCE) {
        ReferenceStore store = {
            BASE, OFFSET, stored, .temporary = RSI, .value_may_be_null = true, .index_is_offset = true};
        stub_after_store(entry->a, barriers, store);
    }
    asm_return(entry->a);
    stub_finish_barriers(entry->a, barriers);
}

void generate_unsafe_get(const Entry *entry) {
    JavaType type = entry->variant.type;
    emit_load_value(entry->a, type, type_is_floating(type) ? XMM0 : RAX, unsafe_place(entry));
    if (type == TYPE_REFERENCE) {
        stub_keep_alive_and_return(entry->a); // It may be a referent.
    } else if (type == TYPE_BOOLEAN) {
        asm_rr(entry->a, X86_TEST, BITS_32, RAX, RAX);
        return_condition(entry->a, IF_NOT_ZERO);
    } else {
        asm_return(entry->a);
    }
}

void generate_unsafe_put(const Entry *entry) {
    JavaType type = entry->variant.type;
    Operand place = unsafe_place(entry);
    StoreBarriers barriers = before_unsafe_store(entry, place);
    if (type == TYPE_BOOLEAN) {
        asm_ri(entry->a, X86_AND, BITS_32, VALUE, 1);
    }
    asm_store(entry->a, (Width)(1 << type_size_shift(type)), place, type_is_floating(type) ? XMM0 : VALUE);
    if (entry->variant.is_volatile) {
        asm_full_fence(entry->a);
    }
    finish_unsafe_store(entry, &barriers, VALUE);
}

// The argument is the instruction.
void generate_unsafe_exchange(const Entry *entry) {
    Operand place = unsafe_place(entry);
    StoreBarriers barriers = before_unsafe_store(entry, place);
    asm_move(entry->a, entry->width, RAX, VALUE);
    asm_op(entry->a, X86_LOCK, BITS_64);
    asm_mr(entry->a, (Mnemonic)entry->argument, entry->width, place, RAX);
    finish_unsafe_store(entry, &barriers, VALUE);
}

// The argument says whether the result is the success, rather than the value that was found.
void generate_unsafe_compare(const Entry *entry) {
    Operand place = unsafe_place(entry);
    StoreBarriers barriers = before_unsafe_store(entry, place);
    asm_move(entry->a, entry->width, RAX, VALUE);
    asm_op(entry->a, X86_LOCK, BITS_64);
    asm_mr(entry->a, X86_CMPXCHG, entry->width, place, REPLACEMENT);
    if (entry->argument != 0) {
        asm_set_if(entry->a, IF_EQUAL, RAX);
        asm_rr(entry->a, X86_MOVZX8, BITS_32, RAX, RAX);
    }
    finish_unsafe_store(entry, &barriers, REPLACEMENT);
}
