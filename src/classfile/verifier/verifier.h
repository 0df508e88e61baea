// Verification by type checking (JVMS 4.10.1), for class files with stack maps. It knows classes only by
// name, and asks its host about them as seldom as HotSpot loads them.
#ifndef CORTADO_CLASSFILE_VERIFIER_VERIFIER_H
#define CORTADO_CLASSFILE_VERIFIER_VERIFIER_H

#include "base/arena.h"
#include "classfile/code.h"

// A question goes unanswered if a class cannot be loaded. Verification then stops.
typedef enum Answer { ANSWER_NO, ANSWER_YES, ANSWER_NONE } Answer;

typedef struct MemberReference {
    Utf8 class_name;
    Utf8 name;
    Utf8 descriptor;
} MemberReference;

// The class being verified, and the way to others. Names are those of classes, not of arrays.
typedef struct VerifierHost VerifierHost;
struct VerifierHost {
    ConstantPool pool;
    uint16_t this_index;
    Utf8 name;       // That of a hidden class is not the one in its file.
    Utf8 super_name; // Empty for Object.
    Answer (*is_interface)(VerifierHost *host, Utf8 name);
    Answer (*is_subclass)(VerifierHost *host, Utf8 name, Utf8 super_name);
    // Whether the reference names a superclass, and finds there a protected member of another package.
    Answer (*is_protected)(VerifierHost *host, const MemberReference *member);
    bool (*implements_directly)(VerifierHost *host, Utf8 name);
    bool (*declares_field)(VerifierHost *host, const MemberReference *field);
};

typedef struct VerifiedMethod {
    Utf8 name;
    Utf8 descriptor;
    bool is_static;
    Code code;
} VerifiedMethod;

typedef enum Verdict {
    VERDICT_SAFE,
    VERDICT_UNSAFE,        // VerifyError
    VERDICT_MALFORMED,     // ClassFormatError, to which the method's name should be added.
    VERDICT_BAD_STACK_MAP, // ClassFormatError
    VERDICT_TOO_COMPLEX,   // See classfile/budget.h.
    VERDICT_UNANSWERED,
} Verdict;

typedef struct VerifierResult {
    Verdict verdict;
    const char *message;
} VerifierResult;

typedef struct Verifier Verifier;

// What is learnt about types serves all the class's methods. It is in `arena`, as are messages.
Verifier *verifier_new(Arena *arena, VerifierHost *host);
VerifierResult verifier_check_method(Verifier *verifier, const VerifiedMethod *method);

#endif
