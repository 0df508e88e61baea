#include "runtime/calls.h"

#include "runtime/engine.h"
#include "runtime/exceptions.h"
#include "runtime/stack_room.h"

Value call_method(Thread *self, Method *method, const Value *arguments) {
    ASSERT(!exception_is_pending(self), "calling %s with an exception pending", method_name(method));
    if (!stack_has_room(self)) {
        return value_from_long(0);
    }
    return engine.call(self, method, arguments);
}

Value call_with_handle_list(Thread *self, Method *method, va_list arguments) {
    Value slots[method->argument_slots + 1];
    Value *next = slots;
    if (!method_is_static(method)) {
        *next++ = value_from_ref(handle_get(va_arg(arguments, Handle)));
        method = method_select(method, object_class(slots[0].as_ref));
    }
    for (const char *parameter = method_descriptor(method) + 1; *parameter != ')';
         parameter = descriptor_skip(parameter)) {
        JavaType type = type_from_letter(*parameter);
        if (type == TYPE_REFERENCE) {
            *next = value_from_ref(handle_get(va_arg(arguments, Handle)));
        } else if (type == TYPE_LONG) {
            next->as_long = va_arg(arguments, int64_t);
        } else if (type == TYPE_DOUBLE) {
            next->as_double = va_arg(arguments, double);
        } else if (type == TYPE_FLOAT) {
            next->as_float = (float)va_arg(arguments, double);
        } else {
            *next = value_from_int(va_arg(arguments, int));
        }
        next += type_slot_count(type);
    }
    return call_method(self, method, slots);
}

Value call_with_handles(Thread *self, Method *method, ...) {
    va_list arguments;
    va_start(arguments, method);
    Value result = call_with_handle_list(self, method, arguments);
    va_end(arguments);
    return result;
}
