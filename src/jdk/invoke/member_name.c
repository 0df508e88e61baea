// The natives of MethodHandleNatives, which tie a MemberName to the method or field that it names.
#include "jdk/invoke/member_name.h"
#include "base/text.h"
#include "classfile/bytecodes.h"
#include "jdk/boxing.h"
#include "jdk/entry.h"
#include "jdk/method_handles.h"
#include "jdk/reflection/members.h"
#include "jdk/values.h"
#include "runtime/allocation.h"
#include "runtime/dependencies.h"
#include "runtime/exceptions.h"
#include "runtime/linking.h"
#include "runtime/member_resolution.h"
#include "runtime/signature_polymorphism.h"
#include "runtime/string_table.h"
#include "runtime/strings.h"

#include <string.h>

// MemberName.flags, above the modifiers.
enum {
    MEMBER_IS_METHOD = 0x10000,
    MEMBER_IS_CONSTRUCTOR = 0x20000,
    MEMBER_IS_FIELD = 0x40000,
    MEMBER_CALLER_SENSITIVE = 0x100000,
    MEMBER_TRUSTED_FINAL = 0x200000,
    MEMBER_KIND_SHIFT = 24,
    MEMBER_KIND_MASK = 0xf,
};

// The lookup mode of MethodHandles.publicLookup, which has no caller to check against.
enum { LOOKUP_UNCONDITIONAL = 0x20 };

static JdkClass member_name_class = {.name = "java/lang/invoke/MemberName"};
static JdkField member_class = {.class = &member_name_class, .name = "clazz"};
static JdkField member_name = {.class = &member_name_class, .name = "name"};
static JdkField member_type = {.class = &member_name_class, .name = "type"};
static JdkField member_flags = {.class = &member_name_class, .name = "flags"};
static JdkClass method_type_class = {.name = "java/lang/invoke/MethodType"};
static JdkField return_type = {.class = &method_type_class, .name = "rtype"};
static JdkField parameter_types = {.class = &method_type_class, .name = "ptypes"};
static JdkClass reflect_field_class = {.name = "java/lang/reflect/Field"};

uint8_t reference_kind_opcode(ReferenceKind kind) {
    static const uint8_t opcodes[] = {[REFERENCE_GET_FIELD] = BC_GETFIELD,
                                      [REFERENCE_GET_STATIC] = BC_GETSTATIC,
                                      [REFERENCE_PUT_FIELD] = BC_PUTFIELD,
                                      [REFERENCE_PUT_STATIC] = BC_PUTSTATIC,
                                      [REFERENCE_INVOKE_VIRTUAL] = BC_INVOKEVIRTUAL,
                                      [REFERENCE_INVOKE_STATIC] = BC_INVOKESTATIC,
                                      [REFERENCE_INVOKE_SPECIAL] = BC_INVOKESPECIAL,
                                      [REFERENCE_NEW_INVOKE_SPECIAL] = BC_INVOKESPECIAL,
                                      [REFERENCE_INVOKE_INTERFACE] = BC_INVOKEINTERFACE};
    return opcodes[kind];
}

static int32_t flags_of(Ref member) {
    return JDK_FIELD(int32_t, member, &member_flags);
}

static ReferenceKind kind_of(Ref member) {
    return flags_of(member) >> MEMBER_KIND_SHIFT & MEMBER_KIND_MASK;
}

// Null until the member is resolved.
static void *target_of(Ref member) {
    return meta_address_or_null(OBJECT_FIELD(MetaOffset, member, well_known_offsets.member_name_target));
}

// `class` is the target's holder or a subtype, so it keeps the target alive.
static void set_target(Thread *self, Ref member, const void *target, const Class *class, int32_t flags) {
    OBJECT_FIELD(MetaOffset, member, well_known_offsets.member_name_target) = meta_offset(target);
    JDK_FIELD(int32_t, member, &member_flags) = flags;
    jdk_set(self, member, &member_class, class_mirror(class));
}

// A call that needs no selection becomes a special one, whatever was asked for.
static void set_method(Thread *self, Ref member, const Method *method, const Class *named, bool selects) {
    const Class *class = method_holder(method);
    ReferenceKind kind = method_is_static(method) ? REFERENCE_INVOKE_STATIC : REFERENCE_INVOKE_SPECIAL;
    if (selects && method->table_index != METHOD_NO_TABLE_INDEX) {
        class = class_is_interface(class) && !class_is_interface(named) ? named : class;
        kind = class_is_interface(class) ? REFERENCE_INVOKE_INTERFACE : REFERENCE_INVOKE_VIRTUAL;
    }
    int32_t flags = method->access | (int32_t)kind << MEMBER_KIND_SHIFT;
    flags |= (method->flags & METHOD_CONSTRUCTOR) != 0 ? MEMBER_IS_CONSTRUCTOR : MEMBER_IS_METHOD;
    flags |= (method->annotations & ANNOTATION_CALLER_SENSITIVE) != 0 ? MEMBER_CALLER_SENSITIVE : 0;
    set_target(self, member, method, class, flags);
}

