// A class's key is the same in every run that defines it from the same bytes, with supertypes of the same
// keys, under the same kind of loader, which it shares with the same superclasses. So two classes with one key have
// the same layout, tables and code.
#ifndef CORTADO_RUNTIME_CLASS_KEYS_H
#define CORTADO_RUNTIME_CLASS_KEYS_H

#include "object/method.h"

// `seed` stands for the class's own bytes. Its loader, flags and supertypes are set.
uint64_t class_compute_key(const Class *class, uint64_t seed);
uint64_t method_key(const Method *method);
// For something about a declared method, such as the code that enters it at a bci.
uint64_t method_place_key(const Method *method, int32_t place);

// With classes_lock held, or in a pause.
void class_keys_add(Class *class);
void class_keys_remove(const Class *class);
// With classes_lock held. Null if no class has the key, and also once two have had it at the same time.
Class *class_with_key(uint64_t key);

#endif
