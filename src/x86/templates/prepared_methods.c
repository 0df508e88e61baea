#include "x86/templates/prepared_methods.h"

#include "base/flags.h"
#include "base/text.h"
#include "classfile/bytecodes.h"
#include "object/intrinsics.h"
#include "runtime/agent_events.h"
#include "runtime/code_cache.h"
#include "runtime/engine.h"
#include "runtime/loader.h"
#include "runtime/prelinking.h"
#include "x86/method_entry.h"
#include "x86/native_wrapper.h"
#include "x86/templates/generator.h"
#include "x86/templates/interpreter.h"
#include "x86/templates/invoke.h"
#include "x86/templates/rewriter.h"
#include "x86/templates/sites.h"

#include <stdlib.h>

// Pages that the stubs do not reach are never touched.
enum { STUBS_CAPACITY = 256 * 1024, MAX_BUDGET = 1 << 20 };
// With room to spare for the largest method.
#define MAX_RUN_SIZE (META_FIRST_RUN_SIZE / 3)

typedef struct PreparedRow {
    MetaOffset method;
    MetaOffset code;
    MetaOffset entry; // 0 if the first call must choose it.
} PreparedRow;

// A store that is due once a class is initialised. A list of them ends with place 0.
typedef struct WaitingSite {
    MetaOffset place;
    uint32_t value; // A Form, or the MetaOffset of a call's stub.
} WaitingSite;

typedef struct Preparation {
    const HashMap *classes;
    HashMap waiting; // A Text of WaitingSites for each class, by MetaOffset.
    const Method *method;
    uint8_t *code;
} Preparation;

static uint8_t *stubs_area;

void prepared_methods_reserve(void) {
    stubs_area = code_cache_allocate_stub("interpreted entries and calls", STUBS_CAPACITY);
}

// The copies and their stubs name these by their places, and nothing else outside the image.
static uint64_t interpreter_key(void) {
    uint32_t shape[] = {meta_offset(stubs_area),
                        meta_offset(routines.tables),
                        meta_offset(routines.slow_path),
                        meta_offset(routines.throw_null_pointer),
                        meta_offset(routines.enter_synchronized),
                        meta_offset(routines.enter_synchronized_static),
                        meta_offset(method_entry_slow_path),
                        profile_is_wanted(),
                        agents_can_debug()};
    return hash_bytes_64(shape, sizeof shape, 0);
}

static void apply(WaitingSite site) {
    if (site.value < FORM_COUNT) {
        rewriter_patch(meta_address(site.place), 0, site.value);
    } else {
        // Release, paired with the load in the codelet, as in the slow path.
        __atomic_store_n((MetaOffset *)meta_address(site.place), site.value, __ATOMIC_RELEASE);
    }
}

static void await_class(Preparation *preparation, const Class *class, const void *place, uint32_t value) {
    WaitingSite site = {meta_offset(place), value};
    if (site_is_within_class(preparation->method, class)) {
        apply(site);
        return;
    }
    if (hash_map_get(&preparation->waiting, meta_offset(class)) == NULL) {
        hash_map_put(&preparation->waiting, meta_offset(class), allocate_zeroed(sizeof(Text)));
    }
    text_append_bytes(hash_map_get(&preparation->waiting, meta_offset(class)), (const char *)&site, sizeof site);
}

// What the entry of a class or member is prelinked to. Null unless every start loads the class that it names.
static void *lasting_target(const Preparation *preparation, uint32_t index) {
    const Class *holder = method_holder(preparation->method);
    ConstantPool pool = class_pool(holder);
    MetaOffset named =
        prelinked_value(holder, constant_tag(pool, index) == CONSTANT_CLASS ? index : constant_first(pool, index));
    bool is_loaded = named != 0 && hash_map_get(preparation->classes, named) != NULL;
    return is_loaded ? meta_address_or_null(prelinked_value(holder, index)) : NULL;
}

