#include "jdk/reflection/members.h"

#include "jdk/entry.h"
#include "jdk/values.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/linking.h"
#include "runtime/loading.h"
#include "runtime/member_lookup.h"
#include "runtime/resolution.h"
#include "runtime/string_table.h"

#define ANNOTATIONS "RuntimeVisibleAnnotations"
#define TYPE_ANNOTATIONS "RuntimeVisibleTypeAnnotations"

static JdkClass method_class = {.name = "java/lang/reflect/Method"};
static JdkClass constructor_class = {.name = "java/lang/reflect/Constructor"};
static JdkClass field_class = {.name = "java/lang/reflect/Field"};
static JdkClass parameter_class = {.name = "java/lang/reflect/Parameter"};
static JdkClass component_class = {.name = "java/lang/reflect/RecordComponent"};

// Method and Constructor each declare these.
typedef struct ExecutableFields {
    JdkField holder;
    JdkField slot;
    JdkField modifiers;
    JdkField parameter_types;
    JdkField exception_types;
    JdkField signature;
    JdkField annotations;
    JdkField parameter_annotations;
} ExecutableFields;

// clang-format off
#define EXECUTABLE_FIELDS(owner) { \
    {.class = (owner), .name = "clazz"},          {.class = (owner), .name = "slot"}, \
    {.class = (owner), .name = "modifiers"},      {.class = (owner), .name = "parameterTypes"}, \
    {.class = (owner), .name = "exceptionTypes"}, {.class = (owner), .name = "signature"}, \
    {.class = (owner), .name = "annotations"},    {.class = (owner), .name = "parameterAnnotations"}}
// clang-format on
static ExecutableFields method_fields = EXECUTABLE_FIELDS(&method_class);
static ExecutableFields constructor_fields = EXECUTABLE_FIELDS(&constructor_class);

static JdkField field_holder_field = {.class = &field_class, .name = "clazz"};
static JdkField field_slot = {.class = &field_class, .name = "slot"};

static Ref load_type(Thread *self, const Class *user, const char *descriptor) {
    return mirror_or_null(class_load_descriptor(self, class_loader(user), descriptor));
}

static Ref parameter_types(Thread *self, const Method *method) {
    const char *descriptor = method_descriptor(method);
    Class *types[UINT8_MAX];
    size_t count = 0;
    for (const char *type = descriptor + 1; *type != ')'; type = descriptor_skip(type)) {
        types[count] = class_load_descriptor(self, class_loader(method_holder(method)), type);
        if (types[count++] == NULL) {
            return REF_NULL;
        }
    }
    return class_array_from(self, types, count);
}

static Ref exception_types(Thread *self, const Method *method) {
    Attribute attribute = method_attribute(method, "Exceptions");
    size_t count = attribute.body == NULL ? 0 : read_u16(attribute.body);
    HANDLE_SCOPE(self);
    Handle types = handle_new(self, array_new_of(self, well_known.class, (int32_t)count));
    for (size_t i = 0; i < count && handle_get(types) != REF_NULL; i++) {
        Class *type = resolve_class(self, method_holder(method), read_u16(attribute.body + 2 + 2 * i));
        if (!fill_element(self, types, i, mirror_or_null(type))) {
            return REF_NULL;
        }
    }
    return handle_get(types);
}

static Ref method_bytes(Thread *self, const Method *method, const char *attribute) {
    return byte_array_from_attribute(self, method_attribute(method, attribute));
}

static bool fill_executable(Thread *self, Handle object, ExecutableFields *fields, const Method *method) {
    Class *holder = method_holder(method);
    JDK_FIELD(int32_t, handle_get(object), &fields->slot) = (int32_t)(method - class_method(holder, 0));
    JDK_FIELD(int32_t, handle_get(object), &fields->modifiers) = method->access;
    return fill_field(self, object, &fields->holder, class_mirror(holder)) &&
           fill_field(self, object, &fields->parameter_types, parameter_types(self, method)) &&
           fill_field(self, object, &fields->exception_types, exception_types(self, method)) &&
           fill_field(self, object, &fields->signature,
                      string_from_attribute(self, holder, method_attribute(method, "Signature"))) &&
           fill_field(self, object, &fields->annotations, method_bytes(self, method, ANNOTATIONS)) &&
           fill_field(self, object, &fields->parameter_annotations,
                      method_bytes(self, method, "RuntimeVisibleParameterAnnotations"));
}

