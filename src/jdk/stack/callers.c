// Who is calling: what caller-sensitive methods read from the current thread's stack.
#include "base/vector.h"
#include "jdk/entry.h"
#include "jdk/values.h"
#include "object/intrinsics.h"
#include "runtime/exceptions.h"
#include "runtime/frame.h"
#include "runtime/loader.h"

// Whether it only passes on a reflective or method-handle call.
static bool is_plumbing(const Method *method) {
    return method->intrinsic == INTRINSIC_METHOD_INVOKE || (method->annotations & ANNOTATION_LAMBDA_FORM) != 0 ||
           (method_holder(method)->flags & CLASS_METHOD_ACCESSOR) != 0;
}

static Class *next_caller(FrameWalker *walker) {
    while (frame_next(walker)) {
        if (!is_plumbing(walker->method)) {
            return method_holder(walker->method);
        }
    }
    return NULL;
}

// The youngest frame is Reflection.getCallerClass, and the next is the method that asks.
static Ref find_caller(Thread *self) {
    FrameWalker walker = frame_walk(self);
    for (int depth = 0; depth < 2; depth++) {
        if (!frame_next(&walker)) {
            return REF_NULL;
        }
        if ((walker.method->annotations & ANNOTATION_CALLER_SENSITIVE) == 0) {
            exception_raise(self, EXCEPTION_INTERNAL, "CallerSensitive annotation expected at frame %d", depth);
            return REF_NULL;
        }
    }
    return mirror_or_null(next_caller(&walker));
}

static Value get_caller_class(Thread *self, Value *arguments UNUSED) {
    return value_from_ref(find_caller(self));
}

static const VmNativeMethod reflection_natives[] = {{"getCallerClass", NULL, get_caller_class}};
VM_NATIVES("jdk/internal/reflect/Reflection", reflection_natives);

JNIEXPORT jclass JVM_GetCallerClass(JNIEnv *env) {
    VM_ENTRY(self, env);
    return jni_local(self, find_caller(self));
}

JNIEXPORT jobjectArray JVM_GetClassContext(JNIEnv *env) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    VECTOR(Class *) classes = {0};
    for (FrameWalker walker = frame_walk(self); frame_next(&walker);) {
        if (!is_plumbing(walker.method) && !method_is_native(walker.method)) {
            VECTOR_PUSH(&arena, &classes, method_holder(walker.method));
        }
    }
    return jni_local(self, class_array_from(self, classes.items, classes.count));
}

JNIEXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv *env) {
    VM_ENTRY(self, env);
    for (FrameWalker walker = frame_walk(self); frame_next(&walker);) {
        const Class *class = method_holder(walker.method);
        if ((class->flags & (CLASS_METHOD_ACCESSOR | CLASS_CONSTRUCTOR_ACCESSOR)) == 0 &&
            !class_loader(class)->is_privileged) {
            return jni_local(self, class_loader(class)->object);
        }
    }
    return NULL;
}
