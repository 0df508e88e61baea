#include "recorder/descriptions.h"

#include "recorder/host.h"
#include "runtime/modules.h"
#include "runtime/names.h"

#include <string.h>

// The cache's keys are MetaOffsets, and hashes of stacks and kinds of frame with these bits set.
#define FRAME_KIND_KEY (UINT64_C(1) << 62)
#define STACK_KEY (UINT64_C(1) << 63)

RecorderHost recorder_host;

static const char *text_of(const Symbol *symbol) {
    return symbol == NULL ? NULL : symbol->text;
}

static Constant *describe_loader(const Loader *loader) {
    if (loader->object == REF_NULL) {
        return constant_make(POOL_LOADER, 0, DATA({"name", .text = "bootstrap"}));
    }
    SCOPED_ARENA(arena);
    return constant_make(POOL_LOADER, (uintptr_t)loader,
                         DATA({"type", .constant = describe_class(object_class(loader->object))},
                              {"name", .text = recorder_host.loader_name(&arena, loader->object)}));
}

static Constant *describe_package(const Package *package, Constant *loader) {
    if (package == NULL || package->name->length == 0) {
        return NULL;
    }
    const Module *owner = package->module;
    Constant *module =
        constant_make(POOL_MODULE, 0,
                      DATA({"name", .text = text_of(owner->name)}, {"version", .text = text_of(owner->version)},
                           {"location", .text = text_of(owner->location)}, {"classLoader", .constant = loader}));
    return constant_make(POOL_PACKAGE, 0,
                         DATA({"name", .text = package->name->text}, {"module", .constant = module},
                              {"exported", .number = package->is_exported || owner->name == NULL}));
}

Constant *describe_class(const Class *class) {
    Constant *constant = class == NULL ? NULL : store_recall(meta_offset(class));
    if (class == NULL || constant != NULL) {
        return constant;
    }
    Constant *loader = class_loader(class) == NULL ? NULL : describe_loader(class_loader(class));
    constant = constant_make(POOL_CLASS, 0,
                             DATA({"classLoader", .constant = loader}, {"name", .text = class_name(class)},
                                  {"package", .constant = describe_package(class_state(class)->package, loader)},
                                  {"modifiers", .number = class->access},
                                  {"hidden", .number = (class->flags & CLASS_HIDDEN) != 0}));
    store_remember(meta_offset(class), constant);
    return constant;
}

bool is_hidden_frame(const Method *method) {
    return (method->annotations & ANNOTATION_HIDDEN) != 0 || (method_holder(method)->flags & CLASS_HIDDEN) != 0;
}

Constant *describe_method(const Method *method) {
    Constant *constant = store_recall(meta_offset(method));
    if (constant == NULL) {
        constant =
            constant_make(POOL_METHOD, 0,
                          DATA({"type", .constant = describe_class(method_holder(method))},
                               {"name", .text = method_name(method)}, {"descriptor", .text = method_descriptor(method)},
                               {"modifiers", .number = method->access}, {"hidden", .number = is_hidden_frame(method)}));
        store_remember(meta_offset(method), constant);
    }
    return constant;
}

int32_t line_number_at(const Method *method, uint32_t bci) {
    if (method->bytecode == 0) {
        return -1;
    }
    Code code = method_code(method);
    return code_line_number(&code, bci);
}

static Constant *describe_frame_kind(FrameKind kind) {
    static const char *const kinds[] = {[FRAME_INTERPRETED] = "Interpreted",
                                        [FRAME_COMPILED] = "JIT compiled",
                                        [FRAME_INLINED] = "Inlined",
                                        [FRAME_NATIVE] = "Native"};
    Constant *constant = store_recall(FRAME_KIND_KEY | kind);
    if (constant == NULL) {
        constant = constant_make(POOL_FRAME_TYPE, 0, DATA({"description", .text = kinds[kind]}));
        store_remember(FRAME_KIND_KEY | kind, constant);
    }
    return constant;
}

static Constant *make_stack(const StackFrame *frames, uint32_t count, bool is_truncated) {
    enum { DATA_PER_FRAME = 5 };
    SCOPED_ARENA(arena);
    Datum *items = ARENA_NEW(&arena, Datum, DATA_PER_FRAME * count);
    for (size_t i = 0; i < count; i++) {
        const Method *method = method_at(frames[i].method);
        const Datum data[DATA_PER_FRAME] = {{"method", .constant = describe_method(method)},
                                            {"lineNumber", .number = (uint32_t)line_number_at(method, frames[i].bci)},
                                            {"bytecodeIndex", .number = frames[i].bci},
                                            {"type", .constant = describe_frame_kind(frames[i].kind)}};
        memcpy(&items[DATA_PER_FRAME * i], data, sizeof data);
    }
    return constant_make(POOL_STACK_TRACE, 0,
                         DATA({"truncated", .number = is_truncated}, {"frames", .number = count, .items = items}));
}

Constant *describe_stack(const Stack *stack) {
    uint32_t depth = stack_depth;
    uint32_t count = MIN(stack->count, depth);
    if (count == 0) {
        return NULL;
    }
    bool is_truncated = stack->is_truncated || count < stack->count;
    uint64_t key = hash_bytes_64(stack->frames, count * sizeof(StackFrame), is_truncated) | STACK_KEY;
    Constant *constant = store_recall(key);
    if (constant == NULL) {
        constant = make_stack(stack->frames, count, is_truncated);
        store_remember(key, constant);
    }
    return constant;
}

static Constant *describe_group(Arena *arena, Ref group, unsigned depth) {
    enum { MAX_DEPTH = 100 };
    if (group == REF_NULL || depth == MAX_DEPTH) {
        return NULL;
    }
    Ref parent;
    const char *name = recorder_host.describe_group(arena, group, &parent);
    return constant_make(
        POOL_THREAD_GROUP, 0,
        DATA({"parent", .constant = describe_group(arena, parent, depth + 1)}, {"name", .text = name}));
}

Constant *describe_thread(const Thread *thread, Ref java_thread) {
    SCOPED_ARENA(arena);
    ThreadFacts facts = java_thread == REF_NULL ? (ThreadFacts){0} : recorder_host.describe_thread(&arena, java_thread);
    return constant_make(POOL_THREAD, 0,
                         DATA({"osName", .text = facts.name != NULL || thread == NULL ? facts.name : thread->name},
                              {"osThreadId", .number = thread == NULL ? 0 : (uint64_t)thread->kernel_id},
                              {"javaName", .text = facts.name}, {"javaThreadId", .number = (uint64_t)facts.id},
                              {"group", .constant = describe_group(&arena, facts.group, 0)}));
}
