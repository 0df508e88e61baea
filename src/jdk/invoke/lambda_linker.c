// Checks a site of LambdaMetafactory against the linkage invariants of its specification. The class that is
// written for it is not verified, so these checks are also what keeps it type safe.
#include "jdk/invoke/conversion.h"
#include "jdk/invoke/lambda.h"
#include "jdk/invoke/member_name.h"
#include "object/well_known.h"
#include "runtime/access.h"
#include "runtime/allocation.h"
#include "runtime/resolution.h"
#include "runtime/signature_polymorphism.h"

#include <string.h>

enum { FLAG_SERIALIZABLE = 1, FLAG_MARKERS = 2, FLAG_BRIDGES = 4 };
enum { DECLARED_TYPE_ARGUMENT, TARGET_ARGUMENT, INSTANTIATED_TYPE_ARGUMENT, FLAGS_ARGUMENT };

// Appends to any parameters that the signature has.
static bool read_signature(const DirectSite *site, const char *descriptor, Signature *signature) {
    if (descriptor == NULL) {
        return false;
    }
    signature->descriptor = descriptor;
    const char *type = descriptor + 1;
    for (; *type != ')'; type = descriptor_skip(type)) {
        Class *parameter = site_type(site, type);
        if (parameter == NULL) {
            return false;
        }
        VECTOR_PUSH(site->arena, &signature->parameters, parameter);
    }
    signature->result = site_type(site, type + 1);
    return signature->result != NULL;
}

static bool read_method(Lambda *lambda, uint32_t position) {
    Signature method = {0};
    if (!read_signature(lambda->site, site_argument_text(lambda->site, position, CONSTANT_METHOD_TYPE), &method)) {
        return false;
    }
    for (uint32_t i = 0; i < lambda->methods.count; i++) {
        if (strcmp(lambda->methods.items[i].descriptor, method.descriptor) == 0) {
            return false;
        }
    }
    VECTOR_PUSH(lambda->site->arena, &lambda->methods, method);
    return true;
}

// Whether a nestmate of the caller can make the call with one instruction, and means the same by it.
static bool is_plain_call(const Lambda *lambda) {
    const Method *method = lambda->target_method;
    const Class *caller = lambda->site->caller;
    bool is_foreign_protected =
        (method->access & ACCESS_PROTECTED) != 0 && !class_same_package(caller, method_holder(method));
    bool is_super_call = lambda->target_kind == REFERENCE_INVOKE_SPECIAL &&
                         (lambda->target.named != caller || (method->access & ACCESS_PRIVATE) == 0);
    return !is_foreign_protected && !is_super_call && !method_is_polymorphic(method) &&
           (method->flags & METHOD_HANDLE_INTRINSIC) == 0 && (method->annotations & ANNOTATION_CALLER_SENSITIVE) == 0 &&
           !class_is_array(lambda->target.named);
}

static bool read_target(Lambda *lambda) {
    const DirectSite *site = lambda->site;
    uint16_t index = site_argument(site, TARGET_ARGUMENT, CONSTANT_METHOD_HANDLE);
    if (index == 0) {
        return false;
    }
    const uint8_t *handle = constant_body(class_pool(site->caller), index);
    ReferenceKind kind = lambda->target_kind = handle[0];
    MemberQuery *target = &lambda->target;
    if (kind < REFERENCE_INVOKE_VIRTUAL ||
        !resolve_member_query(site->self, site->caller, read_u16(handle + 1), reference_kind_opcode(kind), target) ||
        (lambda->target_method = member_resolve_method(site->self, target)) == NULL || !is_plain_call(lambda)) {
        return false;
    }
    if (kind != REFERENCE_INVOKE_STATIC && kind != REFERENCE_NEW_INVOKE_SPECIAL) {
        VECTOR_PUSH(site->arena, &lambda->implementation.parameters, target->named);
    }
    if (kind == REFERENCE_INVOKE_SPECIAL) {
        target->opcode = class_is_interface(target->named) ? BC_INVOKEINTERFACE : BC_INVOKEVIRTUAL;
    }
    if (!read_signature(site, target->descriptor->text, &lambda->implementation)) {
        return false;
    }
    if (kind == REFERENCE_NEW_INVOKE_SPECIAL) {
        lambda->implementation.result = target->named;
    }
    return true;
}

static bool add_interface(Lambda *lambda, Class *interface) {
    if (interface == NULL || !class_is_interface(interface)) {
        return false;
    }
    for (uint32_t i = 0; i < lambda->interfaces.count; i++) {
        if (lambda->interfaces.items[i] == interface) {
            return true;
        }
    }
    VECTOR_PUSH(lambda->site->arena, &lambda->interfaces, interface);
    return true;
}

// Negative if there is no such argument.
static int32_t int_argument(const DirectSite *site, uint32_t position) {
    uint16_t index = site_argument(site, position, CONSTANT_INTEGER);
    return index == 0 ? -1 : (int32_t)constant_bits32(class_pool(site->caller), index);
}

