#include "jdk/invoke/conversion.h"

#include "jdk/boxing.h"
#include "runtime/loading.h"
#include "thread/thread.h"

#include <string.h>

static bool widens(JavaType from, JavaType to) {
    static const char *const wider[TYPE_COUNT] = {[TYPE_BYTE] = "SIJFD", [TYPE_SHORT] = "IJFD", [TYPE_CHAR] = "IJFD",
                                                  [TYPE_INT] = "JFD",    [TYPE_LONG] = "FD",    [TYPE_FLOAT] = "D"};
    return from == to || (wider[from] != NULL && strchr(wider[from], type_letter(to)) != NULL);
}

static bool wrapper_is_subtype(JavaType type, const Class *to) {
    const Class *wrapper = class_load_boot(thread_current(), wrapper_class_name(type));
    return wrapper != NULL && class_is_subtype(wrapper, to);
}

bool type_is_adaptable(const Class *from, const Class *to, bool is_strict) {
    JavaType from_type = class_java_type(from);
    JavaType to_type = class_java_type(to);
    if (from_type == TYPE_VOID || to_type == TYPE_VOID) {
        return from == to;
    }
    if (from_type != TYPE_REFERENCE) {
        return to_type == TYPE_REFERENCE ? wrapper_is_subtype(from_type, to) : widens(from_type, to_type);
    }
    if (to_type == TYPE_REFERENCE) {
        return !is_strict || class_is_subtype(from, to);
    }
    return wrapped_type(from) == TYPE_REFERENCE ? !is_strict : widens(wrapped_type(from), to_type);
}

static void write_widening(ClassWriter *writer, JavaType from, JavaType to) {
    if (from == to) {
        return;
    }
    if (to == TYPE_LONG) {
        write_opcode(writer, BC_I2L);
    } else if (to == TYPE_FLOAT) {
        write_opcode(writer, from == TYPE_LONG ? BC_L2F : BC_I2F);
    } else if (to == TYPE_DOUBLE) {
        write_opcode(writer, from == TYPE_LONG ? BC_L2D : from == TYPE_FLOAT ? BC_F2D : BC_I2D);
    }
}

void write_boxing(ClassWriter *writer, JavaType type) {
    SCOPED_ARENA(arena);
    const char *wrapper = wrapper_class_name(type);
    write_member(writer, BC_INVOKESTATIC, wrapper, "valueOf",
                 arena_format(&arena, "(%c)L%s;", type_letter(type), wrapper));
}

static void write_unboxing(ClassWriter *writer, const Class *from, JavaType to) {
    SCOPED_ARENA(arena);
    JavaType type = wrapped_type(from);
    const char *owner = class_name(from);
    if (type == TYPE_REFERENCE) {
        type = to;
        owner = to == TYPE_BOOLEAN || to == TYPE_CHAR ? wrapper_class_name(to) : "java/lang/Number";
        write_class_instruction(writer, BC_CHECKCAST, owner);
    }
    write_member(writer, BC_INVOKEVIRTUAL, owner, arena_format(&arena, "%sValue", type_name(type)),
                 arena_format(&arena, "()%c", type_letter(type)));
    write_widening(writer, type, to);
}

static void write_cast(ClassWriter *writer, const Class *from, const Class *to) {
    if (!class_is_subtype(from, to)) {
        write_class_instruction(writer, BC_CHECKCAST, class_name(to));
    }
}

void write_conversion(ClassWriter *writer, const Class *from, const Class *checked, const Class *to) {
    if (class_is_primitive(from) && class_is_primitive(to)) {
        write_widening(writer, from->element_type, to->element_type);
    } else if (class_is_primitive(from)) {
        write_boxing(writer, from->element_type);
    } else if (class_is_primitive(checked)) {
        write_unboxing(writer, from, to->element_type);
    } else if (class_is_primitive(to)) {
        write_cast(writer, from, checked);
        write_unboxing(writer, checked, to->element_type);
    } else {
        write_cast(writer, from, checked);
        write_cast(writer, checked, to);
    }
}
