#include "compiler/graph/reference_type.h"

#include "object/well_known.h"

ReferenceType node_reference_type(const Node *node) {
    return (ReferenceType){.klass = node->klass,
                           .is_exact = (node->flags & NODE_EXACT) != 0,
                           .is_non_null = (node->flags & NODE_NON_NULL) != 0,
                           .is_null = node->op == OP_CONSTANT};
}

void node_set_reference_type(Node *node, ReferenceType type) {
    node->klass = type.klass;
    node->flags &= (uint16_t) ~(NODE_EXACT | NODE_NON_NULL);
    node->flags |= (type.is_exact ? NODE_EXACT : 0) | (type.is_non_null ? NODE_NON_NULL : 0);
}

static Class *common_supertype(Class *first, const Class *second) {
    if (first == NULL || second == NULL) {
        return NULL;
    }
    if (class_is_subtype(first, second)) {
        return (Class *)second;
    }
    while (first != NULL && !class_is_subtype(second, first)) {
        first = class_super(first);
    }
    return first;
}

ReferenceType reference_type_join(ReferenceType first, ReferenceType second) {
    if (first.is_null || second.is_null) {
        ReferenceType other = first.is_null ? second : first;
        other.is_non_null = false;
        return other;
    }
    return (ReferenceType){.klass = common_supertype(first.klass, second.klass),
                           .is_exact = first.is_exact && second.is_exact && first.klass == second.klass,
                           .is_non_null = first.is_non_null && second.is_non_null};
}

bool class_has_no_subtypes(const Class *class) {
    const Class *element = class_is_array(class) ? class_innermost_element(class) : class;
    return class_is_primitive(element) || (element->access & ACCESS_FINAL) != 0;
}

ReferenceType reference_type_narrow(ReferenceType type, Class *class) {
    // Of two unrelated types, a class says more than an interface.
    bool says_more = type.klass == NULL || class_is_subtype(class, type.klass) ||
                     (class_is_interface(type.klass) && !class_is_subtype(type.klass, class));
    if (says_more && !type.is_exact) {
        type.klass = class;
        type.is_exact = class_has_no_subtypes(class);
    }
    return type;
}

ReferenceType reference_type_declared(Class *class) {
    if (class == NULL || class_is_interface(class)) {
        return (ReferenceType){0};
    }
    if (class_is_array(class) && class_is_interface(class_innermost_element(class))) {
        return (ReferenceType){.klass = well_known.object_array};
    }
    return (ReferenceType){.klass = class, .is_exact = class_has_no_subtypes(class)};
}

static bool may_be_implemented(const Class *class) {
    return class_is_interface(class_is_array(class) ? class_innermost_element(class) : class);
}

bool reference_type_excludes(ReferenceType type, const Class *class) {
    if (type.klass == NULL || class_is_subtype(type.klass, class)) {
        return false;
    }
    if (type.is_exact) {
        return true;
    }
    return !class_is_subtype(class, type.klass) && !may_be_implemented(class) && !may_be_implemented(type.klass);
}