static bool fill_method(Thread *self, Handle object, const Method *method) {
    static JdkField name = {.class = &method_class, .name = "name"};
    static JdkField return_type = {.class = &method_class, .name = "returnType"};
    static JdkField default_value = {.class = &method_class, .name = "annotationDefault"};
    return fill_executable(self, object, &method_fields, method) &&
           fill_field(self, object, &name, string_intern_symbol(self, symbol_at(method->name))) &&
           fill_field(self, object, &return_type,
                      load_type(self, method_holder(method), descriptor_return_type(method_descriptor(method)))) &&
           fill_field(self, object, &default_value, method_bytes(self, method, "AnnotationDefault"));
}

Ref reflect_method(Thread *self, const Method *method) {
    bool is_constructor = (method->flags & METHOD_CONSTRUCTOR) != 0;
    HANDLE_SCOPE(self);
    Handle object = handle_new(self, jdk_new(self, is_constructor ? &constructor_class : &method_class));
    if (handle_get(object) == REF_NULL) {
        return REF_NULL;
    }
    bool is_filled =
        is_constructor ? fill_executable(self, object, &constructor_fields, method) : fill_method(self, object, method);
    return is_filled ? handle_get(object) : REF_NULL;
}

Ref reflect_field(Thread *self, const Field *field) {
    static JdkField name = {.class = &field_class, .name = "name"};
    static JdkField type = {.class = &field_class, .name = "type"};
    static JdkField modifiers = {.class = &field_class, .name = "modifiers"};
    static JdkField trusted_final = {.class = &field_class, .name = "trustedFinal"};
    static JdkField signature = {.class = &field_class, .name = "signature"};
    static JdkField annotations = {.class = &field_class, .name = "annotations"};
    HANDLE_SCOPE(self);
    Handle object = handle_new(self, jdk_new(self, &field_class));
    if (handle_get(object) == REF_NULL) {
        return REF_NULL;
    }
    Class *holder = field_holder(field);
    JDK_FIELD(int32_t, handle_get(object), &field_slot) = (int32_t)(field - class_field(holder, 0));
    JDK_FIELD(int32_t, handle_get(object), &modifiers) = field->access;
    JDK_FIELD(bool, handle_get(object), &trusted_final) = field_is_trusted_final(field);
    bool is_filled =
        fill_field(self, object, &field_holder_field, class_mirror(holder)) &&
        fill_field(self, object, &name, string_intern_symbol(self, symbol_at(field->name))) &&
        fill_field(self, object, &type, load_type(self, holder, field_descriptor(field))) &&
        fill_field(self, object, &signature,
                   string_from_attribute(self, holder, field_attribute(field, "Signature"))) &&
        fill_field(self, object, &annotations, byte_array_from_attribute(self, field_attribute(field, ANNOTATIONS)));
    return is_filled ? handle_get(object) : REF_NULL;
}

static ExecutableFields *fields_of(Ref executable) {
    return object_class(executable) == jdk_class_if_loaded(&method_class) ? &method_fields : &constructor_fields;
}

Method *reflected_method(Ref method_or_constructor) {
    ExecutableFields *fields = fields_of(method_or_constructor);
    return class_method(mirror_class(jdk_get(method_or_constructor, &fields->holder)),
                        JDK_FIELD(uint32_t, method_or_constructor, &fields->slot));
}

Ref reflected_parameter_types(Ref method_or_constructor) {
    return jdk_get(method_or_constructor, &fields_of(method_or_constructor)->parameter_types);
}

Field *reflected_field(Ref field) {
    return class_field(mirror_class(jdk_get(field, &field_holder_field)), JDK_FIELD(uint32_t, field, &field_slot));
}

