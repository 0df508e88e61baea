// The instructions that read, write, make, test and lock objects, and those that load constants.
#ifndef CORTADO_INTERPRETER_HEAP_INSTRUCTIONS_H
#define CORTADO_INTERPRETER_HEAP_INSTRUCTIONS_H

#include "gc/barrier.h"
#include "interpreter/machine.h"
#include "object/value_access.h"
#include "object/well_known.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/failures.h"
#include "runtime/frame_locks.h"
#include "runtime/initialization.h"
#include "runtime/resolution.h"

ALWAYS_INLINE Outcome throw_null_pointer(Machine *machine) {
    machine_publish(machine);
    raise_null_pointer(machine->self);
    return OUTCOME_THROW;
}

// Null means an exception is pending. An entry that another kind of instruction resolved, and any
// store to a final field, must be checked again.
ALWAYS_INLINE const Field *operand_field(Machine *machine, bool is_static, bool is_store) {
    uint16_t index = machine_pool_index(machine);
    const Field *field = meta_address_or_null(resolved_value(machine->class, index));
    unsigned examined = ACCESS_STATIC | (is_store ? ACCESS_FINAL : 0);
    if (UNLIKELY(field == NULL || (field->access & examined) != (is_static ? ACCESS_STATIC : 0))) {
        machine_publish(machine);
        field = resolve_field(machine->self, frame_method(machine->fp), index, *machine->pc);
    }
    if (is_static && field != NULL && UNLIKELY(!class_is_initialized(field_holder(field)))) {
        machine_publish(machine);
        return class_initialize(machine->self, field_holder(field)) ? field : NULL;
    }
    return field;
}

ALWAYS_INLINE Outcome get_field(Machine *machine, bool is_static) {
    const Field *field = operand_field(machine, is_static, false);
    if (field == NULL) {
        return OUTCOME_THROW;
    }
    Ref object = is_static ? class_mirror(field_holder(field)) : machine->sp[0].as_ref;
    if (object == REF_NULL) {
        return throw_null_pointer(machine);
    }
    Value value = value_load(field->type, object_field(object, field->offset));
    // Acquire, paired with the release fence in put_field if the field is volatile.
    atomic_thread_fence(memory_order_acquire);
    return finish(machine, 3, !is_static, type_slot_count(field->type), value);
}

ALWAYS_INLINE Outcome put_field(Machine *machine, bool is_static) {
    const Field *field = operand_field(machine, is_static, true);
    if (field == NULL) {
        return OUTCOME_THROW;
    }
    uint32_t size = type_slot_count(field->type);
    Ref object = is_static ? class_mirror(field_holder(field)) : machine->sp[size].as_ref;
    if (object == REF_NULL) {
        return throw_null_pointer(machine);
    }
    // Release, paired with the acquire fence in get_field. It also publishes final fields safely.
    atomic_thread_fence(memory_order_release);
    if (field->type == TYPE_REFERENCE) {
        object_store_ref(machine->self, object, field->offset, machine->sp[0].as_ref);
    } else {
        value_store(field->type, object_field(object, field->offset), machine->sp[size - 1]);
    }
    if ((field->access & ACCESS_VOLATILE) != 0) {
        atomic_thread_fence(memory_order_seq_cst); // No later volatile load may pass the store.
    }
    return finish_void(machine, 3, size + !is_static);
}

ALWAYS_INLINE bool check_element(Machine *machine, Ref array, int32_t index) {
    if (UNLIKELY(array == REF_NULL)) {
        throw_null_pointer(machine);
        return false;
    }
    if (UNLIKELY((uint32_t)index >= (uint32_t)array_length(array))) {
        machine_publish(machine);
        raise_array_index(machine->self, index, array_length(array));
        return false;
    }
    return true;
}

ALWAYS_INLINE Outcome load_element(Machine *machine, JavaType type, size_t element_size) {
    Ref array = machine->sp[1].as_ref;
    int32_t index = machine->sp[0].as_int;
    if (!check_element(machine, array, index)) {
        return OUTCOME_THROW;
    }
    Value element = value_load(type, (char *)array_elements(array) + ((size_t)index * element_size));
    return finish(machine, 1, 2, type_slot_count(type), element);
}

ALWAYS_INLINE Outcome store_element(Machine *machine, JavaType type, size_t element_size) {
    uint32_t size = type_slot_count(type);
    Ref array = machine->sp[size + 1].as_ref;
    int32_t index = machine->sp[size].as_int;
    Value value = machine->sp[size - 1];
    if (!check_element(machine, array, index)) {
        return OUTCOME_THROW;
    }
    if (type == TYPE_BYTE) {
        value = value_narrow(value, object_class(array)->element_type);
    }
    if (type != TYPE_REFERENCE) {
        value_store(type, (char *)array_elements(array) + ((size_t)index * element_size), value);
    } else if (value.as_ref == REF_NULL || object_is_instance(value.as_ref, class_component(object_class(array)))) {
        array_store_ref(machine->self, array, index, value.as_ref);
    } else {
        machine_publish(machine);
        raise_array_store(machine->self, object_class(value.as_ref));
        return OUTCOME_THROW;
    }
    return finish_void(machine, 1, size + 2);
}

