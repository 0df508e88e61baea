// Has the class library make method types and handles, run bootstrap methods and link polymorphic calls.
#include "gc/barrier.h"
#include "jdk/boxing.h"
#include "jdk/invoke/direct_linkage.h"
#include "jdk/invoke/member_name.h"
#include "jdk/method_handles.h"
#include "jdk/values.h"
#include "object/well_known.h"
#include "runtime/access.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/jdk_hooks.h"
#include "runtime/loading.h"
#include "runtime/names.h"
#include "runtime/package_access.h"
#include "runtime/resolution.h"
#include "runtime/string_table.h"

#define OBJECT "Ljava/lang/Object;"
#define CLASS "Ljava/lang/Class;"
#define STRING "Ljava/lang/String;"
#define MEMBER_NAME "Ljava/lang/invoke/MemberName;"

static JdkClass natives = {.name = "java/lang/invoke/MethodHandleNatives"};
static JdkMethod find_method_type = {.class = &natives,
                                     .name = "findMethodHandleType",
                                     .descriptor = "(" CLASS "[" CLASS ")Ljava/lang/invoke/MethodType;"};
static JdkMethod link_handle_constant = {.class = &natives,
                                         .name = "linkMethodHandleConstant",
                                         .descriptor =
                                             "(" CLASS "I" CLASS STRING OBJECT ")Ljava/lang/invoke/MethodHandle;"};
static JdkMethod link_dynamic_constant = {.class = &natives,
                                          .name = "linkDynamicConstant",
                                          .descriptor = "(" OBJECT "I" OBJECT OBJECT OBJECT OBJECT ")" OBJECT};
static JdkMethod link_site = {.class = &natives,
                              .name = "linkCallSite",
                              .descriptor = "(" OBJECT "I" OBJECT OBJECT OBJECT OBJECT "[" OBJECT ")" MEMBER_NAME};
static JdkMethod link_method = {.class = &natives,
                                .name = "linkMethod",
                                .descriptor = "(" CLASS "I" CLASS STRING OBJECT "[" OBJECT ")" MEMBER_NAME};

// The mirror of the type whose descriptor starts there. Null means an exception is pending.
static Ref accessible_type(Thread *self, const Class *caller, const char *descriptor) {
    const Class *class = class_load_descriptor(self, class_loader(caller), descriptor);
    return class != NULL && package_access_check(self, caller, class) && class_check_access(self, caller, class)
               ? class_mirror(class)
               : REF_NULL;
}

static Ref method_type_constant(Thread *self, Class *caller, const Symbol *descriptor) {
    HANDLE_SCOPE(self);
    int32_t count = (int32_t)descriptor_parameter_count(descriptor->text);
    Handle parameters = handle_new(self, array_new_of(self, well_known.class, count));
    if (handle_get(parameters) == REF_NULL) {
        return REF_NULL;
    }
    const char *type = descriptor->text + 1;
    for (size_t i = 0; *type != ')'; i++, type = descriptor_skip(type)) {
        if (!fill_element(self, parameters, i, accessible_type(self, caller, type))) {
            return REF_NULL;
        }
    }
    Handle result = handle_new(self, accessible_type(self, caller, type + 1));
    return handle_get(result) == REF_NULL ? REF_NULL : jdk_call(self, &find_method_type, result, parameters).as_ref;
}

// A member's name and type as the library takes them.
typedef struct NameAndType {
    Handle name;
    Handle type;
} NameAndType;

// The handles are in the caller's scope.
static bool make_name_and_type(Thread *self, Class *caller, const Symbol *name, const Symbol *descriptor,
                               NameAndType *result) {
    result->name = handle_new(self, string_intern_symbol(self, name));
    if (handle_get(result->name) == REF_NULL) {
        return false;
    }
    result->type = handle_new(self, descriptor->text[0] == '(' ? method_type_constant(self, caller, descriptor)
                                                               : accessible_type(self, caller, descriptor->text));
    return handle_get(result->type) != REF_NULL;
}

static Handle mirror_handle(Thread *self, const Class *class) {
    return handle_new(self, class_mirror(class));
}

static bool check_tag(Thread *self, const MemberQuery *query, uint16_t index) {
    static const char *const tag_names[] = {"CONSTANT_MethodRef", "CONSTANT_InterfaceMethodRef"};
    bool is_interface = class_is_interface(query->named);
    if (query->tag != (is_interface ? CONSTANT_METHOD : CONSTANT_INTERFACE_METHOD)) {
        return true;
    }
    SCOPED_ARENA(arena);
    exception_raise(
        self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE,
        "Inconsistent constant pool data in classfile for class %s. Method '%s' at index %u is %s and should be %s",
        class_name(query->named), external_signature(&arena, NULL, query->name->text, query->descriptor->text), index,
        tag_names[!is_interface], tag_names[is_interface]);
    return false;
}

static Ref method_handle_constant(Thread *self, Class *caller, uint16_t index) {
    HANDLE_SCOPE(self);
    const uint8_t *body = constant_body(class_pool(caller), index);
    ReferenceKind kind = body[0];
    MemberQuery query;
    NameAndType member;
    // Resolving a method here gives its failure the exception and message that an instruction would get.
    if (!resolve_member_query(self, caller, read_u16(body + 1), reference_kind_opcode(kind), &query) ||
        !check_tag(self, &query, index) || !make_name_and_type(self, caller, query.name, query.descriptor, &member) ||
        (kind >= REFERENCE_INVOKE_VIRTUAL && member_resolve_method(self, &query) == NULL)) {
        return REF_NULL;
    }
    return jdk_call(self, &link_handle_constant, mirror_handle(self, caller), (int)kind,
                    mirror_handle(self, query.named), member.name, member.type)
        .as_ref;
}

