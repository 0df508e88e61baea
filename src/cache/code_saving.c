#include "cache/saved_code.h"

#include "object/well_known.h"
#include "runtime/class_keys.h"
#include "runtime/code_records.h"
#include "runtime/profile.h"
#include "x86/select/compiled_stubs.h"

#include <string.h>

typedef struct CodeSaver {
    Evidence *evidence;
    const CompiledCode *code;
    HashMap numbers; // Each thing's number plus 1, by MetaOffset.
    VECTOR(SavedThing) things;
    struct {
        const void *bytes;
        size_t size;
    } parts[PART_COUNT];
    bool has_failed;
} CodeSaver;

void relocation_apply(const Relocation *relocation, const uint8_t *instructions, uint8_t *copy, int sign) {
    uint64_t amount = relocation->target;
    if (relocation->kind == RELOCATION_OBJECT) {
        return; // Installing fills it in.
    }
    if (relocation->kind == RELOCATION_PROFILE) {
        amount = meta_offset(profile_of(method_at((MetaOffset)relocation->target)));
    }
    if (relocation->format == RELOCATION_RELATIVE_32) {
        amount -= (uintptr_t)instructions;
    }
    size_t size = relocation->format == RELOCATION_VALUE_64 ? sizeof(uint64_t) : sizeof(uint32_t);
    uint64_t number = 0;
    memcpy(&number, copy + relocation->offset, size);
    number += amount * (uint64_t)sign;
    memcpy(copy + relocation->offset, &number, size);
}

static uint32_t add_thing(CodeSaver *saver, MetaOffset offset, SavedThing thing) {
    VECTOR_PUSH(saver->evidence->arena, &saver->things, thing);
    hash_map_put(&saver->numbers, offset, (void *)(uintptr_t)saver->things.count);
    saver->has_failed |= saver->things.count > UINT16_MAX;
    return saver->things.count - 1;
}

static uint32_t class_thing(CodeSaver *saver, MetaOffset offset) {
    uintptr_t known = (uintptr_t)hash_map_get(&saver->numbers, offset);
    if (known != 0) {
        return (uint32_t)known - 1;
    }
    // The compiler may have relied on its tables, which linking builds.
    const Class *class = class_at(offset);
    return add_thing(saver, offset,
                     (SavedThing){.key = class->key,
                                  .status = MIN(class_status(class), CLASS_LINKED),
                                  .is_unique = (class_innermost_element(class)->flags & CLASS_HIDDEN) == 0,
                                  .index = THING_IS_CLASS});
}

static uint32_t method_thing(CodeSaver *saver, MetaOffset offset) {
    uintptr_t known = (uintptr_t)hash_map_get(&saver->numbers, offset);
    if (known != 0) {
        return (uint32_t)known - 1;
    }
    const Method *method = method_at(offset);
    const Class *holder = method_holder(method);
    ptrdiff_t index = method - class_method(holder, 0);
    return add_thing(
        saver, offset,
        (SavedThing){.key = method_key(method),
                     .holder = (uint16_t)class_thing(saver, method->holder),
                     .index = index >= 0 && index < holder->method_count ? (int32_t)index : THING_HAS_NO_INDEX});
}

static void require_initialized(CodeSaver *saver, MetaOffset class) {
    uint32_t thing = class_thing(saver, class);
    saver->things.items[thing].status = CLASS_INITIALIZED;
}

static void *new_part(CodeSaver *saver, SavedPart part, const void *bytes, size_t size) {
    void *copy = arena_allocate_zeroed(saver->evidence->arena, size);
    if (bytes != NULL) {
        memcpy(copy, bytes, size);
    }
    saver->parts[part].bytes = copy;
    saver->parts[part].size = size;
    return copy;
}

static void save_code_objects(CodeSaver *saver, const Ref *const *slots) {
    uint32_t *numbers = new_part(saver, PART_CODE_OBJECTS, NULL, saver->code->object_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < saver->code->object_count; i++) {
        numbers[i] = evidence_object_number(saver->evidence, *slots[i]);
        saver->has_failed |= numbers[i] == 0;
    }
}

// A final static field is settled only once its class is initialised.
static void require_settled(CodeSaver *saver, const Observation *observation) {
    Ref holder = *saver->evidence->objects.items[observation->subject].slot;
    if (object_class(holder)->kind == CLASS_MIRROR && observation->index >= object_class(holder)->instance_size) {
        require_initialized(saver, meta_offset(mirror_class(holder)));
    }
}

static Observation translate(CodeSaver *saver, const Observation *observation) {
    ObservationKind kind = observation->kind;
    Observation saved;
    memset(&saved, 0, sizeof saved); // Its padding goes to the disk too.
    saved.kind = kind;
    saved.detail = observation->detail;
    saved.index = observation->index;
    saved.subject = observation->subject;
    saved.result = observation->result;
    if (observation_has_object_subject(kind)) {
        require_settled(saver, observation);
    } else {
        bool is_in_method = kind >= OBSERVED_FIELD && kind <= OBSERVED_APPENDIX;
        saved.subject = (is_in_method ? method_thing : class_thing)(saver, observation->subject);
    }
    if (observation_has_metadata_result(kind)) {
        bool is_method = kind == OBSERVED_CALL || kind == OBSERVED_TARGET;
        saved.result = (is_method ? method_thing : class_thing)(saver, (MetaOffset)observation->result);
    }
    return saved;
}