ALWAYS_INLINE Outcome measure_array(Machine *machine) {
    Ref array = machine->sp[0].as_ref;
    return array == REF_NULL ? throw_null_pointer(machine) : give_int(machine, 1, (uint32_t)array_length(array));
}

// Null means an exception is pending.
ALWAYS_INLINE Class *operand_class(Machine *machine) {
    machine_publish(machine);
    MetaOffset resolved = resolved_value(machine->class, machine_pool_index(machine));
    return LIKELY(resolved != 0) ? class_at(resolved)
                                 : resolve_class(machine->self, machine->class, machine_pool_index(machine));
}

ALWAYS_INLINE Outcome give_new_object(Machine *machine, uint32_t length, uint32_t pops, Ref object) {
    return object == REF_NULL ? OUTCOME_THROW : finish(machine, length, pops, 1, value_from_ref(object));
}

ALWAYS_INLINE Outcome new_instance(Machine *machine) {
    Class *class = operand_class(machine);
    return class == NULL ? OUTCOME_THROW : give_new_object(machine, 3, 0, object_instantiate(machine->self, class));
}

ALWAYS_INLINE Outcome new_primitive_array(Machine *machine) {
    machine_publish(machine);
    return give_new_object(machine, 2, 1, array_new_primitive(machine->self, machine->pc[1], machine->sp[0].as_int));
}

ALWAYS_INLINE Outcome new_reference_array(Machine *machine) {
    Class *component = operand_class(machine);
    if (component == NULL) {
        return OUTCOME_THROW;
    }
    return give_new_object(machine, 3, 1, array_new_of(machine->self, component, machine->sp[0].as_int));
}

// Out of line, to keep `lengths` out of the loop's C frame.
__attribute__((noinline)) static Ref new_arrays(Thread *self, const Class *class, const Value *sp,
                                                uint32_t dimensions) {
    int32_t lengths[ARRAY_MAX_DIMENSIONS] = {0};
    for (uint32_t i = 0; i < dimensions; i++) {
        lengths[i] = sp[dimensions - 1 - i].as_int;
    }
    return array_new_multiple(self, class, lengths, dimensions);
}

ALWAYS_INLINE Outcome new_multiple_array(Machine *machine) {
    const Class *class = operand_class(machine);
    if (class == NULL) {
        return OUTCOME_THROW;
    }
    return give_new_object(machine, 4, machine->pc[3], new_arrays(machine->self, class, machine->sp, machine->pc[3]));
}

ALWAYS_INLINE Outcome test_type(Machine *machine, bool is_cast) {
    if (machine->sp[0].as_ref == REF_NULL) {
        return finish(machine, 3, 1, 1, value_from_int(0));
    }
    const Class *wanted = operand_class(machine);
    if (wanted == NULL) {
        return OUTCOME_THROW;
    }
    const Class *actual = object_class(machine->sp[0].as_ref);
    bool is_instance = class_is_subtype(actual, wanted);
    if (is_cast && !is_instance) {
        raise_class_cast(machine->self, actual, wanted);
        return OUTCOME_THROW;
    }
    return finish(machine, 3, 1, 1, is_cast ? machine->sp[0] : value_from_int(is_instance));
}

ALWAYS_INLINE Outcome use_monitor(Machine *machine, bool (*action)(Thread *self, void *fp, Ref object)) {
    if (machine->sp[0].as_ref == REF_NULL) {
        return throw_null_pointer(machine);
    }
    machine_publish(machine);
    return action(machine->self, machine->fp, machine->sp[0].as_ref) ? finish_void(machine, 1, 1) : OUTCOME_THROW;
}

ALWAYS_INLINE Outcome throw_operand(Machine *machine) {
    if (machine->sp[0].as_ref == REF_NULL) {
        return throw_null_pointer(machine);
    }
    machine_publish(machine);
    exception_throw(machine->self, machine->sp[0].as_ref);
    return OUTCOME_THROW;
}

ALWAYS_INLINE Outcome load_constant(Machine *machine, uint32_t length, uint32_t index, uint32_t size) {
    Value constant = {0};
    machine_publish(machine);
    if (!resolve_constant(machine->self, machine->class, index, &constant)) {
        return OUTCOME_THROW;
    }
    return finish(machine, length, 0, size, constant);
}

#endif