static Ref boxed_constant(Thread *self, Class *class, uint16_t index) {
    Value value;
    return resolve_constant(self, class, index, &value) ? box_value(self, constant_type(class, index), value)
                                                        : REF_NULL;
}

// The library takes no arguments as null, and one as itself unless that could be mistaken for the other forms.
static Ref static_arguments(Thread *self, Class *caller, const uint8_t *list) {
    HANDLE_SCOPE(self);
    uint16_t count = read_u16(list);
    Handle array = handle_new(self, count == 0 ? REF_NULL : array_new(self, well_known.object_array, count));
    if (handle_get(array) == REF_NULL) {
        return REF_NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (!fill_element(self, array, i, boxed_constant(self, caller, read_u16(list + 2 + 2 * i)))) {
            return REF_NULL;
        }
    }
    Ref first = array_load_ref(handle_get(array), 0);
    return count == 1 && first != REF_NULL && !class_is_array(object_class(first)) ? first : handle_get(array);
}

static const uint8_t *bootstrap_row(const Class *class, uint16_t index) {
    const MetaOffset *rows = meta_address(class->bootstrap_methods);
    return meta_address(rows[constant_first(class_pool(class), index)]);
}

typedef struct Bootstrap {
    Handle method;
    NameAndType member;
    Handle arguments;
} Bootstrap;

// The handles are in the caller's scope.
static bool resolve_bootstrap(Thread *self, Class *caller, uint16_t index, Bootstrap *bootstrap) {
    ConstantPool pool = class_pool(caller);
    const uint8_t *row = bootstrap_row(caller, index);
    bootstrap->method = handle_new(self, boxed_constant(self, caller, read_u16(row)));
    if (exception_is_pending(self) ||
        !make_name_and_type(self, caller, class_symbol(caller, constant_member_name(pool, index)),
                            class_symbol(caller, constant_member_descriptor(pool, index)), &bootstrap->member)) {
        return false;
    }
    bootstrap->arguments = handle_new(self, static_arguments(self, caller, row + 2));
    return !exception_is_pending(self);
}

static Value dynamic_constant(Thread *self, Class *caller, uint16_t index) {
    HANDLE_SCOPE(self);
    Bootstrap bootstrap;
    if (!resolve_bootstrap(self, caller, index, &bootstrap)) {
        return value_from_long(0);
    }
    Value value = jdk_call(self, &link_dynamic_constant, mirror_handle(self, caller), (int)index, bootstrap.method,
                           bootstrap.member.name, bootstrap.member.type, bootstrap.arguments);
    // The library has converted it to the constant's type.
    if (constant_type(caller, index) != TYPE_REFERENCE) {
        unbox_value(value.as_ref, &value);
    }
    return value;
}

// The library returns the appendix in a one-element array, which the adapter's handle holds meanwhile.
static bool prepare_appendix(Thread *self, const Adapter *adapter) {
    handle_set(adapter->appendix, array_new(self, well_known.object_array, 1));
    return handle_get(adapter->appendix) != REF_NULL;
}

static bool accept_adapter(Value member_name, Adapter *adapter) {
    if (member_name.as_ref == REF_NULL) {
        return false;
    }
    adapter->method = member_name_method(member_name.as_ref);
    handle_set(adapter->appendix, array_load_ref(handle_get(adapter->appendix), 0));
    return true;
}

static bool link_call_site(Thread *self, Class *caller, uint16_t index, Adapter *adapter) {
    if (link_directly(self, caller, index, bootstrap_row(caller, index), adapter)) {
        return true;
    }
    HANDLE_SCOPE(self);
    Bootstrap bootstrap;
    return !exception_is_pending(self) && resolve_bootstrap(self, caller, index, &bootstrap) &&
           prepare_appendix(self, adapter) &&
           accept_adapter(jdk_call(self, &link_site, mirror_handle(self, caller), (int)index, bootstrap.method,
                                   bootstrap.member.name, bootstrap.member.type, bootstrap.arguments,
                                   adapter->appendix),
                          adapter);
}

static bool link_polymorphic(Thread *self, Class *caller, Class *holder, const Symbol *name, const Symbol *descriptor,
                             Adapter *adapter) {
    HANDLE_SCOPE(self);
    NameAndType member;
    return make_name_and_type(self, caller, name, descriptor, &member) && prepare_appendix(self, adapter) &&
           accept_adapter(jdk_call(self, &link_method, mirror_handle(self, caller), (int)REFERENCE_INVOKE_VIRTUAL,
                                   mirror_handle(self, holder), member.name, member.type, adapter->appendix),
                          adapter);
}

void method_handles_install_hooks(void) {
    jdk_hooks.method_type_constant = method_type_constant;
    jdk_hooks.method_handle_constant = method_handle_constant;
    jdk_hooks.dynamic_constant = dynamic_constant;
    jdk_hooks.link_call_site = link_call_site;
    jdk_hooks.link_polymorphic = link_polymorphic;
}
