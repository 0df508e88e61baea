#include "compiler/parse/runtime_calls.h"

#include "os/clock.h"
#include "runtime/allocation.h"
#include "runtime/arithmetic.h"
#include "runtime/exceptions.h"
#include "runtime/failures.h"
#include "runtime/initialization.h"

#include <string.h>

static void raise_cast_of(Thread *self, Ref object, MetaOffset wanted) {
    raise_class_cast(self, object_class(object), class_at(wanted));
}

static void raise_store_of(Thread *self, Ref object) {
    raise_array_store(self, object_class(object));
}

static bool initialize_class(Thread *self, MetaOffset class) {
    return class_initialize(self, class_at(class));
}

static Ref new_instance(Thread *self, MetaOffset class) {
    return object_new(self, class_at(class));
}

static Ref new_array(Thread *self, MetaOffset class, int32_t length) {
    return array_new(self, class_at(class), length);
}

static Ref new_multiple_array(Thread *self, MetaOffset class, Ref lengths) {
    int32_t copy[ARRAY_MAX_DIMENSIONS];
    uint32_t count = (uint32_t)array_length(lengths);
    memcpy(copy, array_elements(lengths), sizeof(int32_t) * count);
    return array_new_multiple(self, class_at(class), copy, count);
}

static int64_t time_millis(void) {
    return clock_wall_nanos() / 1000000;
}

#define FUNCTION(name) \
    { #name, (void (*)(void))(name), ALIAS_IMMUTABLE }

const NativeFunction function_throw = FUNCTION(exception_throw);
const NativeFunction function_raise_null_pointer = FUNCTION(raise_null_pointer);
const NativeFunction function_raise_division_by_zero = FUNCTION(raise_division_by_zero);
const NativeFunction function_raise_array_index = FUNCTION(raise_array_index);
const NativeFunction function_raise_class_cast = FUNCTION(raise_cast_of);
const NativeFunction function_raise_array_store = FUNCTION(raise_store_of);
const NativeFunction function_initialize_class = FUNCTION(initialize_class);
const NativeFunction function_new_instance = FUNCTION(new_instance);
const NativeFunction function_new_array = FUNCTION(new_array);
const NativeFunction function_new_multiple_array = FUNCTION(new_multiple_array);
const NativeFunction function_float_remainder = FUNCTION(arithmetic_floating_remainder);
const NativeFunction function_nano_time = FUNCTION(clock_monotonic_nanos);
const NativeFunction function_time_millis = FUNCTION(time_millis);
