// The errors of runtime/failures.h for a call that selects no method it can run. Where HotSpot chooses
// another error than the JVMS, or words it by the kind of call, these follow HotSpot.
#include "base/hash_map.h"
#include "base/text.h"
#include "classfile/bytecodes.h"
#include "object/intrinsics.h"
#include "runtime/exceptions.h"
#include "runtime/failures.h"
#include "runtime/frame.h"
#include "runtime/member_lookup.h"
#include "runtime/names.h"
#include "runtime/resolution.h"

static void list_declarations(Text *list, HashMap *visited, const Class *class, const Method *like) {
    if (class == NULL || hash_map_get(visited, meta_offset(class)) != NULL) {
        return;
    }
    hash_map_put(visited, meta_offset(class), (void *)class);
    const Method *declared = class_declared_method(class, symbol_at(like->name), symbol_at(like->descriptor));
    if (declared != NULL && method_can_override(declared)) {
        text_format(list, " %s.%s", class_name(class), method_name(like));
    }
    list_declarations(list, visited, class_super(class), like);
    for (uint32_t i = 0; i < class->interface_count; i++) {
        list_declarations(list, visited, class_interface(class, i), like);
    }
}

static void raise_conflicting_defaults(Thread *self, const Class *class, const Method *method) {
    SCOPED_TEXT(list);
    HashMap visited = {0};
    list_declarations(&list, &visited, class, method);
    hash_map_release(&visited);
    exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "Conflicting default methods:%s", text_string(&list));
}

// Raises HotSpot's error for an interface's abstract method in a class that inherits some default method.
static bool raise_if_among_defaults(Thread *self, const Class *class, const Method *method) {
    for (SecondarySuper *row = class_next_secondary(class, NULL); row != NULL; row = class_next_secondary(class, row)) {
        if (class_is_interface(method_holder(method)) && method_holder(method) != class &&
            (class_at(row->type)->flags & CLASS_DECLARES_DEFAULTS) != 0) {
            exception_raise(self, EXCEPTION_ABSTRACT_METHOD, "Method %s.%s%s is abstract", class_name(class),
                            method_name(method), method_descriptor(method));
            return true;
        }
    }
    return false;
}

void raise_failed_special_selection(Thread *self, const Class *class, const Method *resolved, const Method *selected) {
    if (!method_is_abstract(selected)) {
        raise_conflicting_defaults(self, class, selected);
    } else if (!raise_if_among_defaults(self, class, selected)) {
        SCOPED_ARENA(arena);
        exception_raise(self, EXCEPTION_ABSTRACT_METHOD, "'%s'", external_method_name(&arena, resolved));
    }
}

// The instruction that called `selected` or a linkTo*, or null if it is no call.
static const CallLink *calling_link(Thread *self, const Method *selected) {
    for (FrameWalker walker = frame_walk(self); frame_next(&walker);) {
        if (walker.method == selected) {
            continue;
        }
        bool is_call = walker.bci >= 0 && bytecode_has(method_bytecode(walker.method)[walker.bci], BYTECODE_INVOKES);
        return is_call ? resolve_call(NULL, walker.method, (uint32_t)walker.bci) : NULL;
    }
    return NULL;
}

static void raise_not_implemented(Thread *self, const Method *resolved, const Method *selected, const Class *receiver) {
    SCOPED_ARENA(arena);
    const Class *holder = method_holder(resolved);
    const char *subject = "Missing implementation of";
    if (receiver != NULL) {
        subject = arena_format(&arena, "Receiver class %s does not define or inherit an implementation of the",
                               external_class_name(&arena, receiver));
    }
    const char *selection = "";
    if (selected != resolved && !class_is_interface(method_holder(selected)) && selected->flags == 0) {
        selection = arena_format(&arena, " Selected method is 'abstract %s'.", external_method_name(&arena, selected));
    }
    exception_raise(self, EXCEPTION_ABSTRACT_METHOD, "%s resolved method '%s%s' of %s %s.%s", subject,
                    method_is_abstract(resolved) ? "abstract " : "",
                    external_signature(&arena, NULL, method_name(resolved), method_descriptor(resolved)),
                    external_class_kind(holder), external_class_name(&arena, holder), selection);
}

void raise_abstract_method(Thread *self, const Method *method, const Class *receiver) {
    const CallLink *link = calling_link(self, method);
    const Method *called = link == NULL ? method : method_at(link->method);
    bool is_direct = link != NULL && called->name == method->name;
    bool is_interface_call =
        is_direct ? link->opcode == BC_INVOKEINTERFACE : called->intrinsic == INTRINSIC_LINK_TO_INTERFACE;
    if ((method->flags & METHOD_SELECTED_NOT_PUBLIC) != 0) {
        SCOPED_ARENA(arena);
        const Class *class = receiver == NULL ? method_holder(method) : receiver;
        exception_raise(self, EXCEPTION_ILLEGAL_ACCESS, "'%s'",
                        external_signature(&arena, class, method_name(method), method_descriptor(method)));
    } else if ((method->flags & METHOD_CONFLICTING_DEFAULTS) != 0 && !is_interface_call) {
        raise_conflicting_defaults(self, method_holder(method), method);
    } else if (is_interface_call || receiver == NULL || !raise_if_among_defaults(self, receiver, method)) {
        raise_not_implemented(self, is_direct ? called : method, method, receiver);
    }
}
