#include "jdk/boxing.h"

#include "jdk/lookup.h"
#include "object/value_access.h"

static JdkClass wrappers[TYPE_REFERENCE] = {
    [TYPE_BOOLEAN] = {.name = "java/lang/Boolean"}, [TYPE_CHAR] = {.name = "java/lang/Character"},
    [TYPE_FLOAT] = {.name = "java/lang/Float"},     [TYPE_DOUBLE] = {.name = "java/lang/Double"},
    [TYPE_BYTE] = {.name = "java/lang/Byte"},       [TYPE_SHORT] = {.name = "java/lang/Short"},
    [TYPE_INT] = {.name = "java/lang/Integer"},     [TYPE_LONG] = {.name = "java/lang/Long"},
};

// A wrapper's one instance field follows the header.
static void *wrapped_value(Ref wrapper) {
    return object_field(wrapper, OBJECT_HEADER_SIZE);
}

Ref box_value(Thread *self, JavaType type, Value value) {
    if (type == TYPE_REFERENCE || type == TYPE_VOID) {
        return type == TYPE_VOID ? REF_NULL : value.as_ref;
    }
    Ref wrapper = jdk_new(self, &wrappers[type]);
    if (wrapper != REF_NULL) {
        value_store(type, wrapped_value(wrapper), value);
    }
    return wrapper;
}

// Asking whether a class is loaded is slow until it is, so the name decides.
static bool is_wrapper_for(const Class *class, JavaType type) {
    const Class *known = atomic_load_explicit(&wrappers[type].class, memory_order_relaxed);
    if (known != NULL) {
        return class == known;
    }
    return __builtin_strcmp(class_name(class), wrappers[type].name) == 0 &&
           class == jdk_class_if_loaded(&wrappers[type]);
}

const char *wrapper_class_name(JavaType type) {
    return wrappers[type].name;
}

JavaType wrapped_type(const Class *class) {
    JavaType type = TYPE_BOOLEAN;
    while (type < TYPE_REFERENCE && !is_wrapper_for(class, type)) {
        type++;
    }
    return type;
}

JavaType unbox_value(Ref object, Value *value) {
    JavaType type = object == REF_NULL ? TYPE_REFERENCE : wrapped_type(object_class(object));
    *value = type == TYPE_REFERENCE ? value_from_ref(object) : value_load(type, wrapped_value(object));
    return type;
}
