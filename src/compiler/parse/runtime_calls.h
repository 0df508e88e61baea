// The C functions that parsed code calls, with the inputs of each.
#ifndef CORTADO_COMPILER_PARSE_RUNTIME_CALLS_H
#define CORTADO_COMPILER_PARSE_RUNTIME_CALLS_H

#include "compiler/graph/node.h"

// For CALL_RUNTIME.
extern const NativeFunction function_throw;                  // exception
extern const NativeFunction function_raise_null_pointer;     //
extern const NativeFunction function_raise_division_by_zero; //
extern const NativeFunction function_raise_array_index;      // index, length
extern const NativeFunction function_raise_class_cast;       // object, class
extern const NativeFunction function_raise_array_store;      // object
extern const NativeFunction function_initialize_class;       // class
extern const NativeFunction function_new_instance;           // class -> instance
extern const NativeFunction function_new_array;              // class, length -> array
extern const NativeFunction function_new_multiple_array;     // class, int[] of lengths -> array

// For CALL_LEAF.
extern const NativeFunction function_float_remainder; // two DOUBLEs -> DOUBLE
extern const NativeFunction function_nano_time;       // -> LONG
extern const NativeFunction function_time_millis;     // -> LONG

#endif
