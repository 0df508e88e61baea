#include "x86/kernels/kernel.h"

#include "gc/pinning.h"
#include "object/field.h"
#include "object/intrinsics.h"
#include "thread/transition.h"
#include "x86/cpu.h"

static Kernel *if_supported(Kernel *kernel, uint32_t features) {
    return (cpu_features() & features) == features ? kernel : NULL;
}

Kernel *kernel_for(const Method *method) {
    if (method->intrinsic == INTRINSIC_FILL && type_from_letter(method_descriptor(method)[2]) == TYPE_REFERENCE) {
        return NULL;
    }
    switch (method->intrinsic) {
#define AS_CASE(intrinsic, function, features) \
    case INTRINSIC_##intrinsic:                \
        return if_supported(kernel_##function, features);
        KERNELS(AS_CASE) // NOLINT(bugprone-branch-clone): methods share kernels.
#undef AS_CASE
    default:
        return NULL;
    }
}

static uint32_t find_offset(const Class *class, const KernelField *wanted) {
    for (; class != NULL; class = class_super(class)) {
        const Field *field = class_declared_field(class, symbol_from(wanted->name), symbol_from(wanted->descriptor));
        if (field != NULL && !field_is_static(field)) {
            return field->offset;
        }
    }
    return 0;
}

void *kernel_field_address(Ref object, KernelField *field) {
    // Relaxed: racing threads find the same offset.
    uint32_t offset = atomic_load_explicit(&field->offset, memory_order_relaxed);
    if (offset == 0) {
        offset = find_offset(object_class(object), field);
        atomic_store_explicit(&field->offset, offset, memory_order_relaxed);
    }
    return offset == 0 ? NULL : object_field(object, offset);
}

Ref kernel_field_ref(Ref object, KernelField *field) {
    const Ref *slot = kernel_field_address(object, field);
    return slot == NULL ? REF_NULL : *slot;
}

static void for_each_array(const KernelWork *work, void (*action)(Thread *self, Ref array)) {
    if (work->first != REF_NULL) {
        action(work->thread, work->first);
    }
    if (work->second != REF_NULL) {
        action(work->thread, work->second);
    }
}

void kernel_work_leave_heap(const KernelWork *work) {
    for_each_array(work, heap_pin);
    thread_enter_native(work->thread);
}

void kernel_work_regain_heap(const KernelWork *work) {
    thread_leave_native(work->thread);
    for_each_array(work, heap_unpin);
}
