#include "cache/saved_code.h"

#include "object/value_access.h"
#include "object/well_known.h"
#include "runtime/class_keys.h"
#include "runtime/code_records.h"
#include "runtime/exceptions.h"
#include "runtime/folded_references.h"
#include "runtime/loading.h"
#include "runtime/resolution.h"
#include "x86/select/compiled_stubs.h"

#include <string.h>

typedef struct CodeLoader {
    Arena *arena;
    const SavedHeader *header;
    const void *parts[PART_COUNT];
    const SavedThing *saved_things;
    void **things; // Each Class or Method, once it is found.
    Ref *objects;  // Likewise. Nothing moves them meanwhile.
    LoadOutcome failure;
    AwaitedClass *awaited;
} CodeLoader;

#define PART_LENGTH(loader, part, type) ((loader)->header->part_sizes[part] / (uint32_t)sizeof(type))

static bool fail(CodeLoader *loader, LoadOutcome outcome) {
    loader->failure = outcome;
    return false;
}

static bool has_status(const Class *class, ClassStatus status) {
    return class_status(class) >= status;
}

bool class_has_arrived(AwaitedClass awaited) {
    const Class *class = class_with_key(awaited.key);
    return class != NULL && has_status(class, awaited.status);
}

// Finds the classes whose keys alone say which they are. Most attempts that come too early end here.
static bool find_unique_classes(CodeLoader *loader) {
    bool has_all = true;
    mutex_lock(&classes_lock);
    for (uint32_t i = PART_LENGTH(loader, PART_THINGS, SavedThing); has_all && i-- > 0;) {
        const SavedThing *thing = &loader->saved_things[i];
        if (thing->index == THING_IS_CLASS && thing->is_unique) {
            loader->things[i] = class_with_key(thing->key);
            has_all = loader->things[i] != NULL && has_status(loader->things[i], thing->status);
            *loader->awaited = (AwaitedClass){has_all ? 0 : thing->key, thing->status};
        }
    }
    mutex_unlock(&classes_lock);
    return has_all || fail(loader, LOAD_TOO_EARLY);
}

// The compiler interns the literals on paths that have yet to run, and so must this. It may collect, and that
// may unload classes, so it returns whether it has made any.
static bool intern_literals(Thread *self, const CodeLoader *loader) {
    bool has_made_any = false;
    const Observation *steps = loader->parts[PART_OBSERVATIONS];
    for (const Observation *step = steps; step < steps + PART_LENGTH(loader, PART_OBSERVATIONS, Observation); step++) {
        if (step->kind != OBSERVED_CONSTANT) {
            continue;
        }
        mutex_lock(&classes_lock);
        Class *class = class_with_key(loader->saved_things[step->subject].key);
        mutex_unlock(&classes_lock);
        if (class != NULL && constant_tag(class_pool(class), step->index) == CONSTANT_STRING &&
            resolved_value(class, step->index) == 0) {
            HANDLE_SCOPE(self);
            handle_new(self, class_mirror(class));
            Value literal;
            if (!resolve_constant(self, class, step->index, &literal)) {
                exception_take(self);
            }
            has_made_any = true;
        }
    }
    return has_made_any;
}

// Notes that the thing is `found`, which a null says cannot be known yet.
static bool bind(CodeLoader *loader, uint64_t number, void *found) {
    const SavedThing *thing = &loader->saved_things[number];
    if (found == NULL || loader->things[number] != NULL) {
        return (found != NULL && loader->things[number] == found) ||
               fail(loader, found == NULL ? LOAD_TOO_EARLY : LOAD_STALE);
    }
    bool is_class = thing->index == THING_IS_CLASS;
    // A hidden class may yet be replaced, as when a method handle gets a form of its own.
    if ((is_class ? ((Class *)found)->key : method_key(found)) != thing->key) {
        return fail(loader, LOAD_TOO_EARLY);
    }
    for (uint32_t i = 0; is_class && i < PART_LENGTH(loader, PART_THINGS, SavedThing); i++) {
        if (loader->things[i] == found) {
            return fail(loader, LOAD_STALE);
        }
    }
    loader->things[number] = found;
    if (is_class) {
        return has_status(found, thing->status) || fail(loader, LOAD_TOO_EARLY);
    }
    return bind(loader, thing->holder, method_holder(found));
}

// Null if it cannot be found.
static void *require(CodeLoader *loader, uint64_t number) {
    const SavedThing *thing = &loader->saved_things[number];
    if (loader->things[number] != NULL) {
        return loader->things[number];
    }
    void *found = NULL;
    if (thing->index == THING_IS_CLASS) {
        mutex_lock(&classes_lock);
        found = class_with_key(thing->key);
        mutex_unlock(&classes_lock);
    } else if (thing->index != THING_HAS_NO_INDEX && require(loader, thing->holder) != NULL) {
        return loader->things[number] = class_method(loader->things[thing->holder], (uint32_t)thing->index);
    }
    return bind(loader, number, found) ? found : NULL;
}

