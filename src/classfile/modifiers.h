// Which combinations of access flags a class file of some version may have (JVMS 4.1, 4.5, 4.6).
#ifndef CORTADO_CLASSFILE_MODIFIERS_H
#define CORTADO_CLASSFILE_MODIFIERS_H

#include "classfile/class_file.h"

// The flags that mean something. Others are ignored.
enum { CLASS_MODIFIERS = 0x7631, FIELD_MODIFIERS = 0x50df, METHOD_MODIFIERS = 0x1dff };

// A class's flags as the VM treats them. ACCESS_MODULE is kept where it has a meaning.
uint16_t modifiers_of_class(unsigned access, unsigned major_version);
bool modifiers_suit_class(unsigned access, unsigned major_version);
bool modifiers_suit_field(unsigned access, const ClassFile *holder);
bool modifiers_suit_method(unsigned access, const ClassFile *holder, bool is_constructor);

#endif
