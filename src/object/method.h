// Methods. A Method follows from its class file; a MethodState is what a run changes.
#ifndef CORTADO_OBJECT_METHOD_H
#define CORTADO_OBJECT_METHOD_H

#include "classfile/code.h"
#include "object/class.h"

// Method.flags
enum {
    METHOD_CONSTRUCTOR = 0x1,
    METHOD_CLASS_INITIALIZER = 0x2,
    // Abstract stand-ins in an interface table where selection fails (runtime/selection.h).
    METHOD_CONFLICTING_DEFAULTS = 0x4,
    METHOD_SELECTED_NOT_PUBLIC = 0x8,
    // invokeBasic or a linkTo* for one erased descriptor: native, and never has a frame.
    METHOD_HANDLE_INTRINSIC = 0x10,
};

enum { METHOD_NO_TABLE_INDEX = -1 };

typedef struct Method {
    MetaOffset name;
    MetaOffset descriptor;
    MetaOffset holder;
    MetaOffset attributes;      // Their count, inside the class file; 0 for a method that the VM made.
    MetaOffset bytecode;        // Inside the class file or a copy, never changed; 0 if it is native or abstract.
    MetaOffset code_attributes; // Their count, inside the class file, if `bytecode` is in a copy without them.
    // In Class.virtual_methods or, if the holder is an interface, in SecondarySuper.methods.
    // METHOD_NO_TABLE_INDEX if no call to it needs selection.
    int32_t table_index;
    uint16_t access;
    uint16_t annotations; // ANNOTATION_*
    uint16_t intrinsic;   // object/intrinsics.h
    uint16_t code_length;
    uint16_t max_stack;
    uint16_t max_locals;    // argument_slots, if it has no bytecode.
    uint8_t argument_slots; // The receiver included.
    uint8_t return_type;    // JavaType
    uint8_t flags;
    uint8_t reserved[5]; // Makes the record as large as its state.
} Method;

// A native method of the VM's own. It runs as active as Java code, with no transition, in a frame whose
// locals are `arguments`: they are indexed by slot, the receiver first, and the collector updates them.
typedef Value (*VmNative)(Thread *self, Value *arguments);

typedef struct MethodState {
    // Set when its class is linked, and replaced as better code appears. See docs/execution.md.
    _Atomic(const void *) entry;
    _Atomic(struct CompiledCode *) code;
    _Atomic(void *) native_function;                // Null until it is bound.
    _Atomic(struct ReferenceMaps *) reference_maps; // runtime/frame.h
    _Atomic MetaOffset profile;                     // runtime/profile.h
    _Atomic MetaOffset interpreter_data;            // The interpreter's own.
    uint16_t max_locks; // Room for locked objects in an interpreted frame, once is_prepared.
    _Atomic bool is_prepared;
    bool is_vm_native;             // native_function is a VmNative, not a JNI function.
    _Atomic bool is_overridden;    // By a method of a loaded class. Not kept for interfaces' methods.
    _Atomic uint8_t compile_flags; // The compiler's own.
} MethodState;

_Static_assert(sizeof(MethodState) <= sizeof(Method), "a state takes the room of its record");

static inline MethodState *method_state(const Method *method) {
    return (MethodState *)((char *)method + STATE_DISTANCE);
}

static inline Method *method_at(MetaOffset offset) {
    return meta_address(offset);
}

static inline Method *class_method(const Class *class, uint32_t index) {
    return method_at(class->methods) + index;
}

static inline Class *method_holder(const Method *method) {
    return class_at(method->holder);
}

static inline const char *method_name(const Method *method) {
    return symbol_at(method->name)->text;
}

static inline const char *method_descriptor(const Method *method) {
    return symbol_at(method->descriptor)->text;
}

static inline bool method_is_static(const Method *method) {
    return (method->access & ACCESS_STATIC) != 0;
}

static inline bool method_is_native(const Method *method) {
    return (method->access & ACCESS_NATIVE) != 0;
}

static inline bool method_is_abstract(const Method *method) {
    return (method->access & ACCESS_ABSTRACT) != 0;
}

static inline bool method_is_synchronized(const Method *method) {
    return (method->access & ACCESS_SYNCHRONIZED) != 0;
}

// Whether it takes part in overriding and selection at all.
static inline bool method_can_override(const Method *method) {
    return (method->access & (ACCESS_STATIC | ACCESS_PRIVATE)) == 0 &&
           (method->flags & (METHOD_CONSTRUCTOR | METHOD_CLASS_INITIALIZER)) == 0;
}

static inline const uint8_t *method_bytecode(const Method *method) {
    return meta_address(method->bytecode);
}

// The method must have bytecode.
static inline Code method_code(const Method *method) {
    Code code = code_view(class_pool(method_holder(method)), method_bytecode(method) - CODE_HEADER_SIZE);
    if (method->code_attributes != 0) {
        code.attributes = meta_address(method->code_attributes);
    }
    return code;
}

// What a virtual or interface call of `method` runs on an instance of `receiver`, which is linked and
// a subtype of the holder. Where selection fails the result is abstract, and calling it raises the error.
static inline Method *method_select(const Method *method, const Class *receiver) {
    if (method->table_index == METHOD_NO_TABLE_INDEX) {
        return (Method *)method;
    }
    const Class *holder = method_holder(method);
    const MetaOffset *table = class_is_interface(holder) ? meta_address(class_find_secondary(receiver, holder)->methods)
                                                         : receiver->virtual_methods;
    return method_at(table[method->table_index]);
}

Attribute method_attribute(const Method *method, const char *name);
// Null unless the class itself declares it.
Method *class_declared_method(const Class *class, const Symbol *name, const Symbol *descriptor);
// Fills a record for a method without bytecode or attributes.
void method_describe(Method *method, const Class *holder, const Symbol *name, const Symbol *descriptor,
                     uint16_t access);

#endif
