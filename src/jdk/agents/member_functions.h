// What the questions about classes and about their members share.
#ifndef CORTADO_JDK_AGENTS_MEMBER_FUNCTIONS_H
#define CORTADO_JDK_AGENTS_MEMBER_FUNCTIONS_H

#include "object/class.h"

// Returns the text that an attribute such as Signature names, or null if it is absent.
void jvmti_return_named_text(char **result, const Class *class, Attribute attribute);

#endif