static Ref new_array_of(Thread *self, JdkClass *component, size_t length) {
    Class *class = jdk_class(self, component);
    return class == NULL ? REF_NULL : array_new_of(self, class, (int32_t)length);
}

// Whether member `index` of the class belongs in an array of `kind`.
static bool is_listed(const Class *class, const JdkClass *kind, uint32_t index, bool public_only) {
    if (kind == &field_class) {
        const Field *field = class_field(class, index);
        return !field_is_injected(field) && (!public_only || (field->access & ACCESS_PUBLIC) != 0);
    }
    const Method *method = class_method(class, index);
    unsigned role = method->flags & (METHOD_CONSTRUCTOR | METHOD_CLASS_INITIALIZER);
    return method->attributes != 0 && role == (kind == &constructor_class ? METHOD_CONSTRUCTOR : 0) &&
           (!public_only || (method->access & ACCESS_PUBLIC) != 0);
}

static jobjectArray declared_members(JNIEnv *env, jclass mirror, JdkClass *kind, bool public_only) {
    VM_ENTRY(self, env);
    Class *class = jni_class(mirror);
    uint32_t declared = kind == &field_class ? class->field_count : class->method_count;
    if (class->file != 0 && !class_link(self, class)) {
        return NULL;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < declared; i++) {
        count += is_listed(class, kind, i, public_only);
    }
    Handle members = handle_new(self, new_array_of(self, kind, count));
    count = 0;
    for (uint32_t i = 0; i < declared && handle_get(members) != REF_NULL; i++) {
        if (!is_listed(class, kind, i, public_only)) {
            continue;
        }
        Ref member = kind == &field_class ? reflect_field(self, class_field(class, i))
                                          : reflect_method(self, class_method(class, i));
        if (!fill_element(self, members, count++, member)) {
            return NULL;
        }
    }
    return jni_local(self, handle_get(members));
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv *env, jclass mirror, jboolean public_only) {
    return declared_members(env, mirror, &field_class, public_only);
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv *env, jclass mirror, jboolean public_only) {
    return declared_members(env, mirror, &method_class, public_only);
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv *env, jclass mirror, jboolean public_only) {
    return declared_members(env, mirror, &constructor_class, public_only);
}

JNIEXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv *env, jobject field) {
    VM_ENTRY(self, env);
    Attribute attribute = field_attribute(reflected_field(jni_ref(field)), TYPE_ANNOTATIONS);
    return jni_local(self, byte_array_from_attribute(self, attribute));
}

JNIEXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv *env, jobject executable) {
    VM_ENTRY(self, env);
    return jni_local(self, method_bytes(self, reflected_method(jni_ref(executable)), TYPE_ANNOTATIONS));
}

// `row` is in a MethodParameters attribute, whose indices nothing has checked yet.
static Ref reflect_parameter(Thread *self, Handle executable, const uint8_t *row, int32_t position) {
    static JdkField name = {.class = &parameter_class, .name = "name"};
    static JdkField modifiers = {.class = &parameter_class, .name = "modifiers"};
    static JdkField owner = {.class = &parameter_class, .name = "executable"};
    static JdkField index = {.class = &parameter_class, .name = "index"};
    Class *holder = method_holder(reflected_method(handle_get(executable)));
    uint16_t name_index = read_u16(row);
    if (name_index != 0 && constant_tag(class_pool(holder), name_index) != CONSTANT_UTF8) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "%s",
                        name_index < holder->constant_count ? "Wrong type at constant pool index"
                                                            : "Constant pool index out of bounds");
        return REF_NULL;
    }
    HANDLE_SCOPE(self);
    Handle parameter = handle_new(self, jdk_new(self, &parameter_class));
    if (!fill_field(self, parameter, &owner, handle_get(executable)) ||
        (name_index != 0 && !fill_field(self, parameter, &name, string_from_constant(self, holder, name_index)))) {
        return REF_NULL;
    }
    JDK_FIELD(int32_t, handle_get(parameter), &modifiers) = read_u16(row + 2);
    JDK_FIELD(int32_t, handle_get(parameter), &index) = position;
    return handle_get(parameter);
}

