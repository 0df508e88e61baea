// What the upcalls share with the natives of MethodHandleNatives.
#ifndef CORTADO_JDK_INVOKE_MEMBER_NAME_H
#define CORTADO_JDK_INVOKE_MEMBER_NAME_H

#include "classfile/constant_pool.h"

// The instruction whose resolution a method handle of this kind shares.
uint8_t reference_kind_opcode(ReferenceKind kind);

#endif
