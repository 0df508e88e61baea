// Values that the compiler reads from the heap. A Ref is stale once the next region is parsed.
#ifndef CORTADO_COMPILER_PARSE_CONSTANTS_H
#define CORTADO_COMPILER_PARSE_CONSTANTS_H

#include "compiler/parse/parser.h"

// The node of an object, or of null. `origin` lacks only its slot.
NodeId constant_object(Parser *parser, Ref object, ObjectConstant origin);
NodeId constant_mirror(Parser *parser, const Class *class);
// The object that a node is known to be, or null.
Ref constant_ref(const Parser *parser, NodeId value);

// The field of `base`, a mirror for a static one, if it can no longer change; else NO_NODE.
NodeId constant_field(Parser *parser, NodeId base, const Field *field);
// Likewise for an element of a @Stable array.
NodeId constant_element(Parser *parser, NodeId array, NodeId index);

// ldc and its relatives.
void parse_load_constant(Parser *parser, uint32_t index);

#endif
