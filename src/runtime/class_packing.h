// Running a class reads about a quarter of its file, in small pieces all over it. For the boot image those pieces are
// copied together, so that the file itself seldom comes into memory: the constant pool's entries, each method's
// bytecode, handlers and other attributes, and the class's own. Names and descriptors become the text of their symbols.
#ifndef CORTADO_RUNTIME_CLASS_PACKING_H
#define CORTADO_RUNTIME_CLASS_PACKING_H

#include "object/class.h"

// Puts `words[index]` just before each entry of a class or a member. No other thread may be using the class.
void class_pack(Class *class, const uint32_t *words);

#endif