JNIEXPORT jobjectArray JVM_GetMethodParameters(JNIEnv *env, jobject executable) {
    VM_ENTRY(self, env);
    Attribute attribute = method_attribute(reflected_method(jni_ref(executable)), "MethodParameters");
    if (attribute.length == 0 || attribute.length != 1 + 4U * attribute.body[0]) {
        return NULL;
    }
    Handle parameters = handle_new(self, new_array_of(self, &parameter_class, attribute.body[0]));
    for (size_t i = 0; i < attribute.body[0] && handle_get(parameters) != REF_NULL; i++) {
        Ref parameter = reflect_parameter(self, jni_handle(executable), attribute.body + 1 + 4 * i, (int32_t)i);
        if (!fill_element(self, parameters, i, parameter)) {
            return NULL;
        }
    }
    return jni_local(self, handle_get(parameters));
}

static Ref reflect_accessor(Thread *self, const Class *record, const Symbol *name, const Symbol *type) {
    SCOPED_ARENA(arena);
    SCOPED_SYMBOL(descriptor, symbol_from(arena_format(&arena, "()%s", type->text)));
    Method *accessor = class_lookup_in_superclasses(record, name, descriptor);
    return accessor == NULL ? REF_NULL : reflect_method(self, accessor);
}

// `row` is in the Record attribute: a name, a descriptor and attributes.
static Ref reflect_component(Thread *self, const Class *record, const uint8_t *row) {
    static JdkField owner = {.class = &component_class, .name = "clazz"};
    static JdkField name = {.class = &component_class, .name = "name"};
    static JdkField type = {.class = &component_class, .name = "type"};
    static JdkField accessor = {.class = &component_class, .name = "accessor"};
    static JdkField signature = {.class = &component_class, .name = "signature"};
    static JdkField annotations = {.class = &component_class, .name = "annotations"};
    static JdkField type_annotations = {.class = &component_class, .name = "typeAnnotations"};
    ConstantPool pool = class_pool(record);
    const Symbol *name_symbol = class_symbol(record, read_u16(row));
    const Symbol *descriptor = class_symbol(record, read_u16(row + 2));
    const uint8_t *attributes = row + 4;
    HANDLE_SCOPE(self);
    Handle component = handle_new(self, jdk_new(self, &component_class));
    bool is_filled = fill_field(self, component, &owner, class_mirror(record)) &&
                     fill_field(self, component, &name, string_intern_symbol(self, name_symbol)) &&
                     fill_field(self, component, &type, load_type(self, record, descriptor->text)) &&
                     fill_field(self, component, &accessor, reflect_accessor(self, record, name_symbol, descriptor)) &&
                     fill_field(self, component, &signature,
                                string_from_attribute(self, record, attribute_find(pool, attributes, "Signature"))) &&
                     fill_field(self, component, &annotations,
                                byte_array_from_attribute(self, attribute_find(pool, attributes, ANNOTATIONS))) &&
                     fill_field(self, component, &type_annotations,
                                byte_array_from_attribute(self, attribute_find(pool, attributes, TYPE_ANNOTATIONS)));
    return is_filled ? handle_get(component) : REF_NULL;
}

static const uint8_t *next_component(const uint8_t *row) {
    const uint8_t *attribute = row + 6;
    for (unsigned left = read_u16(row + 4); left > 0; left--) {
        attribute += 6 + (size_t)read_u32(attribute + 2);
    }
    return attribute;
}

JNIEXPORT jobjectArray JVM_GetRecordComponents(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    Class *record = jni_class(mirror);
    if ((record->flags & CLASS_RECORD) == 0) {
        return NULL;
    }
    const uint8_t *body = class_attribute(record, "Record").body;
    size_t count = read_u16(body);
    Handle components = handle_new(self, new_array_of(self, &component_class, count));
    const uint8_t *row = body + 2;
    for (size_t i = 0; i < count && handle_get(components) != REF_NULL; i++, row = next_component(row)) {
        if (!fill_element(self, components, i, reflect_component(self, record, row))) {
            return NULL;
        }
    }
    return jni_local(self, handle_get(components));
}