static void save_evidence(CodeSaver *saver) {
    const Evidence *evidence = saver->evidence;
    uint32_t *classes = new_part(saver, PART_OBJECT_CLASSES, NULL, evidence->objects.count * sizeof(uint32_t));
    for (uint32_t i = 1; i < evidence->objects.count; i++) {
        classes[i] = class_thing(saver, object_header(*evidence->objects.items[i].slot)->class_word);
    }
    Observation *saved = new_part(saver, PART_OBSERVATIONS, NULL, evidence->observations.count * sizeof(Observation));
    for (uint32_t i = 0; i < evidence->observations.count; i++) {
        Observation observation = translate(saver, &evidence->observations.items[i]);
        memcpy(&saved[i], &observation, sizeof observation);
    }
}

static void save_dependencies(CodeSaver *saver) {
    const CompiledCode *code = saver->code;
    Dependency *saved =
        new_part(saver, PART_DEPENDENCIES, code->dependencies, code->dependency_count * sizeof(Dependency));
    for (Dependency *fact = saved; fact < saved + code->dependency_count; fact++) {
        if (fact->kind == DEPENDS_ON_CALL_SITE_TARGET) {
            continue;
        }
        if (fact->kind == DEPENDS_ON_INITIALIZED) {
            require_initialized(saver, fact->context);
        } else {
            fact->subject = method_thing(saver, fact->subject);
        }
        fact->context = class_thing(saver, fact->context);
    }
}

static uint64_t lasting_target(CodeSaver *saver, const Relocation *relocation) {
    switch (relocation->kind) {
    case RELOCATION_CLASS:
        return class_thing(saver, (MetaOffset)relocation->target);
    case RELOCATION_METHOD:
    case RELOCATION_PROFILE:
        return method_thing(saver, (MetaOffset)relocation->target);
    case RELOCATION_STUB: {
        uint32_t number = compiled_stub_number((const void *)relocation->target);
        saver->has_failed |= number == 0;
        return number;
    }
    case RELOCATION_FUNCTION:
        return relocation->target - (uintptr_t)&code_machine;
    case RELOCATION_OBJECT:
        return relocation->target;
    default:
        saver->has_failed = true;
        return 0;
    }
}

static void save_instructions(CodeSaver *saver) {
    const CompiledCode *code = saver->code;
    uint8_t *bytes = new_part(saver, PART_INSTRUCTIONS, code->instructions, code->size);
    RelocationReader reader = code_relocations(code);
    Relocation *saved = new_part(saver, PART_RELOCATIONS, NULL, reader.left * sizeof(Relocation));
    for (; code_next_relocation(&reader); saved++) {
        relocation_apply(&reader.current, code->instructions, bytes, -1);
        saved->offset = reader.current.offset;
        saved->kind = reader.current.kind;
        saved->format = reader.current.format;
        saved->target = lasting_target(saver, &reader.current);
    }
}

static void save_records(CodeSaver *saver, PendingCode pending) {
    const CompiledCode *code = saver->code;
    new_part(saver, PART_SITES, code->sites, code->site_count * sizeof(CodeMark));
    new_part(saver, PART_FAULTS, code->faults, code->fault_count * sizeof(CodeMark));
    uint8_t *records = new_part(saver, PART_RECORDS, code->records, code->relocations);
    uint32_t *places = new_part(saver, PART_RECORD_PLACES, NULL, pending.place_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < pending.place_count; i++) {
        places[i] = pending.places[i].position;
        const uint8_t *cursor = records + places[i];
        MetaOffset offset = varint_read_32(&cursor);
        varint_write_padded(records + places[i],
                            (pending.places[i].is_class ? class_thing : method_thing)(saver, offset));
    }
}

static void join_parts(const CodeSaver *saver, Text *saved) {
    const CompiledCode *code = saver->code;
    SavedHeader header = {
        .frame_size = code->frame_size, .osr_bci = code->osr_bci, .level = code->level, .profiles = code->profiles};
    for (SavedPart part = 0; part < PART_COUNT; part++) {
        header.part_sizes[part] = (uint32_t)saver->parts[part].size;
    }
    text_append_bytes(saved, (const char *)&header, sizeof header);
    for (SavedPart part = 0; part < PART_COUNT; part++) {
        text_append_bytes(saved, saver->parts[part].bytes, saver->parts[part].size);
        text_append_bytes(saved, (const char[8]){0}, align_up(saved->length, 8) - saved->length);
    }
}

bool code_save(Evidence *evidence, PendingCode pending, Text *saved) {
    _Static_assert(sizeof(SavedHeader) % 8 == 0, "the parts are aligned");
    if (evidence->is_spoiled) {
        return false;
    }
    CodeSaver saver = {.evidence = evidence, .code = pending.code};
    method_thing(&saver, meta_offset(pending.code->method));
    save_code_objects(&saver, pending.object_slots);
    save_evidence(&saver);
    save_dependencies(&saver);
    save_instructions(&saver);
    save_records(&saver, pending);
    hash_map_release(&saver.numbers);
    saver.parts[PART_THINGS].bytes = saver.things.items;
    saver.parts[PART_THINGS].size = saver.things.count * sizeof(SavedThing);
    if (!saver.has_failed) {
        join_parts(&saver, saved);
    }
    return !saver.has_failed;
}