static void link_constant(const Preparation *preparation, uint32_t bci) {
    Class *holder = method_holder(preparation->method);
    uint32_t index = site_constant_index(method_bytecode(preparation->method) + bci);
    ConstantTag tag = constant_tag(class_pool(holder), index);
    bool lasts = tag == CONSTANT_CLASS ? lasting_target(preparation, index) != NULL : tag <= CONSTANT_DOUBLE;
    Value value;
    if (lasts && resolve_constant(NULL, holder, index, &value)) {
        rewriter_patch(preparation->code, bci, site_fill_constant(preparation->method, preparation->code, bci, value));
    }
}

static void link_field(Preparation *preparation, uint32_t bci, Bytecode opcode, uint32_t index) {
    const Field *field = resolve_field(NULL, preparation->method, index, opcode);
    Form form = field == NULL ? FORM_SLOW : site_field_form(field, opcode == BC_PUTFIELD || opcode == BC_PUTSTATIC);
    if (form != FORM_SLOW && field_is_static(field)) {
        site_fill_static(code_site(preparation->code, bci), field);
        await_class(preparation, field_holder(field), preparation->code + bci, form);
    } else if (form != FORM_SLOW) {
        rewriter_patch_field(preparation->code, bci, form, (uint16_t)field->offset);
    }
}

static void link_call(Preparation *preparation, uint32_t bci, Bytecode opcode, const CallLink *link) {
    if (link->opcode != opcode) {
        return;
    }
    CallSite *site = code_site(preparation->code, bci);
    MetaOffset stub = meta_offset(invoke_link_site(site, link, preparation->method, bci));
    if (opcode == BC_INVOKESTATIC) {
        await_class(preparation, method_holder(method_at(link->method)), &site->stub, stub);
    } else {
        site->stub = stub;
    }
}

static void link_class(Preparation *preparation, uint32_t bci, Bytecode opcode, const Class *class) {
    site_fill_class(code_site(preparation->code, bci), class);
    if (opcode != BC_NEW) {
        rewriter_patch(preparation->code, bci, opcode == BC_CHECKCAST ? FORM_CHECKCAST : FORM_INSTANCEOF);
    } else if ((class->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE)) == 0 && class->kind != CLASS_MIRROR) {
        await_class(preparation, class, preparation->code + bci, FORM_NEW);
    }
}

static void link_instruction(Preparation *preparation, uint32_t bci) {
    const uint8_t *original = method_bytecode(preparation->method) + bci;
    Bytecode opcode = *original;
    bool names_class = opcode == BC_NEW || opcode == BC_CHECKCAST || opcode == BC_INSTANCEOF;
    bool names_member = opcode >= BC_GETSTATIC && opcode <= BC_INVOKEINTERFACE;
    const void *target = names_class || names_member ? lasting_target(preparation, read_u16(original + 1)) : NULL;
    if (target == NULL) {
        if (opcode >= BC_LDC && opcode <= BC_LDC2_W) {
            link_constant(preparation, bci);
        }
    } else if (names_class) {
        link_class(preparation, bci, opcode, target);
    } else if (opcode <= BC_PUTFIELD) {
        link_field(preparation, bci, opcode, read_u16(original + 1));
    } else {
        link_call(preparation, bci, opcode, target);
    }
}

static PreparedRow prepare(Preparation *preparation, BootMethod boot, MetaArena *copies) {
    Method *method = boot.method;
    method_prepare(method);
    MethodProfile *profile = profile_create(method, copies);
    preparation->method = method;
    preparation->code = profile->code;
    *profile = (MethodProfile){0};
    profile_grant_calls(profile, (int32_t)MIN(boot.calls, MAX_BUDGET));
    profile_grant_loops(profile, (int32_t)MIN(2 * boot.loops, MAX_BUDGET));
    rewriter_rewrite(method, preparation->code);
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(method_bytecode(method), bci)) {
        link_instruction(preparation, bci);
    }
    // Those entries have addresses of C functions, or depend on the processor.
    bool is_special = method->intrinsic != INTRINSIC_NONE || template_interpreter_frame_is_large(method);
    return (PreparedRow){meta_offset(method), meta_offset(preparation->code),
                         is_special ? 0 : meta_offset(template_interpreter_entry(method))};
}

