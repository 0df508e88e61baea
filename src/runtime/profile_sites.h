// The memory behind a MethodProfile, which the template interpreter shares:
//
//     | constants of ldc, downwards | CodeHeader | copy of the bytecode | sites |
//                                                ^ MethodProfile.code
//
// An instruction that has a site holds its number in the two bytes after the opcode, in the processor's
// byte order; the site is SITE_UNIT times that many bytes from the start of the code. The operand of
// ldc is the number of its constant. A site holds the instruction's counts, and what the interpreter
// learnt when it resolved the instruction. Without a compiler, sites end before their counts.
#ifndef CORTADO_RUNTIME_PROFILE_SITES_H
#define CORTADO_RUNTIME_PROFILE_SITES_H

#include "object/method.h"
#include "runtime/profile.h"

#include <string.h>

enum { SITE_UNIT = 16 };

typedef struct CodeHeader {
    MethodProfile profile;
    // The interpreter's own.
    int32_t locals_offset; // From the frame pointer.
    uint16_t max_locks;
    uint16_t method_locks; // 1 if the method is synchronized.
    uint8_t return_form;
} CodeHeader;

// Of goto_w always, and of the other branches but jsr when there is a compiler.
typedef struct BranchSite {
    BranchProfile counts;
    int32_t offset;
} BranchSite;

typedef struct SwitchSite {
    int32_t low;
    uint32_t case_count;
    int32_t default_offset;
    uint32_t counts[];
} SwitchSite;

typedef struct CallSite {
    MetaOffset stub;
    uint32_t target; // What the stub needs: a Method, a CallLink or a table index.
    uint32_t direct_calls;
    TypeProfile receivers; // Only of invokevirtual and invokeinterface.
} CallSite;

// Of new, anewarray, checkcast and instanceof. Only the last two have counts.
typedef struct ClassSite {
    MetaOffset class;
    uint32_t words; // The size of an instance.
    uint32_t null_seen;
    TypeProfile operands;
} ClassSite;

typedef struct StaticSite {
    MetaOffset holder;
    uint32_t offset;
    uint32_t is_volatile;
} StaticSite;

// Of ldc_w and ldc2_w: the number, or the MetaOffset of the slot that holds the reference.
typedef struct ConstantSite {
    Value value;
} ConstantSite;

// Whether anything will ever read the counts.
bool profile_is_wanted(void);

static inline CodeHeader *code_header(const uint8_t *code) {
    return (CodeHeader *)code - 1;
}

static inline void *code_site(const uint8_t *code, uint32_t bci) {
    uint16_t number = 0;
    memcpy(&number, code + bci + 1, sizeof(number));
    return (void *)(code + ((size_t)number * SITE_UNIT));
}

// Holds what a ConstantSite would.
static inline uint32_t *code_constant(const uint8_t *code, uint32_t bci) {
    return (uint32_t *)code_header(code) - 1 - code[bci + 1];
}

#endif
