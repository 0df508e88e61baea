// What the compiler knows of a reference.
#ifndef CORTADO_COMPILER_GRAPH_REFERENCE_TYPE_H
#define CORTADO_COMPILER_GRAPH_REFERENCE_TYPE_H

#include "compiler/graph/node.h"

typedef struct {
    Class *klass; // It is null or an instance of this; NULL if nothing is known.
    bool is_exact;
    bool is_non_null;
    bool is_null;
} ReferenceType;

// Whether all its instances have it as their own class.
bool class_has_no_subtypes(const Class *class);

ReferenceType node_reference_type(const Node *node);
void node_set_reference_type(Node *node, ReferenceType type);

// A value that may be either.
ReferenceType reference_type_join(ReferenceType first, ReferenceType second);
// `type`, once it is known to be null or an instance of `class`.
ReferenceType reference_type_narrow(ReferenceType type, Class *class);
// What the verifier guarantees of a value declared as `class`, which may be NULL. It lets any object
// pass for an interface.
ReferenceType reference_type_declared(Class *class);
// Whether no object can have this type and be an instance of `class`.
bool reference_type_excludes(ReferenceType type, const Class *class);

#endif
