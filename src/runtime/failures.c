#include "runtime/failures.h"

#include "classfile/bytecodes.h"
#include "runtime/exceptions.h"
#include "runtime/frame.h"
#include "runtime/member_lookup.h"
#include "runtime/names.h"
#include "runtime/resolution.h"

void raise_null_pointer(Thread *self) {
    exception_raise_plain(self, EXCEPTION_NULL_POINTER);
}

void raise_division_by_zero(Thread *self) {
    exception_raise(self, EXCEPTION_ARITHMETIC, "/ by zero");
}

void raise_array_index(Thread *self, int32_t index, int32_t length) {
    exception_raise(self, EXCEPTION_ARRAY_INDEX, "Index %d out of bounds for length %d", index, length);
}

void raise_array_store(Thread *self, const Class *value_class) {
    SCOPED_ARENA(arena);
    exception_raise(self, EXCEPTION_ARRAY_STORE, "%s", external_class_name(&arena, value_class));
}

void raise_class_cast(Thread *self, const Class *actual, const Class *wanted) {
    SCOPED_ARENA(arena);
    exception_raise(self, EXCEPTION_CLASS_CAST, "class %s cannot be cast to class %s (%s)",
                    external_class_name(&arena, actual), external_class_name(&arena, wanted),
                    classes_whereabouts(&arena, actual, wanted, false));
}

void raise_wrong_receiver(Thread *self, const Class *receiver, const Class *required, uint8_t opcode) {
    SCOPED_ARENA(arena);
    const char *receiver_name = external_class_name(&arena, receiver);
    const char *required_name = external_class_name(&arena, required);
    if (opcode == BC_INVOKESPECIAL) {
        exception_raise(self, EXCEPTION_ILLEGAL_ACCESS,
                        "Receiver class %s must be the current class or a subtype of interface %s", receiver_name,
                        required_name);
    } else {
        exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE,
                        "Class %s does not implement the requested interface %s", receiver_name, required_name);
    }
}

void raise_conflicting_defaults(Thread *self, const Class *class, const Method *method) {
    SpecificMethods found = class_most_specific_methods(class, symbol_at(method->name), symbol_at(method->descriptor));
    exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "Conflicting default methods: %s.%s %s.%s",
                    class_name(method_holder(found.concrete)), method_name(method),
                    class_name(method_holder(found.rival)), method_name(method));
}

// The method that the calling instruction names, or `selected` if the call came some other way.
static const Method *resolved_by_caller(Thread *self, const Method *selected) {
    FrameWalker walker = frame_walk(self);
    while (frame_next(&walker)) {
        if (walker.method == selected) {
            continue;
        }
        bool is_call = walker.bci >= 0 && bytecode_has(method_bytecode(walker.method)[walker.bci], BYTECODE_INVOKES);
        const CallLink *link = is_call ? resolve_call(NULL, walker.method, (uint32_t)walker.bci) : NULL;
        return link != NULL && method_at(link->method)->name == selected->name ? method_at(link->method) : selected;
    }
    return selected;
}

static void raise_not_implemented(Thread *self, const Method *selected, const Class *receiver) {
    SCOPED_ARENA(arena);
    const Method *resolved = resolved_by_caller(self, selected);
    const Class *holder = method_holder(resolved);
    const char *subject =
        receiver == NULL ? "Missing implementation of"
                         : arena_format(&arena, "Receiver class %s does not define or inherit an implementation of the",
                                        external_class_name(&arena, receiver));
    const char *selection = selected == resolved ? ""
                                                 : arena_format(&arena, " Selected method is 'abstract %s'.",
                                                                external_method_name(&arena, selected));
    exception_raise(self, EXCEPTION_ABSTRACT_METHOD, "%s resolved method '%s%s' of %s %s.%s", subject,
                    method_is_abstract(resolved) ? "abstract " : "",
                    external_signature(&arena, NULL, method_name(resolved), method_descriptor(resolved)),
                    external_class_kind(holder), external_class_name(&arena, holder), selection);
}

void raise_abstract_method(Thread *self, const Method *method, const Class *receiver) {
    if ((method->flags & METHOD_CONFLICTING_DEFAULTS) != 0) {
        raise_conflicting_defaults(self, method_holder(method), method);
    } else if ((method->flags & METHOD_SELECTED_NOT_PUBLIC) != 0) {
        SCOPED_ARENA(arena);
        const Class *class = receiver == NULL ? method_holder(method) : receiver;
        exception_raise(self, EXCEPTION_ILLEGAL_ACCESS, "'%s'",
                        external_signature(&arena, class, method_name(method), method_descriptor(method)));
    } else {
        raise_not_implemented(self, method, receiver);
    }
}
