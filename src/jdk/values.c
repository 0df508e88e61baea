#include "jdk/values.h"

#include "gc/barrier.h"
#include "object/well_known.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/names.h"
#include "runtime/string_table.h"
#include "runtime/strings.h"

#include <string.h>

static JdkClass class_class = {.name = "java/lang/Class"};
static JdkField cached_name = {.class = &class_class, .name = "name"};

bool fill_field(Thread *self, Handle object, JdkField *field, Ref value) {
    if (exception_is_pending(self)) {
        return false;
    }
    jdk_set(self, handle_get(object), field, value);
    return true;
}

bool fill_element(Thread *self, Handle array, size_t index, Ref value) {
    if (exception_is_pending(self)) {
        return false;
    }
    array_store_ref(self, handle_get(array), (int32_t)index, value);
    return true;
}

Ref string_array_from(Thread *self, const char *const *texts, size_t count) {
    HANDLE_SCOPE(self);
    Handle array = handle_new(self, array_new_of(self, well_known.string, (int32_t)count));
    for (size_t i = 0; i < count && handle_get(array) != REF_NULL; i++) {
        if (texts[i] != NULL && !fill_element(self, array, i, string_from(self, texts[i]))) {
            return REF_NULL;
        }
    }
    return handle_get(array);
}

Ref class_array_from(Thread *self, Class *const *classes, size_t count) {
    Ref array = array_new_of(self, well_known.class, (int32_t)count);
    for (size_t i = 0; i < count && array != REF_NULL; i++) {
        array_store_ref(self, array, (int32_t)i, class_mirror(classes[i]));
    }
    return array;
}

Ref byte_array_from_attribute(Thread *self, Attribute attribute) {
    if (attribute.body == NULL) {
        return REF_NULL;
    }
    Ref array = array_new_primitive(self, TYPE_BYTE, (int32_t)attribute.length);
    if (array != REF_NULL) {
        memcpy(array_elements(array), attribute.body, attribute.length);
    }
    return array;
}

Ref string_from_constant(Thread *self, const Class *class, uint32_t index) {
    Utf8 text = constant_utf8(class_pool(class), index);
    return string_intern_utf8(self, text.bytes, text.length);
}

Ref string_from_attribute(Thread *self, const Class *class, Attribute attribute) {
    // Class files from before an attribute was defined may hold anything under its name.
    if (attribute.length != 2 || constant_tag(class_pool(class), read_u16(attribute.body)) != CONSTANT_UTF8) {
        return REF_NULL;
    }
    return string_from_constant(self, class, read_u16(attribute.body));
}

Ref class_name_string(Thread *self, const Class *class) {
    Ref name = jdk_get(class_mirror(class), &cached_name);
    if (name != REF_NULL) {
        return name;
    }
    SCOPED_ARENA(arena);
    const char *text = external_class_name(&arena, class);
    name = string_intern_utf8(self, text, strlen(text));
    jdk_set(self, class_mirror(class), &cached_name, name);
    return name;
}

Ref system_module_named(Thread *self, const char *name) {
    static JdkClass modules = {.name = "jdk/internal/module/Modules"};
    static JdkMethod load = {
        .class = &modules, .name = "loadModule", .descriptor = "(Ljava/lang/String;)Ljava/lang/Module;"};
    HANDLE_SCOPE(self);
    Handle text = handle_new(self, string_from(self, name));
    return handle_get(text) == REF_NULL ? REF_NULL : jdk_call(self, &load, text).as_ref;
}
