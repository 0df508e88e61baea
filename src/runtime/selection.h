// Method selection (JVMS 5.4.5 and 5.4.6), worked out once for each class into the tables that
// method_select reads.
#ifndef CORTADO_RUNTIME_SELECTION_H
#define CORTADO_RUNTIME_SELECTION_H

#include "object/method.h"

// When the class is defined. Its record has room for the superclass's entries and one for each of its
// methods that can override.
void selection_build_virtual_table(Class *class);
// When it is linked, after its supertypes, with classes_lock held.
void selection_build_interface_tables(Class *class);
// How much metadata that can take.
size_t selection_most_table_bytes(const Class *class);

#endif