static void keep_waiting_sites(HashMap *waiting) {
    for (const HashMapEntry *entry = waiting->entries; entry < waiting->entries + waiting->capacity; entry++) {
        Text *sites = entry->value;
        if (sites != NULL) {
            void *list = meta_allocate(&boot_loader.arena, META_FIXED, sites->length + sizeof(WaitingSite));
            class_at((MetaOffset)entry->key)->waiting_sites = meta_offset(memcpy(list, sites->bytes, sites->length));
            text_release(sites);
            free(sites);
        }
    }
    hash_map_release(waiting);
}

// Both the wrapper that it has now and the one that it had before it was bound. Nothing will call it again.
static void generate_wrappers(Method *method) {
    native_wrapper(method);
    method_state(method)->native_function = NULL;
    native_wrapper(method);
}

static void generate_wrappers_of_called_natives(const HashMap *classes) {
    for (const HashMapEntry *entry = classes->entries; entry < classes->entries + classes->capacity; entry++) {
        const Class *class = entry->value;
        for (uint32_t i = 0; class != NULL && i < class->method_count; i++) {
            Method *method = class_method(class, i);
            if (method_is_native(method) && method_state(method)->entry != engine.first_entry(method)) {
                generate_wrappers(method);
            }
        }
    }
}

PreparedMethods prepared_methods_make(const BootMethod *methods, uint32_t count, const HashMap *classes) {
    MetaArena copies = {0};
    if (stubs_area == NULL || !metaspace_open_first_run(&copies)) {
        return (PreparedMethods){0};
    }
    PreparedRow *rows = meta_allocate(&boot_loader.arena, META_FIXED, count * sizeof(PreparedRow));
    PreparedMethods prepared = {.key = interpreter_key(), .rows = meta_offset(rows)};
    Preparation preparation = {.classes = classes};
    shared_stubs_collect(stubs_area, STUBS_CAPACITY);
    for (; prepared.count < count && prepared.run_size < MAX_RUN_SIZE; prepared.count++) {
        rows[prepared.count] = prepare(&preparation, methods[prepared.count], &copies);
        prepared.run_size = copies.streams[META_RUN].next - STATE_DISTANCE;
    }
    keep_waiting_sites(&preparation.waiting);
    prepared.stubs = shared_stubs_save(stubs_area, &boot_loader.arena);
    generate_wrappers_of_called_natives(classes);
    prepared.stubs_and_wrappers = shared_stubs_save(stubs_area, &boot_loader.arena);
    return prepared;
}

static void release_waiting_sites(const Class *class) {
    for (const WaitingSite *site = meta_address(class->waiting_sites); site->place != 0; site++) {
        apply(*site);
    }
}

// Relaxed throughout: no other thread has started.
static void adopt(const PreparedRow *row) {
    MethodState *state = method_state(method_at(row->method));
    uint8_t *code = meta_address(row->code);
    MethodProfile *profile = &code_header(code)->profile;
    profile->code = code;
    // What every start does is no reason to compile, so the policy hears of a method only when it has done more.
    int32_t margin = (int32_t)MIN(MAX(flags.warm_threshold - 1, 0), MAX_BUDGET);
    profile_grant_calls(profile, profile->call_budget + margin);
    profile_grant_loops(profile, profile->loop_budget + margin);
    state->max_locks = code_header(code)->max_locks;
    atomic_store_explicit(&state->is_prepared, true, memory_order_relaxed);
    atomic_store_explicit(&state->profile, meta_offset(profile), memory_order_relaxed);
    atomic_store_explicit(&state->interpreter_data, row->code, memory_order_relaxed);
    if (row->entry != 0) {
        atomic_store_explicit(&state->entry, meta_address(row->entry), memory_order_relaxed);
    }
}

void prepared_methods_adopt(const PreparedMethods *prepared, bool has_same_settings) {
    if (stubs_area == NULL || flags.compile_everything || prepared->key != interpreter_key()) {
        return;
    }
    shared_stubs_adopt(stubs_area, has_same_settings ? &prepared->stubs_and_wrappers : &prepared->stubs);
    const PreparedRow *rows = meta_address(prepared->rows);
    for (uint32_t i = 0; i < prepared->count; i++) {
        adopt(&rows[i]);
    }
    engine.class_initialized = release_waiting_sites;
}
