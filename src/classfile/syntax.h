// Whether text is a well-formed name or descriptor (JVMS 4.2, 4.3, 4.4.7) in a class file of some version.
#ifndef CORTADO_CLASSFILE_SYNTAX_H
#define CORTADO_CLASSFILE_SYNTAX_H

#include "classfile/constant_pool.h"

typedef enum Syntax {
    SYNTAX_CLASS_NAME, // Or an array's descriptor.
    SYNTAX_FIELD_NAME,
    SYNTAX_METHOD_NAME,
    SYNTAX_FIELD_DESCRIPTOR,
    SYNTAX_METHOD_DESCRIPTOR,
} Syntax;

typedef enum SyntaxVerdict {
    SYNTAX_VALID,
    SYNTAX_INVALID,
    SYNTAX_BAD_CLASS_IN_DESCRIPTOR,
    SYNTAX_TOO_MANY_DIMENSIONS,
} SyntaxVerdict;

SyntaxVerdict syntax_check(Syntax syntax, Utf8 text, unsigned major_version);
bool syntax_is_modified_utf8(Utf8 text, unsigned major_version);

#endif