// What a field holds may still change to what is wanted, so no mismatch is final.
static bool bind_object(CodeLoader *loader, uint64_t number, Ref found) {
    if (number == 0 || found == REF_NULL || loader->objects[number] != REF_NULL) {
        return (loader->objects[number] == found && (number == 0) == (found == REF_NULL)) ||
               fail(loader, LOAD_TOO_EARLY);
    }
    for (uint32_t i = 1; i < PART_LENGTH(loader, PART_OBJECT_CLASSES, uint32_t); i++) {
        if (loader->objects[i] == found) {
            return fail(loader, LOAD_TOO_EARLY);
        }
    }
    loader->objects[number] = found;
    return bind(loader, ((const uint32_t *)loader->parts[PART_OBJECT_CLASSES])[number], object_class(found));
}

static bool replay_call(CodeLoader *loader, const Observation *step, const Method *method) {
    const CallLink *link = resolve_call(NULL, method, step->index);
    if (link == NULL) {
        return fail(loader, LOAD_TOO_EARLY);
    }
    return step->kind == OBSERVED_CALL ? bind(loader, step->result, method_at(link->method))
                                       : bind_object(loader, step->result, link->appendix);
}

static bool replay_constant(CodeLoader *loader, const Observation *step, Class *class) {
    Value value;
    return resolve_constant(NULL, class, step->index, &value) ? bind_object(loader, step->result, value.as_ref)
                                                              : fail(loader, LOAD_TOO_EARLY);
}

static bool replay_in_metadata(CodeLoader *loader, const Observation *step, void *subject) {
    switch (step->kind) {
    case OBSERVED_CLASS:
        return bind(loader, step->result, resolve_class(NULL, subject, step->index));
    case OBSERVED_FIELD: {
        const Field *field = resolve_field(NULL, subject, step->index, step->detail);
        return bind(loader, step->result, field == NULL ? NULL : field_holder(field));
    }
    case OBSERVED_NAME: {
        const Class *named = require(loader, step->result);
        return named != NULL &&
               bind(loader, step->result, class_load(NULL, class_loader(subject), symbol_at(named->name)));
    }
    case OBSERVED_CONSTANT:
        return replay_constant(loader, step, subject);
    case OBSERVED_MIRROR:
        return bind_object(loader, step->result, class_mirror(subject));
    default:
        return replay_call(loader, step, subject);
    }
}

// The object has the class that it had, so only an array can be too short for the offset.
static bool replay_in_object(CodeLoader *loader, const Observation *step, Ref subject) {
    if (step->kind == OBSERVED_TARGET) {
        MetaOffset target = OBJECT_FIELD(MetaOffset, subject, well_known_offsets.member_name_target);
        return bind(loader, step->result, target < RECORD_ZONE_SIZE ? meta_address_or_null(target) : NULL);
    }
    if (step->index >= object_size(subject)) {
        return fail(loader, LOAD_STALE);
    }
    if (step->kind == OBSERVED_REFERENCE) {
        Ref value = object_load_ref(subject, step->index);
        folded_reference_add(subject, value);
        return bind_object(loader, step->result, value);
    }
    int64_t found = value_load(step->detail, object_field(subject, step->index)).as_long;
    return (uint64_t)found == step->result || fail(loader, found == 0 ? LOAD_TOO_EARLY : LOAD_STALE);
}

static bool replay(CodeLoader *loader) {
    const Observation *steps = loader->parts[PART_OBSERVATIONS];
    for (const Observation *step = steps; step < steps + PART_LENGTH(loader, PART_OBSERVATIONS, Observation); step++) {
        bool holds = observation_has_object_subject(step->kind)
                         ? replay_in_object(loader, step, loader->objects[step->subject])
                         : require(loader, step->subject) != NULL &&
                               replay_in_metadata(loader, step, loader->things[step->subject]);
        if (!holds) {
            return false;
        }
    }
    for (uint32_t i = 0; i < PART_LENGTH(loader, PART_THINGS, SavedThing); i++) {
        if (require(loader, i) == NULL) {
            return false;
        }
    }
    return true;
}

static void *copy_part(const CodeLoader *loader, SavedPart part) {
    size_t size = loader->header->part_sizes[part];
    return memcpy(arena_allocate(loader->arena, size), loader->parts[part], size);
}

static MetaOffset thing_offset(const CodeLoader *loader, uint64_t number) {
    return meta_offset(loader->things[number]);
}

static Dependency *load_dependencies(const CodeLoader *loader) {
    Dependency *facts = copy_part(loader, PART_DEPENDENCIES);
    for (Dependency *fact = facts; fact < facts + PART_LENGTH(loader, PART_DEPENDENCIES, Dependency); fact++) {
        if (fact->kind != DEPENDS_ON_CALL_SITE_TARGET) {
            fact->context = thing_offset(loader, fact->context);
            fact->subject = fact->kind == DEPENDS_ON_INITIALIZED ? fact->subject : thing_offset(loader, fact->subject);
        }
    }
    return facts;
}

