#include "runtime/code_unloading.h"

#include "object/field.h"
#include "runtime/class_unloading.h"
#include "runtime/code_records.h"

#include <stdlib.h>

typedef struct Search {
    RootVisitor *liveness;
    bool are_classes_dying;
    VECTOR(CompiledCode *) doomed;
} Search;

static bool method_is_dying(const Method *method) {
    return class_is_dying(method_holder(method));
}

static bool relocation_is_dying(const Relocation *relocation) {
    MetaOffset target = (MetaOffset)relocation->target;
    switch (relocation->kind) {
    case RELOCATION_CLASS:
        return class_is_dying(class_at(target));
    case RELOCATION_METHOD:
    case RELOCATION_PROFILE:
        return method_is_dying(method_at(target));
    case RELOCATION_FIELD:
        return class_is_dying(field_holder(meta_address(target)));
    default:
        return false;
    }
}

static bool dependency_is_dying(const Dependency *fact) {
    if (fact->kind == DEPENDS_ON_CALL_SITE_TARGET) {
        return false;
    }
    return class_is_dying(class_at(fact->context)) ||

           (fact->kind == DEPENDS_ON_ONLY_METHOD && method_is_dying(method_at(fact->subject)));
}

static bool names_dying_class(const CompiledCode *code) {
    for (uint32_t i = 0; i < code->dependency_count; i++) {
        if (dependency_is_dying(&code->dependencies[i])) {
            return true;
        }
    }
    for (RelocationReader reader = code_relocations(code); code_next_relocation(&reader);) {
        if (relocation_is_dying(&reader.current)) {
            return true;
        }
    }
    return method_is_dying(code->method);
}

static void examine(CompiledCode *code, void *context) {
    Search *search = context;
    bool has_lost_object = false;
    for (uint32_t i = 0; i < code->object_count; i++) {
        Ref before = code->objects[i];
        search->liveness->visit(search->liveness, &code->objects[i]);
        has_lost_object |= code->objects[i] != before;
    }
    // The tables of overwritten code may name classes that are gone already, and its method may be next.
    bool is_overwritten = code->status == CODE_OVERWRITTEN;
    if (has_lost_object ||
        (search->are_classes_dying && (is_overwritten ? method_is_dying(code->method) : names_dying_class(code)))) {
        VECTOR_PUSH(NULL, &search->doomed, code);
    }
}

void code_unload(RootVisitor *liveness, bool are_classes_dying) {
    Search search = {.liveness = liveness, .are_classes_dying = are_classes_dying};
    compiled_code_visit_all(examine, &search);
    for (uint32_t i = 0; i < search.doomed.count; i++) {
        compiled_code_mark_broken(search.doomed.items[i]);
    }
    if (search.doomed.count != 0) {
        compiled_code_sweep();
    }
    free(search.doomed.items);
}
