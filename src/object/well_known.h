// The classes, fields and methods of the class library that the rooms below `jdk` need. `jdk` fills
// this during boot: see runtime/bootstrap.h for when.
#ifndef CORTADO_OBJECT_WELL_KNOWN_H
#define CORTADO_OBJECT_WELL_KNOWN_H

#include "object/method.h"

typedef struct WellKnownClasses {
    Class *object;
    Class *class;
    Class *string;
    Class *cloneable;
    Class *serializable;
    Class *throwable;
    Class *error;
    Class *thread;
    Class *class_loader;
    Class *system;
    Class *reference;
    // Filled by runtime/bootstrap.c.
    Class *object_array;
    Class *primitives[TYPE_COUNT];
    Class *primitive_arrays[TYPE_COUNT];
    // Null until they are loaded.
    Class *method_handle;
    Class *var_handle;
    Class *member_name;
    Class *call_site;
} WellKnownClasses;

// Byte offsets. Those of a class that is loaded on demand are 0 until it is.
typedef struct WellKnownOffsets {
    uint32_t mirror_class;                  // Injected int: the MetaOffset of the Class.
    uint32_t mirror_size;                   // Injected int: this mirror's size in bytes.
    uint32_t mirror_static_reference_count; // Injected int: they start at well_known.class->instance_size.
    uint32_t mirror_protection_domain;      // Injected reference.
    uint32_t mirror_modifiers;              // Injected int: 0, or getModifiers() with a bit set above its 16.
    uint32_t mirror_loader;
    uint32_t mirror_module;
    uint32_t mirror_component;
    uint32_t mirror_class_data;
    uint32_t string_value;
    uint32_t string_coder;
    uint32_t throwable_message;
    uint32_t throwable_cause;
    uint32_t loader_record; // Injected long: the Loader, or null.
    uint32_t loader_parent;
    uint32_t loader_name_and_id;
    uint32_t loader_unnamed_module;
    uint32_t loader_parallel_lock_map;
    uint32_t module_record; // Injected long: the Module, or null.
    uint32_t module_name;
    uint32_t module_loader;
    uint32_t thread_record; // eetop
    uint32_t thread_status;
    uint32_t thread_interrupted;
    uint32_t reference_referent;
    uint32_t reference_next;
    uint32_t reference_discovered;
    uint32_t soft_reference_timestamp;
    uint32_t method_handle_form;
    uint32_t lambda_form_entry;
    uint32_t member_name_target; // Injected int: the MetaOffset of the Method or Field.
    uint32_t call_site_target;
} WellKnownOffsets;

extern WellKnownClasses well_known;
extern WellKnownOffsets well_known_offsets;

static inline Class *mirror_class(Ref mirror) {
    return class_at(OBJECT_FIELD(MetaOffset, mirror, well_known_offsets.mirror_class));
}

// What a linkTo* calls, before any selection.
static inline Method *member_name_method(Ref member_name) {
    return method_at(OBJECT_FIELD(MetaOffset, member_name, well_known_offsets.member_name_target));
}

// What invokeBasic calls.
static inline Method *method_handle_entry(Ref method_handle) {
    Ref form = object_load_ref(method_handle, well_known_offsets.method_handle_form);
    return member_name_method(object_load_ref(form, well_known_offsets.lambda_form_entry));
}

#endif
