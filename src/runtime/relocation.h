// What a number embedded in generated code stands for, so that the collector can update it, a class
// can be kept alive for it, and another process can fill it in again.
#ifndef CORTADO_RUNTIME_RELOCATION_H
#define CORTADO_RUNTIME_RELOCATION_H

#include <stdint.h>

typedef enum {
    RELOCATION_NONE,
    RELOCATION_CLASS,    // target: the MetaOffset of a Class; the number lies a fixed distance from it
    RELOCATION_METHOD,   // target: the MetaOffset of a Method; likewise
    RELOCATION_PROFILE,  // target: the MetaOffset of the Method whose profile holds the counter
    RELOCATION_FIELD,    // target: the MetaOffset of a Field; the number is its offset
    RELOCATION_OBJECT,   // target: an index among the code's objects; the number is its Ref
    RELOCATION_STUB,     // target: an address in the code cache
    RELOCATION_FUNCTION, // target: an address in this library
} RelocationKind;

typedef enum {
    RELOCATION_VALUE_32, // an immediate or a displacement
    RELOCATION_VALUE_64,
    RELOCATION_RELATIVE_32, // the target less the address that follows these four bytes
} RelocationFormat;

typedef struct {
    uint32_t offset; // of the number, from the start of the code
    uint8_t kind;    // RelocationKind
    uint8_t format;  // RelocationFormat
    uint64_t target;
} Relocation;

#endif