static Relocation *load_relocations(const CodeLoader *loader) {
    Relocation *all = copy_part(loader, PART_RELOCATIONS);
    for (Relocation *next = all; next < all + PART_LENGTH(loader, PART_RELOCATIONS, Relocation); next++) {
        if (next->kind == RELOCATION_STUB) {
            next->target = (uintptr_t)compiled_stub_with_number((uint32_t)next->target);
        } else if (next->kind == RELOCATION_FUNCTION) {
            next->target += (uintptr_t)&code_machine;
        } else if (next->kind != RELOCATION_OBJECT) {
            next->target = thing_offset(loader, next->target);
        }
    }
    return all;
}

static uint8_t *load_records(const CodeLoader *loader) {
    uint8_t *records = copy_part(loader, PART_RECORDS);
    const uint32_t *places = loader->parts[PART_RECORD_PLACES];
    for (uint32_t i = 0; i < PART_LENGTH(loader, PART_RECORD_PLACES, uint32_t); i++) {
        const uint8_t *cursor = records + places[i];
        varint_write_padded(records + places[i], thing_offset(loader, varint_read_32(&cursor)));
    }
    return records;
}

static CompiledCode *build_code(const CodeLoader *loader, Method *method) {
    compiled_stubs_prepare();
    const SavedHeader *header = loader->header;
    const Relocation *relocations = load_relocations(loader);
    uint32_t relocation_count = PART_LENGTH(loader, PART_RELOCATIONS, Relocation);
    CompiledCode model = {.method = method,
                          .size = header->part_sizes[PART_INSTRUCTIONS],
                          .frame_size = header->frame_size,
                          .osr_bci = header->osr_bci,
                          .level = (uint8_t)header->level,
                          .profiles = header->profiles,
                          .site_count = PART_LENGTH(loader, PART_SITES, CodeMark),
                          .fault_count = PART_LENGTH(loader, PART_FAULTS, CodeMark),
                          .object_count = PART_LENGTH(loader, PART_CODE_OBJECTS, uint32_t),
                          .dependency_count = PART_LENGTH(loader, PART_DEPENDENCIES, Dependency),
                          .relocations = header->part_sizes[PART_RECORDS],
                          .sites = (CodeMark *)loader->parts[PART_SITES],
                          .faults = (CodeMark *)loader->parts[PART_FAULTS],
                          .dependencies = load_dependencies(loader),
                          .records = load_records(loader)};
    CompiledCode *code = compiled_code_create(&model, relocations, relocation_count);
    if (code != NULL) {
        memcpy(code->instructions, loader->parts[PART_INSTRUCTIONS], code->size);
        for (uint32_t i = 0; i < relocation_count; i++) {
            relocation_apply(&relocations[i], code->instructions, code->instructions, 1);
        }
    }
    return code;
}

static bool install(CodeLoader *loader, Method *method) {
    CompiledCode *code = build_code(loader, method);
    if (code == NULL) {
        return fail(loader, LOAD_TOO_EARLY);
    }
    const uint32_t *numbers = loader->parts[PART_CODE_OBJECTS];
    const Ref **slots = ARENA_NEW(loader->arena, const Ref *, code->object_count);
    for (uint32_t i = 0; i < code->object_count; i++) {
        slots[i] = &loader->objects[numbers[i]];
    }
    // Every class that it names is there, so a dependency that fails has been broken for good.
    return compiled_code_install((PendingCode){.code = code, .object_slots = slots}) || fail(loader, LOAD_STALE);
}

LoadOutcome code_load(Thread *self, Method *method, const void *saved, AwaitedClass *awaited) {
    SCOPED_ARENA(arena);
    CodeLoader loader = {.arena = &arena, .header = saved, .awaited = awaited};
    const char *next = (const char *)(loader.header + 1);
    for (SavedPart part = 0; part < PART_COUNT; part++) {
        loader.parts[part] = next;
        next += align_up(loader.header->part_sizes[part], 8);
    }
    loader.saved_things = loader.parts[PART_THINGS];
    loader.things = ARENA_NEW(&arena, void *, PART_LENGTH(&loader, PART_THINGS, SavedThing));
    loader.objects = ARENA_NEW(&arena, Ref, PART_LENGTH(&loader, PART_OBJECT_CLASSES, uint32_t));
    bool is_installed = find_unique_classes(&loader) &&
                        (!intern_literals(self, &loader) || find_unique_classes(&loader)) && bind(&loader, 1, method) &&
                        replay(&loader) && install(&loader, method);
    return is_installed ? LOAD_INSTALLED : loader.failure;
}