static bool read_marker(Lambda *lambda, uint32_t position) {
    const DirectSite *site = lambda->site;
    uint16_t index = site_argument(site, position, CONSTANT_CLASS);
    return index != 0 && add_interface(lambda, resolve_class(site->self, site->caller, index));
}

// A count, and then that many arguments.
static bool read_list(Lambda *lambda, uint32_t *position, bool (*read)(Lambda *lambda, uint32_t position)) {
    int32_t count = int_argument(lambda->site, (*position)++);
    for (int32_t i = 0; i < count; i++) {
        if (!read(lambda, (*position)++)) {
            return false;
        }
    }
    return count >= 0;
}

static bool read_flags(Lambda *lambda) {
    uint32_t position = FLAGS_ARGUMENT;
    int32_t flags = int_argument(lambda->site, position++);
    lambda->is_serializable = (flags & FLAG_SERIALIZABLE) != 0;
    return flags >= 0 && ((flags & FLAG_MARKERS) == 0 || read_list(lambda, &position, read_marker)) &&
           ((flags & FLAG_BRIDGES) == 0 || read_list(lambda, &position, read_method)) &&
           position == lambda->site->argument_count;
}

// The library makes a lambda that is serialisable only by accident refuse to be written. And it records the
// implementation in its own terms, which are sure to be the site's only for these kinds.
static bool settle_serialization(Lambda *lambda) {
    bool inherits = false;
    for (uint32_t i = 0; i < lambda->interfaces.count; i++) {
        inherits |= class_is_subtype(lambda->interfaces.items[i], well_known.serializable);
    }
    if (!lambda->is_serializable) {
        return !inherits;
    }
    return (inherits || add_interface(lambda, well_known.serializable)) &&
           (lambda->target_kind == REFERENCE_INVOKE_STATIC || lambda->target_kind == REFERENCE_NEW_INVOKE_SPECIAL);
}

static bool parameters_fit(const Lambda *lambda) {
    uint32_t captured = lambda->factory.parameters.count;
    if (lambda->implementation.parameters.count != captured + lambda->instantiated.parameters.count) {
        return false;
    }
    bool has_receiver = lambda->target.opcode == BC_INVOKEVIRTUAL || lambda->target.opcode == BC_INVOKEINTERFACE;
    for (uint32_t i = 0; i < lambda->implementation.parameters.count; i++) {
        const Class *wanted = lambda->implementation.parameters.items[i];
        const Class *given =
            i < captured ? lambda->factory.parameters.items[i] : lambda->instantiated.parameters.items[i - captured];
        bool fits = i == 0 && has_receiver ? class_is_subtype(given, wanted)
                    : i < captured         ? given == wanted
                                           : type_is_adaptable(given, wanted, true);
        if (!fits) {
            return false;
        }
    }
    return true;
}

static bool result_fits(const Class *from, const Class *to, bool is_strict) {
    return (!is_strict && class_java_type(to) == TYPE_VOID) || type_is_adaptable(from, to, is_strict);
}

static bool method_fits(const Lambda *lambda, const Signature *declared) {
    const Signature *instantiated = &lambda->instantiated;
    if (declared->parameters.count != instantiated->parameters.count) {
        return false;
    }
    for (uint32_t i = 0; i < declared->parameters.count; i++) {
        if (!class_is_subtype(instantiated->parameters.items[i], declared->parameters.items[i])) {
            return false;
        }
    }
    return class_is_subtype(instantiated->result, declared->result) &&
           result_fits(lambda->implementation.result, declared->result, false);
}

static bool types_fit(const Lambda *lambda) {
    for (uint32_t i = 0; i < lambda->methods.count; i++) {
        if (!method_fits(lambda, &lambda->methods.items[i])) {
            return false;
        }
    }
    return parameters_fit(lambda) && result_fits(lambda->implementation.result, lambda->instantiated.result, false);
}

static bool read_lambda(Lambda *lambda, bool has_flags) {
    const DirectSite *site = lambda->site;
    return (site->caller->flags & CLASS_HIDDEN) == 0 && site->name->text[0] != '<' &&
           read_signature(site, site->descriptor->text, &lambda->factory) &&
           add_interface(lambda, lambda->factory.result) && read_method(lambda, DECLARED_TYPE_ARGUMENT) &&
           read_target(lambda) &&
           read_signature(site, site_argument_text(site, INSTANTIATED_TYPE_ARGUMENT, CONSTANT_METHOD_TYPE),
                          &lambda->instantiated) &&
           (has_flags ? read_flags(lambda) : site->argument_count == FLAGS_ARGUMENT) && settle_serialization(lambda) &&
           types_fit(lambda);
}

bool link_lambda(const DirectSite *site, bool has_flags, Adapter *adapter) {
    Lambda lambda = {.site = site};
    if (!read_lambda(&lambda, has_flags)) {
        return false;
    }
    SCOPED_WRITER(writer);
    lambda_write_class(&lambda, &writer);
    const Class *class = site_define(site, &writer, true, adapter);
    if (class == NULL || lambda.factory.parameters.count != 0) {
        return class != NULL;
    }
    handle_set(adapter->appendix, object_new(site->self, class));
    return handle_get(adapter->appendix) != REF_NULL;
}
