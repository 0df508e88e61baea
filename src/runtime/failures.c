#include "runtime/failures.h"

#include "classfile/bytecodes.h"
#include "runtime/exceptions.h"
#include "runtime/names.h"

void raise_null_pointer(Thread *self) {
    exception_raise_plain(self, EXCEPTION_NULL_POINTER);
}

void raise_division_by_zero(Thread *self) {
    exception_raise(self, EXCEPTION_ARITHMETIC, "/ by zero");
}

void raise_array_index(Thread *self, int32_t index, int32_t length) {
    exception_raise(self, EXCEPTION_ARRAY_INDEX, "Index %d out of bounds for length %d", index, length);
}

void raise_array_store(Thread *self, const Class *value_class) {
    SCOPED_ARENA(arena);
    exception_raise(self, EXCEPTION_ARRAY_STORE, "%s", external_class_name(&arena, value_class));
}

void raise_class_cast(Thread *self, const Class *actual, const Class *wanted) {
    SCOPED_ARENA(arena);
    exception_raise(self, EXCEPTION_CLASS_CAST, "class %s cannot be cast to class %s (%s)",
                    external_class_name(&arena, actual), external_class_name(&arena, wanted),
                    classes_whereabouts(&arena, actual, wanted, false));
}

void raise_wrong_receiver(Thread *self, const Class *receiver, const Class *required, uint8_t opcode) {
    SCOPED_ARENA(arena);
    const char *receiver_name = external_class_name(&arena, receiver);
    const char *required_name = external_class_name(&arena, required);
    if (opcode == BC_INVOKESPECIAL) {
        exception_raise(self, EXCEPTION_ILLEGAL_ACCESS,
                        "Receiver class %s must be the current class or a subtype of interface %s", receiver_name,
                        required_name);
    } else {
        exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE,
                        "Class %s does not implement the requested interface %s", receiver_name, required_name);
    }
}
