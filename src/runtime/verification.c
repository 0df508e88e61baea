#include "runtime/verification.h"

#include "base/vector.h"
#include "classfile/reference_flow.h"
#include "classfile/verifier/verifier.h"
#include "runtime/access.h"
#include "runtime/exceptions.h"
#include "runtime/jdk_hooks.h"
#include "runtime/loading.h"
#include "runtime/member_lookup.h"
#include "runtime/names.h"
#include "runtime/redefinition.h"

#include <stdlib.h>

// The classes that one verification has loaded. Loading runs Java code, which may start another.
typedef struct Loads {
    VECTOR(Class *) classes;
    HashMap seen;
} Loads;

const CheckedClasses *checked_classes;
static _Thread_local Loads *current_loads;

Class *verification_load(Thread *self, Class *class, const Symbol *name) {
    Class *loaded = class_load(self, class_loader(class), name);
    if (loaded != NULL && current_loads != NULL && hash_map_get(&current_loads->seen, loaded->name) == NULL) {
        hash_map_put(&current_loads->seen, loaded->name, loaded);
        VECTOR_PUSH(NULL, &current_loads->classes, loaded);
    }
    return loaded;
}

typedef struct Host {
    VerifierHost questions; // First, so that the two convert.
    Thread *self;
    Class *class;
} Host;

static Utf8 symbol_text(MetaOffset symbol) {
    return (Utf8){symbol_at(symbol)->text, symbol_at(symbol)->length};
}

static Answer answer_of(bool truth) {
    return truth ? ANSWER_YES : ANSWER_NO;
}

static Class *load(VerifierHost *questions, Utf8 name) {
    const Host *host = (const Host *)questions;
    if (utf8_equals(name, questions->name)) {
        return class_identity(host->class);
    }
    SCOPED_SYMBOL(symbol, symbol_intern(name.bytes, name.length));
    return verification_load(host->self, host->class, symbol);
}

static Answer is_interface(VerifierHost *questions, Utf8 name) {
    const Class *class = load(questions, name);
    return class == NULL ? ANSWER_NONE : answer_of(class_is_interface(class));
}

static Answer is_subclass(VerifierHost *questions, Utf8 name, Utf8 super_name) {
    const Class *super = load(questions, super_name);
    const Class *class = super == NULL ? NULL : load(questions, name);
    return class == NULL ? ANSWER_NONE : answer_of(class_is_subtype(class, super));
}

static bool is_superclass_name(const Class *class, Utf8 name) {
    for (const Class *super = class_super(class); super != NULL; super = class_super(super)) {
        if (utf8_equals(symbol_text(super->name), name)) {
            return true;
        }
    }
    return false;
}

static Answer is_protected(VerifierHost *questions, const MemberReference *member) {
    const Class *class = ((const Host *)questions)->class;
    if (!is_superclass_name(class, member->class_name)) {
        return ANSWER_NO;
    }
    const Class *named = load(questions, member->class_name);
    if (named == NULL) {
        return ANSWER_NONE;
    }
    SCOPED_SYMBOL(name, symbol_find(member->name.bytes, member->name.length));
    SCOPED_SYMBOL(descriptor, symbol_find(member->descriptor.bytes, member->descriptor.length));
    if (name == NULL || descriptor == NULL || !class_is_subtype(class, named)) {
        return ANSWER_NO;
    }
    if (descriptor->text[0] == '(') {
        const Method *method = class_lookup_in_superclasses(named, name, descriptor);
        return answer_of(method != NULL && (method->access & ACCESS_PROTECTED) != 0 &&
                         !class_same_package(class, method_holder(method)));
    }
    const Field *field = class_lookup_field(named, name, descriptor);
    return answer_of(field != NULL && (field->access & ACCESS_PROTECTED) != 0 &&
                     !class_same_package(class, field_holder(field)));
}

static bool implements_directly(VerifierHost *questions, Utf8 name) {
    const Class *class = ((const Host *)questions)->class;
    for (uint32_t i = 0; i < class->interface_count; i++) {
        if (utf8_equals(symbol_text(class_interface(class, i)->name), name)) {
            return true;
        }
    }
    return false;
}

