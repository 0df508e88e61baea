// Questions about fields and methods. What a method's code says is read from the version that its id stands for.
#include "jdk/agents/member_functions.h"

#include "jdk/agents/environment.h"
#include "jdk/agents/method_ids.h"
#include "object/field.h"
#include "runtime/class_unloading.h"

#include <stdlib.h>

enum { LINE_ROW_SIZE = 4, VARIABLE_ROW_SIZE = 10 };

#define VALID_METHOD_OR_RETURN(id)           \
    if (!method_id_is_valid(id)) {           \
        return JVMTI_ERROR_INVALID_METHODID; \
    }

static void return_constant(char **result, const Class *class, uint16_t index) {
    Utf8 text = constant_utf8(class_pool(class), index);
    jvmti_return_text(result, text.bytes, text.length);
}

void jvmti_return_named_text(char **result, const Class *class, Attribute attribute) {
    if (attribute.body == NULL) {
        jvmti_return_string(result, NULL);
    } else {
        return_constant(result, class, read_u16(attribute.body));
    }
}

static jvmtiError return_class(const Class *class, jclass *mirror) {
    JVMTI_ENTRY_OR_RETURN(self);
    class_keep_alive(self, class);
    *mirror = jni_local(self, class_mirror(class));
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_field_name(jvmtiEnv *env UNUSED, jclass mirror UNUSED, jfieldID id, char **name,
                                 char **descriptor, char **generic) {
    const Field *field = (const Field *)id;
    jvmti_return_string(name, field_name(field));
    jvmti_return_string(descriptor, field_descriptor(field));
    jvmti_return_named_text(generic, field_holder(field), field_attribute(field, "Signature"));
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_field_class(jvmtiEnv *env UNUSED, jclass mirror UNUSED, jfieldID id, jclass *holder) {
    return return_class(field_holder((const Field *)id), holder);
}

static jvmtiError get_field_modifiers(jvmtiEnv *env UNUSED, jclass mirror UNUSED, jfieldID id, jint *modifiers) {
    *modifiers = ((const Field *)id)->access;
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_field_synthetic(jvmtiEnv *env UNUSED, jclass mirror UNUSED, jfieldID id, jboolean *result) {
    *result = (((const Field *)id)->access & ACCESS_SYNTHETIC) != 0;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_method_name(jvmtiEnv *env UNUSED, jmethodID id, char **name, char **descriptor, char **generic) {
    VALID_METHOD_OR_RETURN(id);
    const Method *method = (const Method *)id;
    jvmti_return_string(name, method_name(method));
    jvmti_return_string(descriptor, method_descriptor(method));
    jvmti_return_named_text(generic, method_holder(method), method_attribute(method, "Signature"));
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_method_class(jvmtiEnv *env UNUSED, jmethodID id, jclass *holder) {
    VALID_METHOD_OR_RETURN(id);
    return return_class(method_holder((const Method *)id), holder);
}

static jvmtiError get_method_modifiers(jvmtiEnv *env UNUSED, jmethodID id, jint *modifiers) {
    VALID_METHOD_OR_RETURN(id);
    *modifiers = ((const Method *)id)->access;
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_method_native(jvmtiEnv *env UNUSED, jmethodID id, jboolean *result) {
    VALID_METHOD_OR_RETURN(id);
    *result = method_is_native((const Method *)id);
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_method_synthetic(jvmtiEnv *env UNUSED, jmethodID id, jboolean *result) {
    VALID_METHOD_OR_RETURN(id);
    *result = (((const Method *)id)->access & ACCESS_SYNTHETIC) != 0;
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_method_obsolete(jvmtiEnv *env UNUSED, jmethodID id, jboolean *result) {
    VALID_METHOD_OR_RETURN(id);
    *result = method_id_is_obsolete(id);
    return JVMTI_ERROR_NONE;
}

static jvmtiError refuse_native(jmethodID id) {
    return method_is_native((const Method *)id) ? JVMTI_ERROR_NATIVE_METHOD : JVMTI_ERROR_NONE;
}

static jvmtiError get_max_locals(jvmtiEnv *env UNUSED, jmethodID id, jint *count) {
    VALID_METHOD_OR_RETURN(id);
    *count = method_id_code(id)->max_locals;
    return refuse_native(id);
}

static jvmtiError get_arguments_size(jvmtiEnv *env UNUSED, jmethodID id, jint *size) {
    VALID_METHOD_OR_RETURN(id);
    *size = ((const Method *)id)->argument_slots;
    return refuse_native(id);
}

static jvmtiError get_location(jvmtiEnv *env UNUSED, jmethodID id, jlocation *start, jlocation *end) {
    VALID_METHOD_OR_RETURN(id);
    *end = (jlocation)method_id_code(id)->code_length - 1;
    *start = MIN(*end, 0);
    return refuse_native(id);
}

static jvmtiError get_bytecodes(jvmtiEnv *env UNUSED, jmethodID id, jint *length, unsigned char **bytes) {
    VALID_METHOD_OR_RETURN(id);
    *length = method_id_code(id)->code_length;
    jvmti_return_text((char **)bytes, *length == 0 ? NULL : (const char *)method_bytecode(method_id_code(id)),
                      (size_t)*length);
    return refuse_native(id);
}

// The rows of a table among the code's attributes, or null.
static const uint8_t *find_rows(const Method *method, const char *name, jint *count) {
    if (method->bytecode == 0) {
        return NULL;
    }
    Code code = method_code(method);
    Attribute table = attribute_find(code.pool, code.attributes, name);
    *count = table.body == NULL ? 0 : read_u16(table.body);
    return table.body == NULL ? NULL : table.body + 2;
}

static jvmtiError absence(jmethodID id) {
    return refuse_native(id) != JVMTI_ERROR_NONE ? refuse_native(id) : JVMTI_ERROR_ABSENT_INFORMATION;
}

static jvmtiError get_lines(jvmtiEnv *env UNUSED, jmethodID id, jint *count, jvmtiLineNumberEntry **lines) {
    VALID_METHOD_OR_RETURN(id);
    const uint8_t *row = find_rows(method_id_code(id), "LineNumberTable", count);
    if (row == NULL) {
        return absence(id);
    }
    *lines = allocate_zeroed((size_t)*count * sizeof **lines);
    for (jint i = 0; i < *count; i++, row += LINE_ROW_SIZE) {
        (*lines)[i] = (jvmtiLineNumberEntry){read_u16(row), read_u16(row + 2)};
    }
    return JVMTI_ERROR_NONE;
}

// A row has the start, the length, the name, the type and the slot.
static void add_generic_type(const Method *method, jvmtiLocalVariableEntry *variable) {
    jint count = 0;
    const uint8_t *row = find_rows(method, "LocalVariableTypeTable", &count);
    for (jint i = 0; i < count && variable->generic_signature == NULL; i++, row += VARIABLE_ROW_SIZE) {
        if (read_u16(row) == variable->start_location && read_u16(row + 8) == variable->slot) {
            return_constant(&variable->generic_signature, method_holder(method), read_u16(row + 6));
        }
    }
}

static jvmtiError get_variables(jvmtiEnv *env UNUSED, jmethodID id, jint *count, jvmtiLocalVariableEntry **variables) {
    VALID_METHOD_OR_RETURN(id);
    const Method *method = method_id_code(id);
    const uint8_t *row = find_rows(method, "LocalVariableTable", count);
    if (row == NULL) {
        return absence(id);
    }
    *variables = allocate_zeroed((size_t)*count * sizeof **variables);
    for (jvmtiLocalVariableEntry *variable = *variables; variable < *variables + *count;
         variable++, row += VARIABLE_ROW_SIZE) {
        *variable = (jvmtiLocalVariableEntry){
            .start_location = read_u16(row), .length = read_u16(row + 2), .slot = read_u16(row + 8)};
        return_constant(&variable->name, method_holder(method), read_u16(row + 4));
        return_constant(&variable->signature, method_holder(method), read_u16(row + 6));
        add_generic_type(method, variable);
    }
    return JVMTI_ERROR_NONE;
}

void jvmti_add_member_functions(jvmtiInterface_1 *table) {
    table->GetFieldName = get_field_name;
    table->GetFieldDeclaringClass = get_field_class;
    table->GetFieldModifiers = get_field_modifiers;
    table->IsFieldSynthetic = is_field_synthetic;
    table->GetMethodName = get_method_name;
    table->GetMethodDeclaringClass = get_method_class;
    table->GetMethodModifiers = get_method_modifiers;
    table->IsMethodNative = is_method_native;
    table->IsMethodSynthetic = is_method_synthetic;
    table->IsMethodObsolete = is_method_obsolete;
    table->GetMaxLocals = get_max_locals;
    table->GetArgumentsSize = get_arguments_size;
    table->GetMethodLocation = get_location;
    table->GetBytecodes = get_bytecodes;
    table->GetLineNumberTable = get_lines;
    table->GetLocalVariableTable = get_variables;
}
