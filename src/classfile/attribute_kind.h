// The attributes that the VM understands. Anywhere else, or in an older class file, the same name is
// that of an attribute to ignore.
#ifndef CORTADO_CLASSFILE_ATTRIBUTE_KIND_H
#define CORTADO_CLASSFILE_ATTRIBUTE_KIND_H

#include "classfile/constant_pool.h"

typedef enum AttributeOwner {
    OF_CLASS = 0x1,
    OF_FIELD = 0x2,
    OF_METHOD = 0x4,
    OF_CODE = 0x8,
    OF_COMPONENT = 0x10,
    OF_MEMBER = OF_CLASS | OF_FIELD | OF_METHOD,
    OF_DECLARATION = OF_MEMBER | OF_COMPONENT,
} AttributeOwner;

// Columns: constant, name, first class-file version, owners, whether an owner may have several.
// clang-format off
#define ATTRIBUTE_KINDS(X) \
    X(CODE,                            "Code",                                 45, OF_METHOD,      false) \
    X(LINE_NUMBERS,                    "LineNumberTable",                      45, OF_CODE,        true) \
    X(LOCAL_VARIABLES,                 "LocalVariableTable",                   45, OF_CODE,        true) \
    X(LOCAL_VARIABLE_TYPES,            "LocalVariableTypeTable",               49, OF_CODE,        true) \
    X(STACK_MAP,                       "StackMapTable",                        50, OF_CODE,        false) \
    X(SIGNATURE,                       "Signature",                            49, OF_DECLARATION, false) \
    X(SOURCE_FILE,                     "SourceFile",                           45, OF_CLASS,       false) \
    X(EXCEPTIONS,                      "Exceptions",                           45, OF_METHOD,      false) \
    X(CONSTANT_VALUE,                  "ConstantValue",                        45, OF_FIELD,       false) \
    X(INNER_CLASSES,                   "InnerClasses",                         45, OF_CLASS,       false) \
    X(ANNOTATIONS,                     "RuntimeVisibleAnnotations",            49, OF_DECLARATION, false) \
    X(NEST_HOST,                       "NestHost",                             55, OF_CLASS,       false) \
    X(NEST_MEMBERS,                    "NestMembers",                          55, OF_CLASS,       false) \
    X(BOOTSTRAP_METHODS,               "BootstrapMethods",                     51, OF_CLASS,       false) \
    X(ENCLOSING_METHOD,                "EnclosingMethod",                      49, OF_CLASS,       false) \
    X(DEPRECATED,                      "Deprecated",                           45, OF_MEMBER,      true) \
    X(SYNTHETIC,                       "Synthetic",                            45, OF_MEMBER,      true) \
    X(METHOD_PARAMETERS,               "MethodParameters",                     45, OF_METHOD,      false) \
    X(RECORD,                          "Record",                               60, OF_CLASS,       false) \
    X(PERMITTED_SUBCLASSES,            "PermittedSubclasses",                  61, OF_CLASS,       false) \
    X(SOURCE_DEBUG_EXTENSION,          "SourceDebugExtension",                 45, OF_CLASS,       false) \
    X(ANNOTATION_DEFAULT,              "AnnotationDefault",                    49, OF_METHOD,      false) \
    X(INVISIBLE_ANNOTATIONS,           "RuntimeInvisibleAnnotations",          49, OF_DECLARATION, false) \
    X(PARAMETER_ANNOTATIONS,           "RuntimeVisibleParameterAnnotations",   49, OF_METHOD,      false) \
    X(INVISIBLE_PARAMETER_ANNOTATIONS, "RuntimeInvisibleParameterAnnotations", 49, OF_METHOD,      false) \
    X(TYPE_ANNOTATIONS,                "RuntimeVisibleTypeAnnotations",        49, OF_DECLARATION, false) \
    X(INVISIBLE_TYPE_ANNOTATIONS,      "RuntimeInvisibleTypeAnnotations",      49, OF_DECLARATION, false)
// clang-format on

#define AS_ENUMERATOR(kind, name, since, owners, repeats) ATTRIBUTE_##kind,
typedef enum AttributeKind { ATTRIBUTE_UNKNOWN = 1, ATTRIBUTE_KINDS(AS_ENUMERATOR) ATTRIBUTE_KIND_END } AttributeKind;
#undef AS_ENUMERATOR

typedef struct AttributeRule {
    char name[38];
    uint8_t name_length;
    uint8_t first_version;
    uint8_t owners;
    bool may_repeat;
} AttributeRule;

extern const AttributeRule attribute_rules[ATTRIBUTE_KIND_END];

AttributeKind attribute_kind(Utf8 name);

#endif
