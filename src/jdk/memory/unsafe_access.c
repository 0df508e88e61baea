// Unsafe's loads, stores and atomic updates. Each takes (Object base, long offset) first.
// A null base makes the offset an absolute address.
#include "gc/barrier.h"
#include "jdk/entry.h"
#include "jdk/memory/unsafe_address.h"
#include "object/value_access.h"

// Slots of the arguments, after the receiver. A long takes two.
enum { BASE = 1, OFFSET = 2, FIRST_VALUE = 4, SECOND_VALUE = 5, SECOND_LONG_VALUE = 6 };

static inline void *place(const Value *arguments) {
    return unsafe_address(arguments[BASE].as_ref, arguments[OFFSET].as_long);
}

// Every load here is fit for a volatile field: it is one access that the compiler cannot reuse, and
// the fence keeps later ones after it.
static inline Value load(JavaType type, const Value *arguments) {
    Value value = value_load(type, place(arguments));
    atomic_thread_fence(memory_order_acquire);
    return value;
}

static inline Value store(JavaType type, const Value *arguments) {
    // Release, paired with the fence in `load`.
    atomic_thread_fence(memory_order_release);
    value_store(type, place(arguments), arguments[FIRST_VALUE]);
    return (Value){0};
}

static inline Value fenced(Value result) {
    atomic_thread_fence(memory_order_seq_cst);
    return result;
}

static Value get_boolean(Thread *self, Value *arguments) {
    (void)self;
    return value_from_int(load(TYPE_BOOLEAN, arguments).as_int != 0);
}

static Value get_byte(Thread *self, Value *arguments) {
    (void)self;
    return load(TYPE_BYTE, arguments);
}

static Value get_short(Thread *self, Value *arguments) {
    (void)self;
    return load(TYPE_SHORT, arguments);
}

static Value get_char(Thread *self, Value *arguments) {
    (void)self;
    return load(TYPE_CHAR, arguments);
}

static Value get_32_bits(Thread *self, Value *arguments) {
    (void)self;
    return load(TYPE_INT, arguments);
}

static Value get_64_bits(Thread *self, Value *arguments) {
    (void)self;
    return load(TYPE_LONG, arguments);
}

// The slot may be the referent of a Reference.
static Value get_reference(Thread *self, Value *arguments) {
    Value value = load(TYPE_REFERENCE, arguments);
    barrier_keep_alive(self, value.as_ref);
    return value;
}

static Value put_8_bits(Thread *self, Value *arguments) {
    (void)self;
    return store(TYPE_BYTE, arguments);
}

static Value put_16_bits(Thread *self, Value *arguments) {
    (void)self;
    return store(TYPE_SHORT, arguments);
}

static Value put_32_bits(Thread *self, Value *arguments) {
    (void)self;
    return store(TYPE_INT, arguments);
}

static Value put_64_bits(Thread *self, Value *arguments) {
    (void)self;
    return store(TYPE_LONG, arguments);
}

// A reference outside the heap is no root, so it has no barrier.
static Value put_reference(Thread *self, Value *arguments) {
    if (arguments[BASE].as_ref == REF_NULL) {
        return store(TYPE_INT, arguments);
    }
    object_store_ref(self, arguments[BASE].as_ref, (size_t)arguments[OFFSET].as_long, arguments[FIRST_VALUE].as_ref);
    return (Value){0};
}

static Value put_8_bits_volatile(Thread *self, Value *arguments) {
    return fenced(put_8_bits(self, arguments));
}

static Value put_16_bits_volatile(Thread *self, Value *arguments) {
    return fenced(put_16_bits(self, arguments));
}

static Value put_32_bits_volatile(Thread *self, Value *arguments) {
    return fenced(put_32_bits(self, arguments));
}

static Value put_64_bits_volatile(Thread *self, Value *arguments) {
    return fenced(put_64_bits(self, arguments));
}

static Value put_reference_volatile(Thread *self, Value *arguments) {
    return fenced(put_reference(self, arguments));
}

static Value exchange_int(Thread *self, Value *arguments) {
    (void)self;
    int32_t found = arguments[FIRST_VALUE].as_int;
    atomic_compare_exchange_strong((_Atomic int32_t *)place(arguments), &found, arguments[SECOND_VALUE].as_int);
    return value_from_int(found);
}

