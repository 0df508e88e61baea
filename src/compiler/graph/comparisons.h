// Brings comparisons into their simplest form, and answers those that can be answered.
#ifndef CORTADO_COMPILER_GRAPH_COMPARISONS_H
#define CORTADO_COMPILER_GRAPH_COMPARISONS_H

#include "compiler/graph/reference_type.h"
#include "compiler/graph/values.h"
#include "object/class.h"

typedef enum { VERDICT_FALSE, VERDICT_TRUE, VERDICT_UNKNOWN } Verdict;

// A set of the five ways in which two integers can relate: equal, or less or greater when signed
// and when unsigned. Any two references or classes are equal or, arbitrarily, any of the others.
typedef uint8_t Outcomes;
enum { OUTCOMES_ALL = 0x1f };

// Those under which `condition`, one on integers, holds.
Outcomes outcomes_of_condition(TestCondition condition);
Outcomes outcomes_of_ranges(IntRange left, IntRange right);
Verdict outcomes_verdict(Outcomes possible, TestCondition condition);

static inline bool test_condition_is_on_integers(TestCondition condition) {
    return condition <= TEST_BELOW_EQUAL;
}

// From a class's META to its mirror.
#define CLASS_MIRROR_OFFSET ((int32_t)(STATE_DISTANCE + offsetof(ClassState, mirror)))

// The META of the class whose mirror this is, if the node shows it; else NO_NODE.
NodeId mirrored_class(Graph *graph, const Node *mirror);
// Whether two references can be told apart by where they come from.
bool nodes_are_distinct_objects(const Node *first, const Node *second);

// From what holds of its operands everywhere. If that does not settle it, it is left in canonical form.
Verdict comparison_simplify(Graph *graph, Comparison *comparison);
// The same for a comparison of references, or of one with a class, given their types.
Verdict comparison_simplify_references(Graph *graph, Comparison *comparison, ReferenceType left, ReferenceType right);

#endif
