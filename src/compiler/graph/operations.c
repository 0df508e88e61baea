#include "compiler/graph/operations.h"

#define AS_PROPERTIES(name, properties) (properties),
const uint16_t operation_properties[OPERATION_COUNT] = {OPERATIONS(AS_PROPERTIES)};
#undef AS_PROPERTIES

enum { NAME_SIZE = 24 };

const char *operation_name(Operation operation) {
#define AS_NAME(name, properties) #name,
    static const char names[][NAME_SIZE] = {OPERATIONS(AS_NAME)};
#undef AS_NAME
    return names[operation];
}

const char *test_condition_name(TestCondition condition) {
#define AS_NAME(name) #name,
    static const char names[][NAME_SIZE] = {CONDITIONS(AS_NAME)};
#undef AS_NAME
    return names[condition];
}

TestCondition test_condition_mirror(TestCondition condition) {
    static const uint8_t mirrors[] = {
        [TEST_EQUAL] = TEST_EQUAL,
        [TEST_NOT_EQUAL] = TEST_NOT_EQUAL,
        [TEST_LESS] = TEST_GREATER,
        [TEST_GREATER] = TEST_LESS,
        [TEST_LESS_EQUAL] = TEST_GREATER_EQUAL,
        [TEST_GREATER_EQUAL] = TEST_LESS_EQUAL,
        [TEST_BELOW] = TEST_ABOVE,
        [TEST_ABOVE] = TEST_BELOW,
        [TEST_BELOW_EQUAL] = TEST_ABOVE_EQUAL,
        [TEST_ABOVE_EQUAL] = TEST_BELOW_EQUAL,
    };
    return (TestCondition)mirrors[condition];
}