static Value exchange_long(Thread *self, Value *arguments) {
    (void)self;
    int64_t found = arguments[FIRST_VALUE].as_long;
    atomic_compare_exchange_strong((_Atomic int64_t *)place(arguments), &found, arguments[SECOND_LONG_VALUE].as_long);
    return value_from_long(found);
}

static Value exchange_reference(Thread *self, Value *arguments) {
    if (arguments[BASE].as_ref == REF_NULL) {
        return value_from_ref(exchange_int(self, arguments).as_ref);
    }
    return value_from_ref(object_compare_exchange_ref(self, arguments[BASE].as_ref, (size_t)arguments[OFFSET].as_long,
                                                      arguments[FIRST_VALUE].as_ref, arguments[SECOND_VALUE].as_ref));
}

static Value set_int(Thread *self, Value *arguments) {
    return value_from_int(exchange_int(self, arguments).as_int == arguments[FIRST_VALUE].as_int);
}

static Value set_long(Thread *self, Value *arguments) {
    return value_from_int(exchange_long(self, arguments).as_long == arguments[FIRST_VALUE].as_long);
}

static Value set_reference(Thread *self, Value *arguments) {
    return value_from_int(exchange_reference(self, arguments).as_ref == arguments[FIRST_VALUE].as_ref);
}

static Value load_or_store_fence(Thread *self, Value *arguments) {
    (void)self;
    (void)arguments;
    atomic_thread_fence(memory_order_acq_rel);
    return (Value){0};
}

static Value full_fence(Thread *self, Value *arguments) {
    return fenced(load_or_store_fence(self, arguments));
}

static const VmNativeMethod methods[] = {
    {"getBoolean", NULL, get_boolean},
    {"getByte", NULL, get_byte},
    {"getShort", NULL, get_short},
    {"getChar", NULL, get_char},
    {"getInt", NULL, get_32_bits},
    {"getFloat", NULL, get_32_bits},
    {"getLong", NULL, get_64_bits},
    {"getDouble", NULL, get_64_bits},
    {"getReference", NULL, get_reference},
    {"getBooleanVolatile", NULL, get_boolean},
    {"getByteVolatile", NULL, get_byte},
    {"getShortVolatile", NULL, get_short},
    {"getCharVolatile", NULL, get_char},
    {"getIntVolatile", NULL, get_32_bits},
    {"getFloatVolatile", NULL, get_32_bits},
    {"getLongVolatile", NULL, get_64_bits},
    {"getDoubleVolatile", NULL, get_64_bits},
    {"getReferenceVolatile", NULL, get_reference},
    {"putBoolean", NULL, put_8_bits},
    {"putByte", NULL, put_8_bits},
    {"putShort", NULL, put_16_bits},
    {"putChar", NULL, put_16_bits},
    {"putInt", NULL, put_32_bits},
    {"putFloat", NULL, put_32_bits},
    {"putLong", NULL, put_64_bits},
    {"putDouble", NULL, put_64_bits},
    {"putReference", NULL, put_reference},
    {"putBooleanVolatile", NULL, put_8_bits_volatile},
    {"putByteVolatile", NULL, put_8_bits_volatile},
    {"putShortVolatile", NULL, put_16_bits_volatile},
    {"putCharVolatile", NULL, put_16_bits_volatile},
    {"putIntVolatile", NULL, put_32_bits_volatile},
    {"putFloatVolatile", NULL, put_32_bits_volatile},
    {"putLongVolatile", NULL, put_64_bits_volatile},
    {"putDoubleVolatile", NULL, put_64_bits_volatile},
    {"putReferenceVolatile", NULL, put_reference_volatile},
    {"compareAndSetInt", NULL, set_int},
    {"compareAndSetLong", NULL, set_long},
    {"compareAndSetReference", NULL, set_reference},
    {"compareAndExchangeInt", NULL, exchange_int},
    {"compareAndExchangeLong", NULL, exchange_long},
    {"compareAndExchangeReference", NULL, exchange_reference},
    {"loadFence", NULL, load_or_store_fence},
    {"storeFence", NULL, load_or_store_fence},
    {"fullFence", NULL, full_fence},
};
VM_NATIVES("jdk/internal/misc/Unsafe", methods);
