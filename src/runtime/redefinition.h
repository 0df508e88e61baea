// Gives a loaded class new code. The class itself, with its instances, fields and tables, stays as it is.
// The new file becomes a *version*: a Class of its own that nobody can find or instantiate, and that shares
// the original's mirror. Each of the original's methods then forwards to the version's, while frames that are
// running go on in their old code.
#ifndef CORTADO_RUNTIME_REDEFINITION_H
#define CORTADO_RUNTIME_REDEFINITION_H

#include "object/well_known.h"
#include "runtime/jdk_hooks.h"

// The class that a version stands for; any other class stands for itself.
static inline Class *class_identity(const Class *class) {
    return (class->flags & CLASS_VERSION) != 0 ? mirror_class(class_mirror(class)) : (Class *)class;
}

static inline bool class_is_redefinable(const Class *class) {
    return class->file != 0 && (class->flags & CLASS_HIDDEN) == 0;
}

// The newest version, or the class itself.
Class *class_current_version(const Class *class);
// A method's counterpart in the newest version, and in the original.
Method *method_current_version(const Method *method);
Method *method_identity(const Method *method);
// And in the version that its own replaced. Null for the original's.
Method *method_previous_version(const Method *method);

typedef enum RedefinitionFault {
    REDEFINITION_FITS,
    REDEFINITION_BAD_FORMAT,
    REDEFINITION_BAD_VERSION,
    REDEFINITION_OTHER_NAME,
    REDEFINITION_OTHER_SUPERTYPES,
    REDEFINITION_OTHER_MODIFIERS,
    REDEFINITION_OTHER_ATTRIBUTES,
    REDEFINITION_OTHER_FIELDS,
    REDEFINITION_METHOD_ADDED,
    REDEFINITION_METHOD_DELETED,
    REDEFINITION_OTHER_METHOD_MODIFIERS,
    REDEFINITION_UNVERIFIABLE,
    REDEFINITION_NO_ROOM,
} RedefinitionFault;

// Builds and verifies a version, which has no effect yet. May run Java code, and leaves nothing pending.
RedefinitionFault redefinition_prepare(Thread *self, Class *class, ClassBytes bytes, Class **version);
// Puts them all in force at once. May collect.
void redefinition_commit(Thread *self, Class *const *versions, size_t count);

#endif
