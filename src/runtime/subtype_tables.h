// Builds the display and the table of secondary supertypes that class_is_subtype reads.
#ifndef CORTADO_RUNTIME_SUBTYPE_TABLES_H
#define CORTADO_RUNTIME_SUBTYPE_TABLES_H

#include "object/class.h"

// The class has its hash. Its supertypes are `parent` (null for a root), `others`, and all of theirs.
// An array's `others` list all the secondary ones that its parent lacks.
// `is_primary` asks for a place in the display, which it gets if it is not too deep.
void subtype_tables_build(Class *class, const Class *parent, Class *const *others, uint32_t other_count,
                          bool is_primary);

#endif
