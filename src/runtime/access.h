// Access control (JVMS 5.4.4).
#ifndef CORTADO_RUNTIME_ACCESS_H
#define CORTADO_RUNTIME_ACCESS_H

#include "object/method.h"

static inline bool class_same_package(const Class *first, const Class *second) {
    return class_state(first)->package == class_state(second)->package;
}

// Whether a method of the subclass `class` overrides it directly, given the same name and descriptor.
static inline bool method_is_visible_to(const Method *method, const Class *class) {
    return (method->access & (ACCESS_PUBLIC | ACCESS_PROTECTED)) != 0 ||
           ((method->access & ACCESS_PRIVATE) == 0 && class_same_package(method_holder(method), class));
}

bool class_is_accessible(const Class *accessor, const Class *class);
// Why modules keep `accessor` from a class that it cannot access, or null if that is not the reason.
const char *module_access_refusal(Arena *arena, const Class *accessor, const Class *class);
// Raises IllegalAccessError if it is not.
MUST_CHECK bool class_check_access(Thread *self, const Class *accessor, const Class *class);
// `named` is the class through which the member was found in `holder`. May load a nest host, so a false
// result may come with a VirtualMachineError pending. With a null thread it loads nothing.
bool member_is_accessible(Thread *self, Class *accessor, const Class *named, Class *holder, uint16_t access);
#endif
