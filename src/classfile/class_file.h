// Checks the format of a class file and describes it. The description copies nothing: positions are
// byte offsets into the file, so they hold for any copy of it.
#ifndef CORTADO_CLASSFILE_CLASS_FILE_H
#define CORTADO_CLASSFILE_CLASS_FILE_H

#include "base/arena.h"
#include "classfile/constant_pool.h"

// Major versions.
enum {
    VERSION_JAVA_1_1 = 45,
    VERSION_JAVA_1_4 = 48,
    VERSION_JAVA_5 = 49,
    VERSION_JAVA_6 = 50,
    VERSION_JAVA_7 = 51,
    VERSION_JAVA_8 = 52,
    VERSION_JAVA_9 = 53,
    VERSION_JAVA_11 = 55,
    VERSION_JAVA_12 = 56,
    VERSION_JAVA_17 = 61,
    VERSION_NEWEST = VERSION_JAVA_17,
};

enum { PREVIEW_MINOR_VERSION = 0xffff };

enum {
    ACCESS_PUBLIC = 0x1,
    ACCESS_PRIVATE = 0x2,
    ACCESS_PROTECTED = 0x4,
    ACCESS_STATIC = 0x8,
    ACCESS_FINAL = 0x10,
    ACCESS_SUPER = 0x20,
    ACCESS_SYNCHRONIZED = 0x20,
    ACCESS_VOLATILE = 0x40,
    ACCESS_BRIDGE = 0x40,
    ACCESS_TRANSIENT = 0x80,
    ACCESS_VARARGS = 0x80,
    ACCESS_NATIVE = 0x100,
    ACCESS_INTERFACE = 0x200,
    ACCESS_ABSTRACT = 0x400,
    ACCESS_STRICT = 0x800,
    ACCESS_SYNTHETIC = 0x1000,
    ACCESS_ANNOTATION = 0x2000,
    ACCESS_ENUM = 0x4000,
    ACCESS_MODULE = 0x8000,
};

// The class library's annotations that speak to the VM.
enum {
    ANNOTATION_CALLER_SENSITIVE = 0x1,
    ANNOTATION_HIDDEN = 0x2,
    ANNOTATION_FORCE_INLINE = 0x4,
    ANNOTATION_DONT_INLINE = 0x8,
    ANNOTATION_LAMBDA_FORM = 0x10,
    ANNOTATION_SCOPED = 0x20,
    ANNOTATION_STABLE = 0x40,
    ANNOTATION_CONTENDED = 0x80,
    ANNOTATION_RESERVED_STACK = 0x100,
};

// A field or a method.
typedef struct MemberInfo {
    uint16_t access; // As the VM treats it: undefined bits are clear, a Synthetic attribute is folded in.
    uint16_t name_index;
    uint16_t descriptor_index;
    uint16_t annotations;    // ANNOTATION_*, for a privileged class.
    uint16_t constant_value; // Index of a static field's initial value, or 0.
    uint32_t attributes;     // Position of attributes_count.
    uint32_t code;           // Position of the Code attribute's body (max_stack), or 0.
} MemberInfo;

typedef struct ClassFile {
    ConstantPool pool;
    uint32_t length;
    uint16_t minor_version;
    uint16_t major_version;
    uint16_t access;
    uint16_t annotations;
    uint16_t this_index;
    uint16_t super_index; // 0 for java/lang/Object alone.
    uint16_t interface_count;
    uint16_t field_count;
    uint16_t method_count;
    uint32_t interfaces;        // Position of the first interface index.
    uint32_t attributes;        // Position of attributes_count.
    uint32_t bootstrap_methods; // Position of that attribute's body, or 0.
    MemberInfo *fields;
    MemberInfo *methods;
} ClassFile;

typedef struct ClassFileOptions {
    const char *name; // For messages; may be null. The caller compares it with the file's own.
    bool trusted;     // Skip the checks: the bytes are the JDK's, or have been checked.
    bool privileged;  // Honour the ANNOTATION_* annotations.
    bool allow_preview;
} ClassFileOptions;

typedef enum ClassFileErrorKind {
    CLASS_FILE_FORMAT_ERROR,
    CLASS_FILE_VERSION_ERROR,
    CLASS_FILE_NOT_A_CLASS, // NoClassDefFoundError, as for a module descriptor.
} ClassFileErrorKind;

typedef struct ClassFileError {
    ClassFileErrorKind kind;
    const char *message;
} ClassFileError;

// The description and any message are in `arena`.
MUST_CHECK bool class_file_parse(Arena *arena, const uint8_t *bytes, size_t length, const ClassFileOptions *options,
                                 ClassFile *file, ClassFileError *error);

typedef struct Attribute {
    const uint8_t *body; // Null if there is no such attribute.
    uint32_t length;
} Attribute;

// Steps through an attribute list.
typedef struct AttributeCursor {
    const uint8_t *next;
    uint32_t remaining;
} AttributeCursor;

static inline AttributeCursor attribute_cursor(const uint8_t *attributes) {
    return (AttributeCursor){attributes + 2, read_u16(attributes)};
}

// The next attribute of that name.
Attribute attribute_next(ConstantPool pool, AttributeCursor *cursor, const char *name);
// Searches the attribute list whose count is at `attributes`.
Attribute attribute_find(ConstantPool pool, const uint8_t *attributes, const char *name);

#endif