void member_name_set_method(Thread *self, Ref member, Method *method) {
    set_method(self, member, method, method_holder(method), true);
}

static void set_field(Thread *self, Ref member, const Field *field, bool is_setter) {
    ReferenceKind getter = field_is_static(field) ? REFERENCE_GET_STATIC : REFERENCE_GET_FIELD;
    ReferenceKind kind = is_setter ? getter + (REFERENCE_PUT_FIELD - REFERENCE_GET_FIELD) : getter;
    int32_t flags = field->access | MEMBER_IS_FIELD | (int32_t)kind << MEMBER_KIND_SHIFT;
    set_target(self, member, field, field_holder(field),
               flags | (field_is_trusted_final(field) ? MEMBER_TRUSTED_FINAL : 0));
}

static Value init(Thread *self, Value *arguments) {
    Ref member = arguments[0].as_ref;
    Ref reflected = arguments[1].as_ref;
    if (object_class(reflected) == jdk_class_if_loaded(&reflect_field_class)) {
        set_field(self, member, reflected_field(reflected), false);
    } else if (!method_is_polymorphic(reflected_method(reflected))) {
        member_name_set_method(self, member, reflected_method(reflected));
    }
    return value_from_long(0);
}

static bool fill_if_null(Thread *self, Handle member, JdkField *field, MetaOffset symbol) {
    return jdk_get(handle_get(member), field) != REF_NULL ||
           fill_field(self, member, field, string_intern_symbol(self, symbol_at(symbol)));
}

static Value expand(Thread *self, Value *arguments) {
    Handle member = argument_handle(arguments, 0);
    const void *target = target_of(handle_get(member));
    if (target == NULL) {
        exception_raise(self, EXCEPTION_INTERNAL, "nothing to expand");
        return value_from_long(0);
    }
    bool is_field = (flags_of(handle_get(member)) & MEMBER_IS_FIELD) != 0;
    const Field *field = target;
    const Method *method = target;
    return value_from_int(fill_if_null(self, member, &member_name, is_field ? field->name : method->name) &&
                          fill_if_null(self, member, &member_type, is_field ? field->descriptor : method->descriptor));
}

static void append_descriptor(Text *text, Ref mirror) {
    const Class *class = mirror_class(mirror);
    const Symbol *name = symbol_at(class->name);
    if (class_is_primitive(class)) {
        char letter = type_letter(class->element_type);
        text_append_bytes(text, &letter, 1);
        return;
    }
    text_append(text, class_is_array(class) ? "" : "L");
    text_append_bytes(text, name->text, name->length);
    text_append(text, class_is_array(class) ? "" : ";");
}

// `type` is a String, a Class or a MethodType.
static const Symbol *descriptor_of(Ref type) {
    if (object_class(type) == well_known.string) {
        return string_to_symbol(type);
    }
    SCOPED_TEXT(text);
    if (object_class(type) != well_known.class) {
        Ref parameters = jdk_get(type, &parameter_types);
        text_append(&text, "(");
        for (int32_t i = 0; i < array_length(parameters); i++) {
            append_descriptor(&text, array_load_ref(parameters, i));
        }
        text_append(&text, ")");
        type = jdk_get(type, &return_type);
    }
    append_descriptor(&text, type);
    return symbol_intern(text.bytes, text.length);
}

static bool resolve_as_method(Thread *self, Handle member, const MemberQuery *query) {
    const Method *method = member_resolve_method(self, query);
    // The library makes invokers for the polymorphic methods itself.
    if (method == NULL || method_is_polymorphic(method)) {
        return false;
    }
    set_method(self, handle_get(member), method, query->named, query->opcode != BC_INVOKESPECIAL);
    return true;
}

// The library checks access to a field itself.
static bool resolve_as_field(Thread *self, Handle member, MemberQuery query) {
    query.caller = NULL;
    const Field *field = member_resolve_field(self, &query);
    if (field != NULL) {
        set_field(self, handle_get(member), field, query.opcode == BC_PUTFIELD || query.opcode == BC_PUTSTATIC);
    }
    return field != NULL;
}

