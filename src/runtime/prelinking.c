#include "runtime/prelinking.h"

#include "classfile/bytecodes.h"
#include "runtime/class_packing.h"
#include "runtime/definition.h"
#include "runtime/exceptions.h"
#include "runtime/modules.h"
#include "runtime/resolution.h"

// Arrays are made afresh in each run, and other modules may be absent.
static bool is_lasting(const Class *class) {
    return class != NULL && class->file != 0 && class_module(class) == java_base_module;
}

// Only the first use of an entry is kept; another opcode is resolved when it runs.
static MetaOffset prelink_call(const Method *method, uint32_t bci, HashMap *links) {
    const CallLink *link = resolve_call(NULL, method, bci);
    if (link == NULL || !is_lasting(class_at(link->named_class))) {
        return 0;
    }
    const Method *target = method_at(link->method);
    // These lead to methods and objects that a run makes.
    if (link->has_appendix || target->attributes == 0 ||
        !class_is_subtype(class_at(link->named_class), method_holder(target))) {
        return 0;
    }
    CallLink alone = *link;
    alone.next = 0;
    uint64_t key = hash_bytes_64(&alone, sizeof alone, 0) | 1;
    if (hash_map_get(links, key) == NULL) {
        CallLink *copy = meta_allocate(&boot_loader.arena, META_FIXED, sizeof(CallLink));
        *copy = alone;
        hash_map_put(links, key, copy);
    }
    return meta_offset(hash_map_get(links, key));
}

static MetaOffset prelink_field(const Method *method, uint32_t index, uint8_t opcode) {
    Class *class = method_holder(method);
    const Field *field = resolve_field(NULL, method, index, opcode);
    bool lasts = field != NULL && is_lasting(resolve_class(NULL, class, constant_first(class_pool(class), index)));
    return lasts ? meta_offset(field) : 0;
}

static void prelink_instructions(const Method *method, uint32_t *words, HashMap *links) {
    const uint8_t *code = method_bytecode(method);
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(code, bci)) {
        uint8_t opcode = code[bci];
        uint32_t index = opcode >= BC_GETSTATIC && opcode <= BC_INVOKEINTERFACE ? read_u16(code + bci + 1) : 0;
        if (index != 0 && words[index] == 0) {
            words[index] =
                opcode <= BC_PUTFIELD ? prelink_field(method, index, opcode) : prelink_call(method, bci, links);
        }
    }
}

static void prelink_entries(Class *class, uint32_t *words, HashMap *links) {
    for (uint32_t index = 1; index < class->constant_count; index++) {
        if (constant_tag(class_pool(class), index) == CONSTANT_CLASS) {
            const Class *named = resolve_class(NULL, class, index);
            words[index] = is_lasting(named) ? meta_offset(named) : 0;
        }
    }
    for (uint32_t i = 0; i < class->method_count; i++) {
        prelink_instructions(class_method(class, i), words, links);
    }
}

void class_prelink(Class *class, HashMap *links) {
    SCOPED_ARENA(arena);
    uint32_t *words = ARENA_NEW(&arena, uint32_t, class->constant_count);
    if (is_lasting(class)) {
        prelink_entries(class, words, links);
    }
    class_pack(class, words);
}

void *adopt_prelinked(Thread *self, Class *class, uint32_t index, uint32_t class_index) {
    if (prelinked_value(class, index) == 0) {
        return NULL;
    }
    if (!class_revive(self, class_at(prelinked_value(class, class_index)))) {
        // Resolution will raise its own.
        if (self != NULL) {
            exception_take(self);
        }
        return NULL;
    }
    // Release, paired with resolved_value. An entry that is set already has the same meaning, or more.
    uint32_t unresolved = 0;
    atomic_compare_exchange_strong_explicit(resolved_word(class, index), &unresolved, prelinked_value(class, index),
                                            memory_order_release, memory_order_relaxed);
    return meta_address(prelinked_value(class, index));
}
