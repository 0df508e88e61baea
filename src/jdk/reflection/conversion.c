#include "jdk/reflection/conversion.h"

#include "jdk/boxing.h"
#include "runtime/exceptions.h"

// A type widens to those of higher rank, except that nothing widens to char. 0: not a number.
static const uint8_t ranks[TYPE_COUNT] = {
    [TYPE_BYTE] = 1, [TYPE_SHORT] = 2, [TYPE_CHAR] = 2,   [TYPE_INT] = 3,
    [TYPE_LONG] = 4, [TYPE_FLOAT] = 5, [TYPE_DOUBLE] = 6,
};

static bool raise_mismatch(Thread *self) {
    exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "argument type mismatch");
    return false;
}

bool convert_primitive(Thread *self, JavaType from, JavaType to, Value *value) {
    if (from == to) {
        return true;
    }
    if (ranks[from] == 0 || ranks[from] >= ranks[to] || to == TYPE_CHAR) {
        return raise_mismatch(self);
    }
    int64_t whole = from == TYPE_LONG ? value->as_long : value->as_int;
    if (to == TYPE_DOUBLE) {
        *value = (Value){.as_double = from == TYPE_FLOAT ? (double)value->as_float : (double)whole};
    } else if (to == TYPE_FLOAT) {
        *value = (Value){.as_float = (float)whole};
    } else {
        *value = value_from_long(whole);
    }
    return true;
}

bool convert_object(Thread *self, Ref object, const Class *type, Value *result) {
    if (!class_is_primitive(type)) {
        *result = value_from_ref(object);
        return object == REF_NULL || object_is_instance(object, type) || raise_mismatch(self);
    }
    if (object == REF_NULL) {
        exception_raise_plain(self, EXCEPTION_ILLEGAL_ARGUMENT);
        return false;
    }
    return convert_primitive(self, unbox_value(object, result), type->element_type, result);
}
