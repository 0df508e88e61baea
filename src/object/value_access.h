// Reads and writes a primitive of any type in memory.
#ifndef CORTADO_OBJECT_VALUE_ACCESS_H
#define CORTADO_OBJECT_VALUE_ACCESS_H

#include "classfile/descriptor.h"
#include "object/object.h"

// Also reads a reference, with no barrier.
static inline Value value_load(JavaType type, const void *address) {
    switch (type) {
    case TYPE_BOOLEAN:
        return value_from_int(*(const uint8_t *)address);
    case TYPE_BYTE:
        return value_from_int(*(const int8_t *)address);
    case TYPE_CHAR:
        return value_from_int(*(const uint16_t *)address);
    case TYPE_SHORT:
        return value_from_int(*(const int16_t *)address);
    case TYPE_LONG:
    case TYPE_DOUBLE:
        return value_from_long(*(const int64_t *)address);
    default:
        return value_from_long(*(const uint32_t *)address);
    }
}

// Narrows as putfield does. Not for references.
static inline void value_store(JavaType type, void *address, Value value) {
    switch (type) {
    case TYPE_BOOLEAN:
        *(uint8_t *)address = value.as_int & 1;
        break;
    case TYPE_BYTE:
        *(uint8_t *)address = (uint8_t)value.as_int;
        break;
    case TYPE_CHAR:
    case TYPE_SHORT:
        *(uint16_t *)address = (uint16_t)value.as_int;
        break;
    case TYPE_LONG:
    case TYPE_DOUBLE:
        *(int64_t *)address = value.as_long;
        break;
    default:
        *(int32_t *)address = value.as_int;
        break;
    }
}

#endif
