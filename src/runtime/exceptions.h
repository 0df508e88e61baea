// Raises exceptions from C. Raising may run Java code, and another error may end up pending instead.
// With a null thread, nothing is raised.
#ifndef CORTADO_RUNTIME_EXCEPTIONS_H
#define CORTADO_RUNTIME_EXCEPTIONS_H

#include "object/class.h"
#include "object/handle.h"

// clang-format off
#define EXCEPTION_KINDS(X) \
    X(ABSTRACT_METHOD,           "java/lang/AbstractMethodError") \
    X(ARITHMETIC,                "java/lang/ArithmeticException") \
    X(ARRAY_INDEX,               "java/lang/ArrayIndexOutOfBoundsException") \
    X(ARRAY_STORE,               "java/lang/ArrayStoreException") \
    X(BOOTSTRAP_METHOD,          "java/lang/BootstrapMethodError") \
    X(CLASS_CAST,                "java/lang/ClassCastException") \
    X(CLASS_CIRCULARITY,         "java/lang/ClassCircularityError") \
    X(CLASS_FORMAT,              "java/lang/ClassFormatError") \
    X(CLASS_NOT_FOUND,           "java/lang/ClassNotFoundException") \
    X(CLONE_NOT_SUPPORTED,       "java/lang/CloneNotSupportedException") \
    X(ILLEGAL_ACCESS,            "java/lang/IllegalAccessError") \
    X(ILLEGAL_ACCESS_EXCEPTION,  "java/lang/IllegalAccessException") \
    X(ILLEGAL_ARGUMENT,          "java/lang/IllegalArgumentException") \
    X(ILLEGAL_MONITOR_STATE,     "java/lang/IllegalMonitorStateException") \
    X(ILLEGAL_STATE,             "java/lang/IllegalStateException") \
    X(ILLEGAL_THREAD_STATE,      "java/lang/IllegalThreadStateException") \
    X(INCOMPATIBLE_CLASS_CHANGE, "java/lang/IncompatibleClassChangeError") \
    X(IN_INITIALIZER,            "java/lang/ExceptionInInitializerError") \
    X(INSTANTIATION,             "java/lang/InstantiationError") \
    X(INSTANTIATION_EXCEPTION,   "java/lang/InstantiationException") \
    X(INTERNAL,                  "java/lang/InternalError") \
    X(INTERRUPTED,               "java/lang/InterruptedException") \
    X(INVOCATION_TARGET,         "java/lang/reflect/InvocationTargetException") \
    X(IO,                        "java/io/IOException") \
    X(LINKAGE,                   "java/lang/LinkageError") \
    X(NEGATIVE_ARRAY_SIZE,       "java/lang/NegativeArraySizeException") \
    X(NO_CLASS_DEFINITION,       "java/lang/NoClassDefFoundError") \
    X(NO_SUCH_FIELD,             "java/lang/NoSuchFieldError") \
    X(NO_SUCH_METHOD,            "java/lang/NoSuchMethodError") \
    X(NULL_POINTER,              "java/lang/NullPointerException") \
    X(OUT_OF_MEMORY,             "java/lang/OutOfMemoryError") \
    X(RUNTIME,                   "java/lang/RuntimeException") \
    X(SECURITY,                  "java/lang/SecurityException") \
    X(STACK_OVERFLOW,            "java/lang/StackOverflowError") \
    X(STRING_INDEX,              "java/lang/StringIndexOutOfBoundsException") \
    X(UNSATISFIED_LINK,          "java/lang/UnsatisfiedLinkError") \
    X(UNSUPPORTED_CLASS_VERSION, "java/lang/UnsupportedClassVersionError") \
    X(UNSUPPORTED_OPERATION,     "java/lang/UnsupportedOperationException") \
    X(VERIFY,                    "java/lang/VerifyError") \
    X(VIRTUAL_MACHINE,           "java/lang/VirtualMachineError")
// clang-format on

#define AS_ENUMERATOR(kind, name) EXCEPTION_##kind,
typedef enum ExceptionKind { EXCEPTION_KINDS(AS_ENUMERATOR) EXCEPTION_KIND_COUNT } ExceptionKind;
#undef AS_ENUMERATOR

static inline bool exception_is_pending(const Thread *self) {
    return self->pending_exception != REF_NULL;
}

static inline void exception_throw(Thread *self, Ref throwable) {
    self->pending_exception = throwable;
}

// Returns the pending exception, or null, and clears it.
static inline Ref exception_take(Thread *self) {
    Ref throwable = self->pending_exception;
    self->pending_exception = REF_NULL;
    return throwable;
}

// Whether the pending exception is of this kind or a subclass. Loads nothing.
bool exception_is_kind(const Thread *self, ExceptionKind kind);

// Null means another exception is pending.
Class *exception_class(Thread *self, ExceptionKind kind);

// Each replaces any pending exception. Messages are modified UTF-8.
void exception_raise(Thread *self, ExceptionKind kind, const char *format, ...) PRINTF_LIKE(3);
void exception_raise_plain(Thread *self, ExceptionKind kind);
// A null message chooses the constructor without parameters.
void exception_raise_class(Thread *self, Class *class, const char *message);
// Makes the pending exception the cause of a new one. A null message chooses the constructor that takes the cause.
void exception_wrap(Thread *self, ExceptionKind kind, const char *message);

// The same with a null message, unless it is an Error or none is pending.
void exception_wrap_unless_error(Thread *self, ExceptionKind kind);

// These two run no Java code.
void exception_raise_stack_overflow(Thread *self);
void exception_raise_out_of_memory(Thread *self, const char *message);

// Prepares StackOverflowError and OutOfMemoryError. Until it is called, just after System.initPhase1, either ends the
// process.
MUST_CHECK bool exceptions_prepare(Thread *self);

#endif