// May fail with nothing pending.
static bool resolve_member(Thread *self, Handle member, Class *caller) {
    Ref object = handle_get(member);
    int32_t flags = flags_of(object);
    SCOPED_SYMBOL(name, string_to_symbol(jdk_get(object, &member_name)));
    SCOPED_SYMBOL(descriptor, descriptor_of(jdk_get(object, &member_type)));
    MemberQuery query = {.caller = caller,
                         .named = mirror_class(jdk_get(object, &member_class)),
                         .name = name,
                         .descriptor = descriptor,
                         .opcode = reference_kind_opcode(kind_of(object))};
    if (class_is_array(query.named)) {
        query.named = well_known.object;
    }
    if (class_is_primitive(query.named) || strcmp(query.name->text, "<clinit>") == 0 ||
        !class_link(self, query.named)) {
        return false;
    }
    return (flags & MEMBER_IS_FIELD) != 0 ? resolve_as_field(self, member, query)
                                          : resolve_as_method(self, member, &query);
}

static Value resolve(Thread *self, Value *arguments) {
    Handle member = argument_handle(arguments, 0);
    bool is_field = (flags_of(handle_get(member)) & MEMBER_IS_FIELD) != 0;
    bool has_caller = arguments[1].as_ref != REF_NULL && arguments[2].as_int != LOOKUP_UNCONDITIONAL;
    bool is_speculative = arguments[3].as_int != 0;
    if ((!is_field && target_of(handle_get(member)) != NULL) ||
        resolve_member(self, member, has_caller ? mirror_class(arguments[1].as_ref) : NULL)) {
        return value_from_ref(handle_get(member));
    }
    if (is_speculative && !exception_is_kind(self, EXCEPTION_VIRTUAL_MACHINE)) {
        exception_take(self);
    } else if (!exception_is_pending(self)) {
        exception_raise(self, is_field ? EXCEPTION_NO_SUCH_FIELD : EXCEPTION_NO_SUCH_METHOD, "%s resolution failed",
                        is_field ? "field" : "method");
    }
    return value_from_ref(REF_NULL);
}

static Value field_offset(Thread *self, Value *arguments) {
    (void)self;
    return value_from_long(((const Field *)target_of(arguments[0].as_ref))->offset);
}

static Value static_field_base(Thread *self, Value *arguments) {
    (void)self;
    return value_from_ref(class_mirror(field_holder(target_of(arguments[0].as_ref))));
}

// For the library's assertions: {offset or table index, class or member}.
static Value describe_member(Thread *self, Value *arguments) {
    Ref member = arguments[0].as_ref;
    bool is_field = (flags_of(member) & MEMBER_IS_FIELD) != 0;
    bool selects = kind_of(member) == REFERENCE_INVOKE_VIRTUAL || kind_of(member) == REFERENCE_INVOKE_INTERFACE;
    int64_t index = selects ? member_name_method(member)->table_index : METHOD_NO_TABLE_INDEX;
    Value position = is_field ? field_offset(self, arguments) : value_from_long(index);
    HANDLE_SCOPE(self);
    Handle target = handle_new(self, is_field ? jdk_get(member, &member_class) : member);
    Handle pair = handle_new(self, array_new(self, well_known.object_array, 2));
    bool is_filled = handle_get(pair) != REF_NULL &&
                     fill_element(self, pair, 0, box_value(self, TYPE_LONG, position)) &&
                     fill_element(self, pair, 1, handle_get(target));
    return value_from_ref(is_filled ? handle_get(pair) : REF_NULL);
}

static Value set_call_site_target(Thread *self, Value *arguments) {
    dependencies_set_call_site_target(self, arguments[0].as_ref, arguments[1].as_ref);
    return value_from_long(0);
}

// There is nothing to register, no constant to compare with the library's, and nothing kept in a call site's context.
static Value do_nothing(Thread *self, Value *arguments) {
    (void)self;
    (void)arguments;
    return value_from_long(0);
}

// The library never lists members this way, and asks for bootstrap arguments only if they were not all passed.
static Value refuse(Thread *self, Value *arguments) {
    (void)arguments;
    exception_raise(self, EXCEPTION_INTERNAL, "Cortado does not support this method of MethodHandleNatives");
    return value_from_long(0);
}

static const VmNativeMethod natives[] = {
    {"init", NULL, init},
    {"expand", NULL, expand},
    {"resolve", NULL, resolve},
    {"objectFieldOffset", NULL, field_offset},
    {"staticFieldOffset", NULL, field_offset},
    {"staticFieldBase", NULL, static_field_base},
    {"getMemberVMInfo", NULL, describe_member},
    {"setCallSiteTargetNormal", NULL, set_call_site_target},
    {"setCallSiteTargetVolatile", NULL, set_call_site_target},
    {"registerNatives", NULL, do_nothing},
    {"getNamedCon", NULL, do_nothing},
    {"clearCallSiteContext", NULL, do_nothing},
    {"getMembers", NULL, refuse},
    {"copyOutBootstrapArguments", NULL, refuse},
};
VM_NATIVES("java/lang/invoke/MethodHandleNatives", natives);
