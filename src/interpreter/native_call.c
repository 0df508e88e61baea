#include "interpreter/native_call.h"

#include "gc/barrier.h"
#include "interpreter/machine.h"
#include "runtime/exceptions.h"
#include "runtime/jdk_hooks.h"
#include "thread/transition.h"

#include <dlfcn.h>
#include <ffi.h>
#include <pthread.h>

// libffi is loaded at the first call, so that only this interpreter pays for it or needs it.
static struct {
    __typeof__(&ffi_prep_cif) prepare;
    __typeof__(&ffi_call) call;
    ffi_type *types[TYPE_COUNT];
} library;

// MethodState.interpreter_data of a JNI method.
typedef struct Signature {
    ffi_cif interface;
    ffi_type *parameters[]; // From the JNIEnv and the receiver or class on.
} Signature;

static void *find_symbol(void *handle, const char *name) {
    void *symbol = handle == NULL ? NULL : dlsym(handle, name);
    if (symbol == NULL) {
        exit_with_error("-XX:Interpreter=portable needs libffi: %s", dlerror());
    }
    return symbol;
}

static void load_library(void) {
    static const char type_names[TYPE_COUNT][17] = {
        [TYPE_BOOLEAN] = "ffi_type_uint8", [TYPE_CHAR] = "ffi_type_uint16", [TYPE_FLOAT] = "ffi_type_float",
        [TYPE_DOUBLE] = "ffi_type_double", [TYPE_BYTE] = "ffi_type_sint8",  [TYPE_SHORT] = "ffi_type_sint16",
        [TYPE_INT] = "ffi_type_sint32",    [TYPE_LONG] = "ffi_type_sint64", [TYPE_REFERENCE] = "ffi_type_pointer",
        [TYPE_VOID] = "ffi_type_void",
    };
    void *handle = dlopen("libffi.so.8", RTLD_LAZY);
    library.prepare = find_symbol(handle, "ffi_prep_cif");
    library.call = find_symbol(handle, "ffi_call");
    for (JavaType type = TYPE_BOOLEAN; type < TYPE_COUNT; type++) {
        library.types[type] = find_symbol(handle, type_names[type]);
    }
}

static Signature *signature_of(const Method *method) {
    // Acquire, paired with the release below.
    MetaOffset known = atomic_load_explicit(&method_state(method)->interpreter_data, memory_order_acquire);
    if (known != 0) {
        return meta_address(known);
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    size_t size = sizeof(Signature) + ((method->argument_slots + 2U) * sizeof(ffi_type *));
    Signature *signature = meta_allocate(class_state(method_holder(method))->arena, META_RUN, size);
    unsigned count = 0;
    signature->parameters[count++] = library.types[TYPE_REFERENCE];
    signature->parameters[count++] = library.types[TYPE_REFERENCE];
    for (const char *type = method_descriptor(method) + 1; *type != ')'; type = descriptor_skip(type)) {
        signature->parameters[count++] = library.types[type_from_letter(*type)];
    }
    ffi_status status = library.prepare(&signature->interface, FFI_DEFAULT_ABI, count,
                                        library.types[method->return_type], signature->parameters);
    VERIFY(status == FFI_OK, "libffi refuses %s", method_descriptor(method));
    atomic_store_explicit(&method_state(method)->interpreter_data, meta_offset(signature), memory_order_release);
    return signature;
}

static Value decode_result(Thread *self, JavaType type, Value result) {
    if (type == TYPE_BOOLEAN) {
        return value_from_int((uint8_t)result.as_int != 0);
    }
    if (type != TYPE_REFERENCE || result.as_long == 0) {
        return result;
    }
    // A jobject points to a slot, and has a tag in its low bits if that is weak.
    Ref object = *(const Ref *)align_down((size_t)result.as_long, sizeof(Ref));
    barrier_keep_alive(self, object);
    return value_from_ref(object);
}

// A reference is passed as the address of its slot in the frame. A narrow integer starts its slot.
static Value call_jni(Thread *self, const Method *method, void *function, Value *arguments) {
    Signature *signature = signature_of(method);
    void *pointers[signature->interface.nargs];
    void *values[signature->interface.nargs];
    pointers[0] = self;
    pointers[1] = method_is_static(method) ? &class_state(method_holder(method))->mirror : &arguments++->as_ref;
    values[0] = (void *)&pointers[0];
    values[1] = (void *)&pointers[1];
    unsigned count = 2;
    for (const char *type = method_descriptor(method) + 1; *type != ')'; type = descriptor_skip(type), count++) {
        pointers[count] = arguments->as_ref == REF_NULL ? NULL : arguments;
        values[count] = type_from_letter(*type) == TYPE_REFERENCE ? (void *)&pointers[count] : arguments;
        arguments += type_slot_count(type_from_letter(*type));
    }
    HandleStack local_references = self->local_references;
    Value result = {0};
    thread_enter_native(self);
    library.call(&signature->interface, FFI_FN(function), &result, values);
    thread_leave_native(self);
    result = exception_is_pending(self) ? value_from_int(0) : decode_result(self, method->return_type, result);
    self->local_references = local_references;
    return result;
}

Value native_call(Thread *self, Method *method, Value *arguments) {
    MethodState *state = method_state(method);
    void *function = NULL;
    // Acquire, paired with the release in binding: is_vm_native goes with the function.
    while ((function = atomic_load_explicit(&state->native_function, memory_order_acquire)) == NULL) {
        if (!jdk_hooks.bind_native(self, method)) {
            return value_from_int(0);
        }
    }
    return state->is_vm_native ? ((VmNative)function)(self, arguments) : call_jni(self, method, function, arguments);
}