static bool declares_field(VerifierHost *questions, const MemberReference *field) {
    SCOPED_SYMBOL(name, symbol_intern(field->name.bytes, field->name.length));
    SCOPED_SYMBOL(descriptor, symbol_intern(field->descriptor.bytes, field->descriptor.length));
    return class_declared_field(((const Host *)questions)->class, name, descriptor) != NULL;
}

static const char *complexity_message(Arena *arena, const Method *method) {
    return arena_format(arena, "Method '%s' is too complex to verify", external_method_name(arena, method));
}

static VerifierResult check_types(Thread *self, Arena *arena, Class *class) {
    Host host = {
        .questions = {.pool = class_pool(class),
                      .this_index = class->this_index,
                      .name = symbol_text(class->name),
                      .super_name = class->super == 0 ? UTF8_LITERAL("") : symbol_text(class_super(class)->name),
                      .is_interface = is_interface,
                      .is_subclass = is_subclass,
                      .is_protected = is_protected,
                      .implements_directly = implements_directly,
                      .declares_field = declares_field},
        .self = self,
        .class = class,
    };
    Verifier *verifier = NULL;
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = class_method(class, i);
        if (method->bytecode == 0) {
            continue;
        }
        verifier = verifier != NULL ? verifier : verifier_new(arena, &host.questions);
        VerifiedMethod subject = {symbol_text(method->name), symbol_text(method->descriptor), method_is_static(method),
                                  method_code(method)};
        VerifierResult result = verifier_check_method(verifier, &subject);
        if (result.verdict == VERDICT_MALFORMED) {
            result.message =
                arena_format(arena, "%s in method '%s'", result.message, external_method_name(arena, method));
        } else if (result.verdict == VERDICT_TOO_COMPLEX) {
            result.message = complexity_message(arena, method);
        }
        if (result.verdict != VERDICT_SAFE) {
            return result;
        }
    }
    return (VerifierResult){.verdict = VERDICT_SAFE};
}

static bool verify_types(Thread *self, Class *class) {
    if (class->major_version < VERSION_JAVA_6) {
        return jdk_hooks.verify_by_inference(self, class);
    }
    SCOPED_ARENA(arena);
    VerifierResult result = check_types(self, &arena, class);
    if (result.verdict == VERDICT_SAFE || result.verdict == VERDICT_UNANSWERED) {
        return result.verdict == VERDICT_SAFE;
    }
    ExceptionKind error = result.verdict == VERDICT_UNSAFE || result.verdict == VERDICT_TOO_COMPLEX
                              ? EXCEPTION_VERIFY
                              : EXCEPTION_CLASS_FORMAT;
    // Stack maps were optional in their first version. If inference fails too, the first message stands.
    if (class->major_version == VERSION_JAVA_6 && result.verdict != VERDICT_BAD_STACK_MAP) {
        if (jdk_hooks.verify_by_inference(self, class)) {
            return true;
        }
        error = exception_is_kind(self, EXCEPTION_VERIFY) ? EXCEPTION_VERIFY : EXCEPTION_CLASS_FORMAT;
        if (!exception_is_kind(self, error)) {
            return false;
        }
    }
    exception_raise(self, error, "%s", result.message);
    return false;
}

// The collector must be able to find the references in each method's frames.
static bool check_complexity(Thread *self, const Class *class) {
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = class_method(class, i);
        if (method->bytecode == 0) {
            continue;
        }
        Code code = method_code(method);
        if (!reference_flow_is_affordable(&code, method_descriptor(method), method_is_static(method))) {
            SCOPED_ARENA(arena);
            exception_raise(self, EXCEPTION_VERIFY, "%s", complexity_message(&arena, method));
            return false;
        }
    }
    return true;
}

static bool verify(Thread *self, Class *class) {
    return verify_types(self, class) && check_complexity(self, class);
}

bool verification_check(Thread *self, Class *class) {
    if (checked_classes == NULL) {
        return verify(self, class);
    }
    if (checked_classes->was_verified(self, class) || exception_is_pending(self)) {
        return !exception_is_pending(self);
    }
    Loads loads = {0};
    Loads *outer = current_loads;
    current_loads = &loads;
    bool is_safe = verify(self, class);
    current_loads = outer;
    if (is_safe) {
        checked_classes->note_verified(class, loads.classes.items, loads.classes.count);
    }
    hash_map_release(&loads.seen);
    free(loads.classes.items);
    return is_safe;
}
