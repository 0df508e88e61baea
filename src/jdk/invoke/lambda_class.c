// Writes a lambda's class, with the members that programs see in the library's: arg$1 and so on, a private
// constructor, the interface's method, and writeReplace.
#include "jdk/invoke/conversion.h"
#include "jdk/invoke/lambda.h"

#include <string.h>

#define OBJECT "Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"
#define SERIALIZED "java/lang/invoke/SerializedLambda"

// Beyond the arguments of the call: a new object twice, and a value being widened.
enum { SPARE_STACK = 4, SERIALIZED_STACK = 16 };

typedef struct Capture {
    const char *name;
    const char *descriptor;
    JavaType type;
} Capture;

typedef struct LambdaClass {
    const Lambda *lambda;
    ClassWriter *writer;
    VECTOR(Capture) captures;
    unsigned captured_slots;
    const char *constructor_descriptor;
} LambdaClass;

static void write_fields(LambdaClass *class) {
    Arena *arena = class->lambda->site->arena;
    const char *descriptor = class->lambda->factory.descriptor;
    const char *type = descriptor + 1;
    for (; *type != ')'; type = descriptor_skip(type)) {
        Capture capture = {arena_format(arena, "arg$%u", class->captures.count + 1),
                           arena_copy_string(arena, type, (size_t)(descriptor_skip(type) - type)),
                           type_from_letter(*type)};
        writer_add_field(class->writer, ACCESS_PRIVATE | ACCESS_FINAL, capture.name, capture.descriptor);
        VECTOR_PUSH(arena, &class->captures, capture);
        class->captured_slots += type_slot_count(capture.type);
    }
    class->constructor_descriptor = arena_format(arena, "%.*s)V", (int)(type - descriptor), descriptor);
}

static void write_capture(const LambdaClass *class, const Capture *capture) {
    write_load(class->writer, TYPE_REFERENCE, 0);
    write_member(class->writer, BC_GETFIELD, NULL, capture->name, capture->descriptor);
}

static void write_constructor(const LambdaClass *class) {
    ClassWriter *writer = class->writer;
    writer_open_method(writer, ACCESS_PRIVATE, "<init>", class->constructor_descriptor);
    // Object's constructor has nothing to do for a class without a finalizer.
    unsigned local = 1;
    for (uint32_t i = 0; i < class->captures.count; i++) {
        const Capture *capture = &class->captures.items[i];
        write_load(writer, TYPE_REFERENCE, 0);
        write_load(writer, capture->type, local);
        write_member(writer, BC_PUTFIELD, NULL, capture->name, capture->descriptor);
        local += type_slot_count(capture->type);
    }
    write_return(writer, TYPE_VOID);
    writer_close_method(writer, SPARE_STACK, local);
}

static void write_target_call(const Lambda *lambda, ClassWriter *writer) {
    const MemberQuery *target = &lambda->target;
    (class_is_interface(target->named) ? write_interface_call : write_member)(
        writer, target->opcode, class_name(target->named), target->name->text, target->descriptor->text);
}

static void write_forwarder(const LambdaClass *class, const Signature *declared) {
    const Lambda *lambda = class->lambda;
    ClassWriter *writer = class->writer;
    writer_open_method(writer, ACCESS_PUBLIC, lambda->site->name->text, declared->descriptor);
    if (lambda->target_kind == REFERENCE_NEW_INVOKE_SPECIAL) {
        write_class_instruction(writer, BC_NEW, class_name(lambda->target.named));
        write_opcode(writer, BC_DUP);
    }
    for (uint32_t i = 0; i < class->captures.count; i++) {
        write_capture(class, &class->captures.items[i]);
    }
    unsigned local = 1;
    for (uint32_t i = 0; i < declared->parameters.count; i++) {
        const Class *parameter = declared->parameters.items[i];
        write_load(writer, class_java_type(parameter), local);
        write_conversion(writer, parameter, lambda->instantiated.parameters.items[i],
                         lambda->implementation.parameters.items[class->captures.count + i]);
        local += type_slot_count(class_java_type(parameter));
    }
    write_target_call(lambda, writer);
    if (class_java_type(declared->result) != TYPE_VOID) {
        write_conversion(writer, lambda->implementation.result, declared->result, declared->result);
    }
    write_return(writer, class_java_type(declared->result));
    writer_close_method(writer, lambda->target_method->argument_slots + SPARE_STACK, local);
}

