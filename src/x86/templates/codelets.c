#include "x86/templates/codelets.h"

#include "base/flags.h"
#include "classfile/bytecodes.h"
#include "runtime/agent_events.h"
#include "runtime/code_cache.h"
#include "x86/code_copy.h"
#include "x86/disassembler.h"
#include "x86/templates/generator.h"
#include "x86/templates/rewriter.h"

#include <stdio.h>

// Pages that the code does not reach are never touched.
enum { CODELETS_CAPACITY = 64 * 1024, CODELET_ALIGNMENT = 16, ENTRY_COUNT = TOP_STATE_COUNT * OPCODE_COUNT };

typedef struct {
    FormGenerator *generate;
    int64_t argument;
    uint8_t in;
    uint8_t out;
    uint8_t length;
    char name[22];
} FormRow;

#define AS_ROW(name, in, out, length, generator, argument) \
    {generate_##generator, argument, TOP_##in, TOP_##out, length, #name},
static const FormRow FORM_ROWS[] = {FORMS(AS_ROW)};
#undef AS_ROW

#define AS_PAIR(first, second) {FORM_##first, FORM_##second},
static const uint8_t FUSION_ROWS[][2] = {FUSIONS(AS_PAIR)};
#undef AS_PAIR

// The forms that an opcode stands for.
typedef struct {
    bool is_used;
    uint8_t first;
    uint8_t second; // FORM_COUNT if there is none.
} Meaning;

struct SavedCodelets {
    MetaOffset code;               // CodeCopy
    uint16_t entries[ENTRY_COUNT]; // Each position plus 1; 0 for none.
};

static uint8_t *codelets;
static uint32_t codelets_size;
static AddressPlaces address_places;

static void set_entry(const Assembler *a, TopState state, uint32_t opcode) {
    routines.codelets[(state * OPCODE_COUNT) + opcode] = current_address(a);
}

// Verified code never has a pair on top where a single is wanted, or the reverse; those entries stay null.
static void generate_entries(Assembler *a, TopState wanted, uint32_t opcode) {
    if (wanted == TOP_EMPTY) {
        set_entry(a, TOP_PAIR, opcode);
        asm_push(a, RAX);
        set_entry(a, TOP_SINGLE, opcode);
        asm_push(a, RAX);
    } else {
        set_entry(a, TOP_EMPTY, opcode);
        pop_value(a, wanted, RAX);
    }
    set_entry(a, wanted, opcode);
}

static Codelet codelet_of(Assembler *a, Form form) {
    const FormRow *row = &FORM_ROWS[form];
    return (Codelet){.a = a, .in = row->in, .out = row->out, .length = row->length, .argument = row->argument};
}

static void generate_codelet(Assembler *a, uint32_t opcode, Form first, Form second) {
    Codelet codelet = codelet_of(a, first);
    generate_entries(a, codelet.in, opcode);
    FORM_ROWS[first].generate(&codelet);
    if (second != FORM_COUNT) {
        ASSERT(!codelet.has_left, "the first of a fusion must fall through");
        Codelet next = codelet_of(a, second);
        next.argument = second == FORM_ILOAD_0 ? LOCAL_IN_OPCODE : next.argument;
        asm_ri(a, X86_ADD, BITS_64, POSITION, codelet.length);
        if (codelet.out != next.in) {
            push_value(a, codelet.out, RAX);
            pop_value(a, next.in, RAX);
        }
        codelet = next;
        FORM_ROWS[second].generate(&codelet);
    }
    if (!codelet.has_left) {
        finish(&codelet);
    }
}

static uint32_t variant_count(Form form) {
    return form == FORM_ILOAD_N ? SHORT_LOAD_COUNT : 1;
}

static Form variant(Form form, uint32_t index) {
    return form == FORM_ILOAD_N ? FORM_ILOAD_0 + index : form;
}

static uint8_t free_opcode(const Meaning *meanings, Form first) {
    for (uint32_t opcode = FORM_COUNT; opcode < OPCODE_COUNT; opcode++) {
        if (!meanings[opcode].is_used && (first > FORM_ILOAD_3 || opcode % SHORT_LOAD_COUNT == first)) {
            return (uint8_t)opcode;
        }
    }
    FATAL("no opcode is left for a fusion of %s", FORM_ROWS[first].name);
}

static void add_fusion(Meaning *meanings, Form first, Form second) {
    uint8_t opcode = free_opcode(meanings, first);
    meanings[opcode] = (Meaning){true, first, variant(second, 0)};
    for (uint32_t i = 0; i < variant_count(second); i++) {
        rewriter_add_fusion(first, variant(second, i), opcode);
    }
}

static void assign_opcodes(Meaning *meanings) {
    for (Form form = 0; form < FORM_COUNT; form++) {
        meanings[form] = (Meaning){true, form, FORM_COUNT};
    }
    for (size_t row = 0; row < COUNT_OF(FUSION_ROWS) && !agents_can_debug(); row++) {
        for (uint32_t i = 0; i < variant_count(FUSION_ROWS[row][0]); i++) {
            add_fusion(meanings, variant(FUSION_ROWS[row][0], i), FUSION_ROWS[row][1]);
        }
    }
}

static void print_codelet(Meaning meaning, uint32_t start, uint32_t end) {
    bool is_fused = meaning.second != FORM_COUNT;
    char title[64];
    (void)snprintf(title, sizeof(title), "codelet %s%s%s", FORM_ROWS[meaning.first].name, is_fused ? " + " : "",
                   is_fused ? FORM_ROWS[meaning.second].name : "");
    disassemble(title, codelets + start, end - start);
}

static void generate_codelets(const Meaning *meanings) {
    Assembler assembler = asm_in_place(codelets, CODELETS_CAPACITY - 1);
    uint32_t starts[OPCODE_COUNT];
    uint32_t ends[OPCODE_COUNT];
    for (uint32_t opcode = 0; opcode < OPCODE_COUNT; opcode++) {
        asm_align(&assembler, CODELET_ALIGNMENT);
        starts[opcode] = asm_offset(&assembler);
        if (meanings[opcode].is_used) {
            generate_codelet(&assembler, opcode, meanings[opcode].first, meanings[opcode].second);
        }
        ends[opcode] = asm_offset(&assembler);
    }
    asm_finish(&assembler, codelets);
    codelets_size = assembler.size;
    address_places_add(&address_places, &assembler, codelets);
    asm_release(&assembler);
    for (uint32_t opcode = 0; opcode < OPCODE_COUNT && flags.print_interpreter; opcode++) {
        if (meanings[opcode].is_used) {
            print_codelet(meanings[opcode], starts[opcode], ends[opcode]);
        }
    }
}

static void copy_codelets(const SavedCodelets *saved) {
    code_copy_restore(meta_address(saved->code), codelets);
    for (size_t i = 0; i < ENTRY_COUNT; i++) {
        routines.codelets[i] = saved->entries[i] == 0 ? NULL : codelets + saved->entries[i] - 1;
    }
}

void codelets_install(const SavedCodelets *saved) {
    Meaning meanings[OPCODE_COUNT] = {0};
    assign_opcodes(meanings);
    codelets = code_cache_allocate_stub("interpreter", CODELETS_CAPACITY);
    if (saved == NULL || flags.print_interpreter) {
        generate_codelets(meanings);
    } else {
        copy_codelets(saved);
    }
}

const SavedCodelets *codelets_save(MetaArena *arena) {
    if (codelets == NULL) {
        return NULL;
    }
    SavedCodelets *saved = meta_allocate(arena, META_FIXED, sizeof(SavedCodelets));
    saved->code = meta_offset(code_copy_make(arena, codelets, codelets_size, &address_places));
    for (size_t i = 0; i < ENTRY_COUNT; i++) {
        const uint8_t *entry = routines.codelets[i];
        saved->entries[i] = entry == NULL ? 0 : (uint16_t)(entry - codelets + 1);
    }
    return saved;
}

bool codelets_contain(const void *pc) {
    return (uintptr_t)pc - (uintptr_t)codelets < CODELETS_CAPACITY;
}
