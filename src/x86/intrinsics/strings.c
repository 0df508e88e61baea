// Entries for the characters of strings, and for strings too short to be worth a kernel.
#include "x86/intrinsics/entry.h"

// The element of the byte array in FIRST that holds character SECOND. The callers have checked the index.
static Operand utf16_character(Assembler *a) {
    asm_rm(a, X86_LEA, BITS_64, RAX, heap_field(FIRST, ARRAY_ELEMENTS_OFFSET));
    asm_rr(a, X86_MOV, BITS_32, SECOND, SECOND);
    return memory_indexed(RAX, SECOND, sizeof(uint16_t), 0);
}

// Declines unless element SECOND of the byte array in FIRST exists, elements being 1 << `shift` bytes.
static void check_character_index(const Entry *entry, int shift) {
    decline_if_null(entry, FIRST);
    asm_load(entry->a, BITS_32, RAX, heap_field(FIRST, ARRAY_LENGTH_OFFSET));
    if (shift != 0) {
        asm_ri(entry->a, X86_SHR, BITS_32, RAX, shift);
    }
    asm_rr(entry->a, X86_CMP, BITS_32, SECOND, RAX);
    decline_if(entry, IF_ABOVE_EQUAL);
}

void generate_latin1_char_at(const Entry *entry) {
    check_character_index(entry, 0);
    Operand character = utf16_character(entry->a);
    character.scale = 1;
    emit_load_value(entry->a, TYPE_BOOLEAN, RAX, character);
    asm_return(entry->a);
}

void generate_get_char(const Entry *entry) {
    check_character_index(entry, 1);
    emit_load_value(entry->a, TYPE_CHAR, RAX, utf16_character(entry->a));
    asm_return(entry->a);
}

void generate_put_char(const Entry *entry) {
    check_character_index(entry, 1);
    asm_store(entry->a, BITS_16, utf16_character(entry->a), RCX);
    asm_return(entry->a);
}

// Longer strings are worth their kernel's frame.
enum { SHORT_STRING_BYTES = 64 };

static void begin_string_pair(const Entry *entry) {
    decline_if_null(entry, FIRST);
    decline_if_null(entry, SECOND);
    asm_rm(entry->a, X86_LEA, BITS_64, R8, heap_field(FIRST, 0));
    asm_rm(entry->a, X86_LEA, BITS_64, R9, heap_field(SECOND, 0));
    asm_load(entry->a, BITS_32, RDI, memory_at(R8, ARRAY_LENGTH_OFFSET));
}

static Operand string_byte(Register array) {
    return memory_indexed(array, RCX, 1, ARRAY_ELEMENTS_OFFSET);
}

// Compares RDI bytes of the arrays at R8 and R9, a word at a time, since objects are padded to whole words.
// Returns RAX if they are the same, and otherwise falls through with the first difference's index in RCX.
static void find_difference(const Entry *entry) {
    Assembler *a = entry->a;
    Label same = asm_new_label(a);
    Label different = asm_new_label(a);
    asm_ri(a, X86_CMP, BITS_32, RDI, SHORT_STRING_BYTES);
    decline_if(entry, IF_ABOVE);
    asm_zero(a, RCX);
    asm_rr(a, X86_TEST, BITS_32, RDI, RDI);
    asm_jump_short(a, IF_ZERO, same);
    Label next = asm_here(a);
    asm_load(a, BITS_64, R10, string_byte(R8));
    asm_rm(a, X86_XOR, BITS_64, R10, string_byte(R9));
    asm_jump_short(a, IF_NOT_ZERO, different);
    asm_ri(a, X86_ADD, BITS_32, RCX, sizeof(uint64_t));
    asm_rr(a, X86_CMP, BITS_32, RCX, RDI);
    asm_jump(a, IF_BELOW, next);
    asm_bind(a, same);
    asm_return(a);
    asm_bind(a, different);
    asm_rr(a, X86_TZCNT, BITS_64, R10, R10); // An old processor takes it for BSF, which agrees.
    asm_ri(a, X86_SHR, BITS_32, R10, 3);
    asm_rr(a, X86_ADD, BITS_32, RCX, R10);
    asm_rr(a, X86_CMP, BITS_32, RCX, RDI);
    asm_jump(a, IF_ABOVE_EQUAL, same);
}

void generate_equal_strings(const Entry *entry) {
    Assembler *a = entry->a;
    Label different = asm_new_label(a);
    begin_string_pair(entry);
    asm_rm(a, X86_CMP, BITS_32, RDI, memory_at(R9, ARRAY_LENGTH_OFFSET));
    asm_jump_short(a, IF_NOT_EQUAL, different);
    asm_load_constant(a, RAX, true);
    find_difference(entry);
    asm_bind(a, different);
    asm_zero(a, RAX);
    asm_return(a);
}

