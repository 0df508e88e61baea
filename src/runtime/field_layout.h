// Gives a class's fields their offsets, and tells the collector where the references are.
#ifndef CORTADO_RUNTIME_FIELD_LAYOUT_H
#define CORTADO_RUNTIME_FIELD_LAYOUT_H

#include "object/class.h"

// The class has its kind, superclass and fields. Static offsets start from 0: mirror_create moves them.
// `is_contended` keeps other objects out of the cache lines that hold its fields.
void fields_lay_out(Class *class, bool is_contended);

#endif
