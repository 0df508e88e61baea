// Resolves a field or method for one kind of use, with every check (JVMS 5.4.3.2 to 5.4.3.4, and the
// linking exceptions of the instructions). Bytecodes and method handles share it. A null thread works as
// in runtime/resolution.h.
#ifndef CORTADO_RUNTIME_MEMBER_RESOLUTION_H
#define CORTADO_RUNTIME_MEMBER_RESOLUTION_H

#include "object/field.h"
#include "object/method.h"

typedef struct MemberQuery {
    Class *caller; // Null skips access checks and loader constraints.
    Class *named;
    const Symbol *name;
    const Symbol *descriptor;
    uint8_t opcode;  // The field or invoke instruction.
    ConstantTag tag; // Of the entry that names a method; CONSTANT_NONE accepts a class or an interface.
} MemberQuery;

// Checks all but what depends on the opcode, so the result can be remembered for the entry.
Field *member_resolve_field(Thread *self, const MemberQuery *query);
// For invokespecial, the method that it selects. See also runtime/signature_polymorphism.h.
Method *member_resolve_method(Thread *self, const MemberQuery *query);

#endif
