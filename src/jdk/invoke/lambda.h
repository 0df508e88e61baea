// A site of LambdaMetafactory whose arguments have been resolved and found to fit together.
#ifndef CORTADO_JDK_INVOKE_LAMBDA_H
#define CORTADO_JDK_INVOKE_LAMBDA_H

#include "base/vector.h"
#include "jdk/invoke/direct_linkage.h"
#include "runtime/member_resolution.h"

typedef struct Signature {
    const char *descriptor;
    VECTOR(Class *) parameters;
    Class *result;
} Signature;

typedef struct Lambda {
    const DirectSite *site;
    Signature factory;         // Takes the captured values and returns the functional interface.
    VECTOR(Signature) methods; // The interface's method as it is declared, then any bridges.
    Signature instantiated;    // Its types at this site.
    Signature implementation;  // With the receiver, and with a constructor's class as its result.
    VECTOR(Class *) interfaces;
    MemberQuery target; // How to call the implementation.
    const Method *target_method;
    ReferenceKind target_kind;
    bool is_serializable;
} Lambda;

// Its last method takes the captured values and returns an instance. If nothing is captured, it takes the
// one instance as its appendix instead.
void lambda_write_class(const Lambda *lambda, ClassWriter *writer);

#endif
