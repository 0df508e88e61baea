// What Unsafe tells and does about classes and their layout, and its few other natives.
#include "jdk/entry.h"
#include "jdk/jni/parts.h"
#include "jdk/reflection/members.h"
#include "runtime/allocation.h"
#include "runtime/definition.h"
#include "runtime/exceptions.h"
#include "runtime/initialization.h"
#include "runtime/loader.h"
#include "runtime/names.h"
#include "runtime/strings.h"

#include <stdlib.h>
#include <string.h>

static Value do_nothing(Thread *self, Value *arguments) {
    (void)self;
    (void)arguments;
    return (Value){0};
}

// For cache-line write-back, whose line size the VM reports as 0, and for addresses of objects.
static Value refuse(Thread *self, Value *arguments) {
    (void)arguments;
    exception_raise_plain(self, EXCEPTION_UNSUPPORTED_OPERATION);
    return (Value){0};
}

// Null, with an exception pending, unless the field is of the kind wanted.
static const Field *field_argument(Thread *self, const Value *arguments, bool is_static) {
    const Field *field = reflected_field(arguments[1].as_ref);
    if (field_is_static(field) != is_static) {
        exception_raise_plain(self, EXCEPTION_ILLEGAL_ARGUMENT);
        return NULL;
    }
    return field;
}

static Value object_field_offset(Thread *self, Value *arguments) {
    const Field *field = field_argument(self, arguments, false);
    return value_from_long(field == NULL ? 0 : field->offset);
}

static Value static_field_offset(Thread *self, Value *arguments) {
    const Field *field = field_argument(self, arguments, true);
    return value_from_long(field == NULL ? 0 : field->offset);
}

static Value static_field_base(Thread *self, Value *arguments) {
    const Field *field = field_argument(self, arguments, true);
    return value_from_ref(field == NULL ? REF_NULL : class_mirror(field_holder(field)));
}

static Value named_field_offset(Thread *self, Value *arguments) {
    const Class *class = mirror_class(arguments[1].as_ref);
    SCOPED_SYMBOL(name, string_to_symbol(arguments[2].as_ref));
    for (uint32_t i = 0; i < class->field_count; i++) {
        const Field *field = class_field(class, i);
        if (field->name == meta_offset(name) && !field_is_injected(field)) {
            return value_from_long(field->offset);
        }
    }
    exception_raise_plain(self, EXCEPTION_INTERNAL);
    return (Value){0};
}

static bool needs_initialization(const Class *class) {
    return !class_is_primitive(class) && !class_is_array(class) && !class_is_initialized(class);
}

static Value should_be_initialized(Thread *self, Value *arguments) {
    (void)self;
    return value_from_int(needs_initialization(mirror_class(arguments[1].as_ref)));
}

static Value ensure_initialized(Thread *self, Value *arguments) {
    Class *class = mirror_class(arguments[1].as_ref);
    return value_from_int(!needs_initialization(class) || class_initialize(self, class));
}

static const Class *array_class_argument(Thread *self, const Value *arguments) {
    const Class *class = mirror_class(arguments[1].as_ref);
    if (!class_is_array(class)) {
        // HotSpot means to raise this class, and fails to find it.
        exception_raise(self, EXCEPTION_NO_CLASS_DEFINITION, "java/lang/InvalidClassException");
        return NULL;
    }
    return class;
}

static Value array_base_offset(Thread *self, Value *arguments) {
    return value_from_int(array_class_argument(self, arguments) == NULL ? 0 : ARRAY_ELEMENTS_OFFSET);
}

static Value array_index_scale(Thread *self, Value *arguments) {
    const Class *class = array_class_argument(self, arguments);
    return value_from_int(class == NULL ? 0 : 1 << class->element_shift);
}

static Value allocate_instance(Thread *self, Value *arguments) {
    Ref mirror = arguments[1].as_ref;
    if (mirror == REF_NULL) {
        exception_raise_plain(self, EXCEPTION_NULL_POINTER);
        return (Value){0};
    }
    return value_from_ref(jni_allocate(self, mirror_class(mirror)));
}

static Value throw_exception(Thread *self, Value *arguments) {
    if (arguments[1].as_ref == REF_NULL) {
        exception_raise_plain(self, EXCEPTION_NULL_POINTER);
    } else {
        exception_throw(self, arguments[1].as_ref);
    }
    return (Value){0};
}

static const Symbol *internal_name(Arena *arena, Ref name) {
    char *text = string_to_utf8(arena, name);
    for (char *dot = strchr(text, '.'); dot != NULL; dot = strchr(dot, '.')) {
        *dot = '/';
    }
    return symbol_from(text);
}

static Value define_class(Thread *self, Value *arguments) {
    enum { NAME = 1, BYTES, START, LENGTH, LOADER, PROTECTION_DOMAIN };
    int32_t start = arguments[START].as_int;
    int32_t length = arguments[LENGTH].as_int;
    if (start < 0 || length > array_length(arguments[BYTES].as_ref) - start) {
        exception_raise_plain(self, EXCEPTION_ARRAY_INDEX);
        return (Value){0};
    }
    SCOPED_ARENA(arena);
    uint8_t *bytes = arena_allocate(&arena, (size_t)length + 1);
    memcpy(bytes, (const uint8_t *)array_elements(arguments[BYTES].as_ref) + start, (size_t)length);
    SCOPED_SYMBOL(name, arguments[NAME].as_ref == REF_NULL ? NULL : internal_name(&arena, arguments[NAME].as_ref));
    Definition definition = {
        .loader = loader_of(arguments[LOADER].as_ref),
        .name = name,
        .bytes = {bytes, (size_t)length, NULL},
        .protection_domain = argument_handle(arguments, PROTECTION_DOMAIN),
    };
    const Class *class = class_define(self, &definition);
    return value_from_ref(class == NULL ? REF_NULL : class_mirror(class));
}

static Value get_load_average(Thread *self, Value *arguments) {
    (void)self;
    return value_from_int(getloadavg(array_elements(arguments[1].as_ref), arguments[2].as_int));
}

static const VmNativeMethod methods[] = {
    {"registerNatives", NULL, do_nothing},
    {"objectFieldOffset0", NULL, object_field_offset},
    {"objectFieldOffset1", NULL, named_field_offset},
    {"staticFieldOffset0", NULL, static_field_offset},
    {"staticFieldBase0", NULL, static_field_base},
    {"shouldBeInitialized0", NULL, should_be_initialized},
    {"ensureClassInitialized0", NULL, ensure_initialized},
    {"arrayBaseOffset0", NULL, array_base_offset},
    {"arrayIndexScale0", NULL, array_index_scale},
    {"allocateInstance", NULL, allocate_instance},
    {"throwException", NULL, throw_exception},
    {"defineClass0", NULL, define_class},
    {"getLoadAverage0", NULL, get_load_average},
    {"getUncompressedObject", NULL, refuse},
    {"writeback0", NULL, refuse},
    {"writebackPreSync0", NULL, refuse},
    {"writebackPostSync0", NULL, refuse},
};
VM_NATIVES("jdk/internal/misc/Unsafe", methods);

static const VmNativeMethod scoped_memory_methods[] = {{"registerNatives", NULL, do_nothing}};
VM_NATIVES("jdk/internal/misc/ScopedMemoryAccess", scoped_memory_methods);
