// The class library's methods that the engines know by heart.
#ifndef CORTADO_OBJECT_INTRINSICS_H
#define CORTADO_OBJECT_INTRINSICS_H

#include "object/method.h"

// A null descriptor matches any.
// clang-format off
#define INTRINSICS(X) \
    X(INVOKE_BASIC,      "java/lang/invoke/MethodHandle", "invokeBasic",     NULL) \
    X(LINK_TO_STATIC,    "java/lang/invoke/MethodHandle", "linkToStatic",    NULL) \
    X(LINK_TO_SPECIAL,   "java/lang/invoke/MethodHandle", "linkToSpecial",   NULL) \
    X(LINK_TO_VIRTUAL,   "java/lang/invoke/MethodHandle", "linkToVirtual",   NULL) \
    X(LINK_TO_INTERFACE, "java/lang/invoke/MethodHandle", "linkToInterface", NULL) \
    X(OBJECT_INIT,       "java/lang/Object",              "<init>",          "()V") \
    X(METHOD_INVOKE,     "java/lang/reflect/Method",      "invoke",          NULL) \
    X(REFERENCE_GET,     "java/lang/ref/Reference",       "get",             NULL)
// clang-format on

#define AS_ENUMERATOR(id, class, name, descriptor) INTRINSIC_##id,
typedef enum Intrinsic { INTRINSIC_NONE, INTRINSICS(AS_ENUMERATOR) INTRINSIC_COUNT } Intrinsic;
#undef AS_ENUMERATOR

// Sets Method.intrinsic in a class that the boot loader is defining.
void intrinsics_assign(Class *class);

#endif