static void write_captured_array(const LambdaClass *class) {
    ClassWriter *writer = class->writer;
    write_int(writer, (int16_t) class->captures.count);
    write_class_instruction(writer, BC_ANEWARRAY, "java/lang/Object");
    for (uint32_t i = 0; i < class->captures.count; i++) {
        const Capture *capture = &class->captures.items[i];
        write_opcode(writer, BC_DUP);
        write_int(writer, (int16_t)i);
        write_capture(class, capture);
        if (capture->type != TYPE_REFERENCE) {
            write_boxing(writer, capture->type);
        }
        write_opcode(writer, BC_AASTORE);
    }
}

static void write_replacement(const LambdaClass *class) {
    const Lambda *lambda = class->lambda;
    ClassWriter *writer = class->writer;
    writer_open_method(writer, ACCESS_PRIVATE | ACCESS_FINAL, "writeReplace", "()" OBJECT);
    write_class_instruction(writer, BC_NEW, SERIALIZED);
    write_opcode(writer, BC_DUP);
    write_class_instruction(writer, BC_LDC_W, class_name(lambda->site->caller));
    write_string(writer, class_name(lambda->factory.result));
    write_string(writer, lambda->site->name->text);
    write_string(writer, lambda->methods.items[0].descriptor);
    write_int(writer, (int16_t)lambda->target_kind);
    write_string(writer, class_name(method_holder(lambda->target_method)));
    write_string(writer, lambda->target.name->text);
    write_string(writer, lambda->target.descriptor->text);
    write_string(writer, lambda->instantiated.descriptor);
    write_captured_array(class);
    write_member(writer, BC_INVOKESPECIAL, SERIALIZED, "<init>",
                 "(Ljava/lang/Class;" STRING STRING STRING "I" STRING STRING STRING STRING "[" OBJECT ")V");
    write_return(writer, TYPE_REFERENCE);
    writer_close_method(writer, SERIALIZED_STACK, 1);
}

static void write_factory(const LambdaClass *class) {
    ClassWriter *writer = class->writer;
    bool captures = class->captures.count != 0;
    const Signature *factory = &class->lambda->factory;
    const char *result = descriptor_return_type(factory->descriptor);
    writer_open_method(writer, ACCESS_PRIVATE | ACCESS_STATIC, "$instance",
                       captures ? factory->descriptor
                                : arena_format(class->lambda->site->arena, "(%s)%s", result, result));
    if (captures) {
        write_class_instruction(writer, BC_NEW, NULL);
        write_opcode(writer, BC_DUP);
        unsigned local = 0;
        for (uint32_t i = 0; i < class->captures.count; i++) {
            write_load(writer, class->captures.items[i].type, local);
            local += type_slot_count(class->captures.items[i].type);
        }
        write_member(writer, BC_INVOKESPECIAL, NULL, "<init>", class->constructor_descriptor);
    } else {
        write_load(writer, TYPE_REFERENCE, 0);
    }
    write_return(writer, TYPE_REFERENCE);
    writer_close_method(writer, class->captured_slots + SPARE_STACK, MAX(class->captured_slots, 1));
}

void lambda_write_class(const Lambda *lambda, ClassWriter *writer) {
    LambdaClass class = {.lambda = lambda, .writer = writer};
    site_start_nestmate(lambda->site, writer, "Lambda");
    for (uint32_t i = 0; i < lambda->interfaces.count; i++) {
        writer_add_interface(writer, class_name(lambda->interfaces.items[i]));
    }
    write_fields(&class);
    write_constructor(&class);
    for (uint32_t i = 0; i < lambda->methods.count; i++) {
        write_forwarder(&class, &lambda->methods.items[i]);
    }
    if (lambda->is_serializable) {
        write_replacement(&class);
    }
    write_factory(&class);
}
