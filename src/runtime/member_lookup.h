// Searches a class and its supertypes for a member (JVMS 5.4.3.2 to 5.4.3.4). No access is checked.
#ifndef CORTADO_RUNTIME_MEMBER_LOOKUP_H
#define CORTADO_RUNTIME_MEMBER_LOOKUP_H

#include "object/field.h"
#include "object/method.h"

// Each returns null if there is none, and reaches no safepoint.
Field *class_lookup_field(const Class *class, const Symbol *name, const Symbol *descriptor);
// By the rule for classes or for interfaces, as fits.
Method *class_lookup_method(const Class *class, const Symbol *name, const Symbol *descriptor);
// In the class and its superclasses alone.
Method *class_lookup_in_superclasses(const Class *class, const Symbol *name, const Symbol *descriptor);

// A maximally specific one, that is not abstract if there is a choice.
Method *class_lookup_in_superinterfaces(const Class *class, const Symbol *name, const Symbol *descriptor);

typedef struct SpecificMethods {
    Method *any;      // One of the maximally specific superinterface methods.
    Method *concrete; // The first of them that is not abstract,
    Method *rival;    // and a second.
} SpecificMethods;

SpecificMethods class_most_specific_methods(const Class *class, const Symbol *name, const Symbol *descriptor);

#endif