void generate_compare_latin1(const Entry *entry) {
    Assembler *a = entry->a;
    begin_string_pair(entry);
    asm_move(a, BITS_32, RAX, RDI);
    asm_rm(a, X86_SUB, BITS_32, RAX, memory_at(R9, ARRAY_LENGTH_OFFSET));
    asm_move_if(a, IF_GREATER, BITS_32, RDI, memory_at(R9, ARRAY_LENGTH_OFFSET));
    find_difference(entry);
    asm_rm(a, X86_MOVZX8, BITS_32, RAX, string_byte(R8));
    asm_rm(a, X86_MOVZX8, BITS_32, RCX, string_byte(R9));
    asm_rr(a, X86_SUB, BITS_32, RAX, RCX);
    asm_return(a);
}

// Declines unless the bytes of FIRST from `start` to `end` exist and are at most two vectors. Loads the two vectors
// that end there, which may begin in the object's header, and leaves in R10 the bytes' number.
static void load_short_range(const Entry *entry, Register start, Register end) {
    Assembler *a = entry->a;
    decline_if_null(entry, FIRST);
    asm_rm(a, X86_CMP, BITS_32, end, heap_field(FIRST, ARRAY_LENGTH_OFFSET));
    decline_if(entry, IF_ABOVE);
    asm_rr(a, X86_MOV, BITS_32, R10, end);
    asm_rm(a, X86_LEA, BITS_64, RDI, memory_indexed(R10, FIRST, OBJECT_ALIGNMENT, ARRAY_ELEMENTS_OFFSET - BITS_128));
    asm_rr(a, X86_SUB, BITS_32, R10, start);
    decline_if(entry, IF_BELOW);
    asm_ri(a, X86_CMP, BITS_32, R10, 2 * BITS_128);
    decline_if(entry, IF_ABOVE);
    asm_rm(a, X86_MOVDQU, BITS_128, XMM1, memory_indexed(HEAP_REGISTER, RDI, 1, 0));
    // The earlier vector stays within the object: if it is not needed, it is the later one again.
    asm_rm(a, X86_LEA, BITS_64, RAX, memory_at(RDI, -BITS_128));
    asm_ri(a, X86_CMP, BITS_32, R10, BITS_128);
    asm_move_if(a, IF_ABOVE, BITS_64, RDI, in_register(RAX));
    asm_rm(a, X86_MOVDQU, BITS_128, XMM0, memory_indexed(HEAP_REGISTER, RDI, 1, 0));
}

// Leaves in RAX a bit for each byte of the range, the first lowest, that has its sign set in those vectors.
static void gather_signs(Assembler *a) {
    asm_rr(a, X86_PMOVMSKB, BITS_128, RAX, XMM1);
    asm_rr(a, X86_PMOVMSKB, BITS_128, RDI, XMM0);
    asm_ri(a, X86_SHL, BITS_32, RAX, BITS_128);
    asm_rr(a, X86_OR, BITS_32, RAX, RDI);
    asm_load_constant(a, RCX, (int64_t)2 * BITS_128);
    asm_rr(a, X86_SUB, BITS_32, RCX, R10);
    asm_r(a, X86_SHR, BITS_64, RAX);
}

// (bytes, start, count)
void generate_has_negatives(const Entry *entry) {
    asm_rm(entry->a, X86_LEA, BITS_32, R8, memory_indexed(SECOND, RCX, 1, 0));
    load_short_range(entry, SECOND, R8);
    gather_signs(entry->a);
    asm_rr(entry->a, X86_TEST, BITS_32, RAX, RAX);
    return_condition(entry->a, IF_NOT_ZERO);
}

// (bytes, character, start, end)
void generate_find_character(const Entry *entry) {
    Assembler *a = entry->a;
    load_short_range(entry, RCX, R8);
    asm_move(a, BITS_32, R9, RCX);
    asm_rr(a, X86_MOVZX8, BITS_32, RAX, SECOND);
    asm_rmi(a, X86_IMUL_BY, BITS_32, RAX, in_register(RAX), 0x01010101);
    asm_move(a, BITS_32, XMM2, RAX);
    asm_rmi(a, X86_PSHUFD, BITS_128, XMM2, in_register(XMM2), 0);
    asm_rr(a, X86_PCMPEQB, BITS_128, XMM0, XMM2);
    asm_rr(a, X86_PCMPEQB, BITS_128, XMM1, XMM2);
    gather_signs(a);
    asm_rr(a, X86_TZCNT, BITS_32, RCX, RAX);
    asm_rr(a, X86_ADD, BITS_32, RCX, R9);
    asm_ri(a, X86_SUB, BITS_32, RAX, 1);
    asm_move_if(a, IF_ABOVE_EQUAL, BITS_32, RAX, in_register(RCX));
    asm_return(a);
}
