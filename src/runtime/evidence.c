#include "runtime/evidence.h"

#include "object/handle.h"
#include "object/well_known.h"
#include "runtime/jdk_hooks.h"
#include "runtime/loader.h"

static _Thread_local Evidence *current;

void evidence_begin(Evidence *evidence, Thread *self, Arena *arena) {
    // The compiler's handle scopes end too soon, and it has no other use for JNI's stack.
    *evidence = (Evidence){.thread = self, .arena = arena, .roots_top = self->local_references.top};
    VECTOR_PUSH(arena, &evidence->objects, (ObservedObject){handle_null().slot, false});
    current = evidence;
}

void evidence_end(Evidence *evidence) {
    evidence->thread->local_references.top = evidence->roots_top;
    hash_map_release(&evidence->seen);
    current = NULL;
}

Evidence *evidence_current(void) {
    return current;
}

void evidence_spoil(void) {
    if (current != NULL) {
        current->is_spoiled = true;
        current = NULL;
    }
}

static void add(Observation observation) {
    uint64_t words[] = {(uint64_t)observation.subject << 32 | observation.index, observation.result};
    uint64_t key = hash_bytes_64(words, sizeof words, (uint64_t)observation.kind << 8 | observation.detail) | 1;
    if (hash_map_get(&current->seen, key) == NULL) {
        hash_map_put(&current->seen, key, current);
        VECTOR_PUSH(current->arena, &current->observations, observation);
    }
}

uint32_t evidence_object_number(const Evidence *evidence, Ref object) {
    uint32_t number = evidence->objects.count - 1;
    while (number > 0 && *evidence->objects.items[number].slot != object) {
        number--;
    }
    return number;
}

static uint32_t add_object(Ref object, bool is_public) {
    uint32_t number = evidence_object_number(current, object);
    if (number == 0 && object != REF_NULL) {
        number = current->objects.count;
        const Ref *slot = handle_stack_push(&current->thread->local_references, object);
        VECTOR_PUSH(current->arena, &current->objects, (ObservedObject){slot, false});
        // Which class a mirror stands for is all that matters about it.
        if (object_class(object) == well_known.class) {
            add((Observation){OBSERVED_MIRROR, 0, meta_offset(mirror_class(object)), 0, number});
        }
    }
    current->objects.items[number].is_public |= is_public;
    return number;
}

void evidence_note(ObservationKind kind, const void *subject, uint32_t index, uint8_t detail, const void *result) {
    if (current != NULL && result != NULL) {
        add((Observation){kind, detail, meta_offset(subject), index, meta_offset(result)});
    }
}

void evidence_note_object(ObservationKind kind, const void *subject, uint32_t index, Ref result) {
    if (current != NULL) {
        bool is_literal = kind == OBSERVED_CONSTANT && constant_tag(class_pool(subject), index) == CONSTANT_STRING;
        add((Observation){kind, 0, meta_offset(subject), index, add_object(result, is_literal)});
    }
}

// 0, with the evidence spoiled, for an object that the compiler came by in some other way.
static uint32_t holder_number(Ref holder) {
    uint32_t number = current == NULL ? 0 : evidence_object_number(current, holder);
    if (number == 0) {
        evidence_spoil();
    }
    return number;
}

static bool is_library_class(const Class *class) {
    return class_loader(class)->is_builtin && (class->flags & CLASS_FROM_JDK) != 0;
}

void evidence_note_reference(Ref holder, size_t offset, Ref result) {
    uint32_t subject = holder_number(holder);
    if (subject == 0) {
        return;
    }
    bool is_table = object_class(holder) == well_known.class && is_library_class(mirror_class(holder)) &&
                    result != REF_NULL && class_is_array(object_class(result));
    bool is_text = object_class(holder) == well_known.string && current->objects.items[subject].is_public;
    add((Observation){OBSERVED_REFERENCE, 0, subject, (uint32_t)offset, add_object(result, is_table || is_text)});
}

void evidence_note_number(Ref holder, size_t offset, JavaType type, Value result) {
    uint32_t subject = holder_number(holder);
    if (subject != 0) {
        add((Observation){OBSERVED_NUMBER, type, subject, (uint32_t)offset, (uint64_t)result.as_long});
    }
}

void evidence_note_target(Ref member_name) {
    uint32_t subject = holder_number(member_name);
    if (subject != 0) {
        add((Observation){OBSERVED_TARGET, 0, subject, 0, meta_offset(member_name_method(member_name))});
    }
}

bool evidence_may_hold(Ref holder, const Field *field) {
    if (current == NULL || current->objects.items[evidence_object_number(current, holder)].is_public) {
        return true;
    }
    if (field == NULL) {
        return false;
    }
    if (is_library_class(field_holder(field))) {
        return jdk_hooks.field_is_impersonal(field);
    }
    return field->type == TYPE_BOOLEAN || (field_is_static(field) && field->constant_value != 0);
}
