#include "runtime/signature_polymorphism.h"

#include "base/text.h"
#include "object/intrinsics.h"
#include "object/well_known.h"
#include "runtime/engine.h"
#include "runtime/loader.h"

#include <string.h>

bool class_has_polymorphic_methods(const Class *class) {
    return class == well_known.method_handle || class == well_known.var_handle;
}

bool method_is_polymorphic(const Method *method) {
    enum { MARKS = ACCESS_NATIVE | ACCESS_VARARGS };
    return (method->access & MARKS) == MARKS && class_has_polymorphic_methods(method_holder(method));
}

static Method *find_polymorphic(const Class *class, const Symbol *name) {
    for (uint32_t i = 0; class_has_polymorphic_methods(class) && i < class->method_count; i++) {
        Method *method = class_method(class, i);
        if (method->name == meta_offset(name) && method_is_polymorphic(method)) {
            return method;
        }
    }
    return NULL;
}

static void append_erased_type(Text *erased, const char *descriptor) {
    JavaType type = type_from_letter(*descriptor);
    char letter = strchr("ZBCS", *descriptor) != NULL ? 'I' : *descriptor;
    if (type == TYPE_REFERENCE) {
        text_append(erased, "Ljava/lang/Object;");
    } else {
        text_append_bytes(erased, &letter, 1);
    }
}

static const Symbol *erase(const char *descriptor) {
    SCOPED_TEXT(erased);
    text_append(&erased, "(");
    const char *type = descriptor + 1;
    for (; *type != ')'; type = descriptor_skip(type)) {
        append_erased_type(&erased, type);
    }
    text_append(&erased, ")");
    append_erased_type(&erased, type + 1);
    return symbol_intern(erased.bytes, erased.length);
}

// invokeBasic or a linkTo* for one erased descriptor.
static Method *specialize_intrinsic(const Method *declaration, const Symbol *descriptor) {
    static HashMap specialized; // Under classes_lock.
    descriptor = erase(descriptor->text);
    uint64_t key = (uint64_t)declaration->intrinsic << 32 | meta_offset(descriptor);
    mutex_lock(&classes_lock);
    Method *method = hash_map_get(&specialized, key);
    if (method == NULL) {
        method = meta_allocate(&boot_loader.arena, META_RECORD, sizeof(Method));
        method_describe(method, method_holder(declaration), symbol_at(declaration->name), descriptor,
                        (declaration->access & ACCESS_STATIC) | ACCESS_NATIVE | ACCESS_FINAL | ACCESS_SYNTHETIC);
        method->intrinsic = declaration->intrinsic;
        method->flags = METHOD_HANDLE_INTRINSIC;
        atomic_store_explicit(&method_state(method)->entry, engine.first_entry(method), memory_order_relaxed);
        hash_map_put(&specialized, key, method);
    }
    mutex_unlock(&classes_lock);
    return method;
}

Method *class_lookup_polymorphic(const Class *class, const Symbol *name, const Symbol *descriptor) {
    Method *method = find_polymorphic(class, name);
    return method == NULL || method->intrinsic == INTRINSIC_NONE ? method : specialize_intrinsic(method, descriptor);
}
