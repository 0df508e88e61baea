// The class library's methods that the engines know by heart.
#ifndef CORTADO_OBJECT_INTRINSICS_H
#define CORTADO_OBJECT_INTRINSICS_H

#include "object/method.h"

// Names and descriptors, under their class. A final * matches the rest. A method takes the first row that fits.
// clang-format off
#define INTRINSICS(IN, X) \
    IN("java/lang/invoke/MethodHandle") \
        X(INVOKE_BASIC,                 "invokeBasic",           "*") \
        X(LINK_TO_STATIC,               "linkToStatic",          "*") \
        X(LINK_TO_SPECIAL,              "linkToSpecial",         "*") \
        X(LINK_TO_VIRTUAL,              "linkToVirtual",         "*") \
        X(LINK_TO_INTERFACE,            "linkToInterface",       "*") \
    IN("java/lang/invoke/MethodHandleImpl") \
        X(IS_COMPILE_CONSTANT,          "isCompileConstant",     "*") \
        X(PROFILE_BOOLEAN,              "profileBoolean",        "*") \
    IN("java/lang/Object") \
        X(OBJECT_INIT,                  "<init>",                "*") \
        X(GET_CLASS,                    "getClass",              "*") \
        X(HASH_CODE,                    "hashCode",              "*") \
        X(CLONE,                        "clone",                 "*") \
    IN("java/lang/Class") \
        X(IS_INSTANCE,                  "isInstance",            "*") \
        X(CLASS_CAST,                   "cast",                  "*") \
        X(IS_ASSIGNABLE_FROM,           "isAssignableFrom",      "*") \
        X(IS_ARRAY,                     "isArray",               "*") \
        X(IS_PRIMITIVE,                 "isPrimitive",           "*") \
        X(IS_INTERFACE,                 "isInterface",           "*") \
    IN("java/lang/System") \
        X(ARRAY_COPY,                   "arraycopy",             "*") \
        X(IDENTITY_HASH_CODE,           "identityHashCode",      "*") \
        X(NANO_TIME,                    "nanoTime",              "*") \
        X(CURRENT_TIME_MILLIS,          "currentTimeMillis",     "*") \
    IN("java/lang/Thread") \
        X(CURRENT_THREAD,               "currentThread",         "*") \
        X(ON_SPIN_WAIT,                 "onSpinWait",            "*") \
    IN("java/lang/Math") \
        X(ABSOLUTE,                     "abs",                   "*") \
        X(MIN,                          "min",                   "*") \
        X(MAX,                          "max",                   "*") \
        X(SQUARE_ROOT,                  "sqrt",                  "*") \
        X(FLOOR,                        "floor",                 "*") \
        X(CEILING,                      "ceil",                  "*") \
        X(RINT,                         "rint",                  "*") \
        X(MULTIPLY_ADD,                 "fma",                   "*") \
        X(MULTIPLY_HIGH,                "multiplyHigh",          "*") \
    IN("java/lang/StrictMath") \
        X(STRICT_SQUARE_ROOT,           "sqrt",                  "*") \
    IN("java/lang/Integer") \
        X(INT_BIT_COUNT,                "bitCount",              "*") \
        X(INT_LEADING_ZEROS,            "numberOfLeadingZeros",  "*") \
        X(INT_TRAILING_ZEROS,           "numberOfTrailingZeros", "*") \
        X(INT_REVERSE_BYTES,            "reverseBytes",          "*") \
    IN("java/lang/Long") \
        X(LONG_BIT_COUNT,               "bitCount",              "*") \
        X(LONG_LEADING_ZEROS,           "numberOfLeadingZeros",  "*") \
        X(LONG_TRAILING_ZEROS,          "numberOfTrailingZeros", "*") \
        X(LONG_REVERSE_BYTES,           "reverseBytes",          "*") \
    IN("java/lang/Float") \
        X(FLOAT_TO_BITS,                "floatToRawIntBits",     "*") \
        X(FLOAT_FROM_BITS,              "intBitsToFloat",        "*") \
    IN("java/lang/Double") \
        X(DOUBLE_TO_BITS,               "doubleToRawLongBits",   "*") \
        X(DOUBLE_FROM_BITS,             "longBitsToDouble",      "*") \
    IN("java/lang/String") \
        X(STRING_CHECK_INDEX,           "checkIndex",            "*") \
    IN("java/lang/StringLatin1") \
        X(LATIN1_CHAR_AT,               "charAt",                "*") \
    IN("java/lang/StringUTF16") \
        X(UTF16_GET_CHAR,               "getChar",               "*") \
        X(UTF16_PUT_CHAR,               "putChar",               "*") \
    IN("java/lang/ref/Reference") \
        X(REFERENCE_GET,                "get",                   "*") \
        X(REFERS_TO,                    "refersTo0",             "*") \
        X(REACHABILITY_FENCE,           "reachabilityFence",     "*") \
    IN("java/lang/reflect/Method") \
        X(METHOD_INVOKE,                "invoke",                "*") \
    IN("java/lang/reflect/Array") \
        X(NEW_ARRAY,                    "newArray",              "*") \
    IN("jdk/internal/util/Preconditions") \
        X(CHECK_INDEX,                  "checkIndex",            "*") \
    IN("jdk/internal/reflect/Reflection") \
        X(GET_CALLER_CLASS,             "getCallerClass",        "*") \
    IN("jdk/internal/misc/Unsafe") \
        X(UNSAFE_GET_AND_ADD,           "getAndAdd*",            "(Ljava/lang/Object;J*") \
        X(UNSAFE_GET_AND_SET,           "getAndSet*",            "(Ljava/lang/Object;J*") \
        X(UNSAFE_GET,                   "get*",                  "(Ljava/lang/Object;J*") \
        X(UNSAFE_PUT,                   "put*",                  "(Ljava/lang/Object;J*") \
        X(UNSAFE_COMPARE_AND_SET,       "compareAndSet*",        "(Ljava/lang/Object;J*") \
        X(UNSAFE_COMPARE_AND_EXCHANGE,  "compareAndExchange*",   "(Ljava/lang/Object;J*") \
        X(LOAD_FENCE,                   "loadFence",             "*") \
        X(STORE_FENCE,                  "storeFence",            "*") \
        X(FULL_FENCE,                   "fullFence",             "*") \
        X(ALLOCATE_INSTANCE,            "allocateInstance",      "*")
// clang-format on

#define AS_NOTHING(class)
#define AS_ENUMERATOR(id, name, descriptor) INTRINSIC_##id,
typedef enum Intrinsic { INTRINSIC_NONE, INTRINSICS(AS_NOTHING, AS_ENUMERATOR) INTRINSIC_COUNT } Intrinsic;
#undef AS_ENUMERATOR
#undef AS_NOTHING

// Sets Method.intrinsic in a class that the boot loader is defining.
void intrinsics_assign(Class *class);

#endif
