// StackWalker. The library consumes the frames in batches during an upcall, so the walk's state can
// live in the C frame that makes the upcall. Its address is the `anchor` that the library passes back.
#include "gc/barrier.h"
#include "jdk/entry.h"
#include "jdk/method_handles.h"
#include "jdk/stack/stack_trace.h"
#include "jdk/values.h"
#include "runtime/exceptions.h"
#include "runtime/frame.h"
#include "runtime/names.h"

enum { MODE_CLASSES_ONLY = 0x2, MODE_CALLER_CLASS = 0x4, MODE_SHOW_HIDDEN = 0x20, MODE_LIVE_FRAMES = 0x100 };

static JdkClass traverser_class = {.name = "java/lang/StackStreamFactory$AbstractStackWalker"};
static JdkClass info_class = {.name = "java/lang/StackFrameInfo"};
static JdkField info_member = {.class = &info_class, .name = "memberName"};
static JdkField info_bci = {.class = &info_class, .name = "bci"};

typedef struct Walk {
    FrameWalker walker;
    bool has_frame; // The walker is at a frame that has not been delivered.
} Walk;

static void advance(Walk *walk) {
    walk->has_frame = walk->has_frame && frame_next(&walk->walker);
}

static bool is_walking_itself(const Method *method) {
    static JdkClass walker_class = {.name = "java/lang/StackWalker"};
    const Class *class = method_holder(method);
    return class == jdk_class_if_loaded(&walker_class) ||
           class_is_subtype(class, jdk_class_if_loaded(&traverser_class));
}

static void describe_frame(Thread *self, Ref info, const FrameWalker *walker) {
    JDK_FIELD(int32_t, info, &info_bci) = MAX(walker->bci, 0);
    member_name_set_method(self, jdk_get(info, &info_member), walker->method);
}

// Fills `frames` from `start`, and returns the index after the last one filled.
static int32_t fill_batch(Thread *self, Walk *walk, int64_t mode, Handle frames, int32_t start, int32_t count) {
    bool skips_hidden = (mode & MODE_SHOW_HIDDEN) == 0 || (mode & MODE_CALLER_CLASS) != 0;
    int32_t limit = MIN(start + count, array_length(handle_get(frames)));
    int32_t index = start;
    for (; walk->has_frame && index < limit; advance(walk)) {
        const Method *method = walk->walker.method;
        if (skips_hidden && method_is_hidden(method)) {
            continue;
        }
        if ((mode & MODE_CALLER_CLASS) != 0 && index == start &&
            (method->annotations & ANNOTATION_CALLER_SENSITIVE) != 0) {
            SCOPED_ARENA(arena);
            exception_raise(self, EXCEPTION_UNSUPPORTED_OPERATION,
                            "StackWalker::getCallerClass called from @CallerSensitive '%s' method",
                            external_method_name(&arena, method));
            break;
        }
        if ((mode & MODE_CLASSES_ONLY) != 0) {
            array_store_ref(self, handle_get(frames), index++, class_mirror(method_holder(method)));
        } else {
            describe_frame(self, array_load_ref(handle_get(frames), index++), &walk->walker);
        }
    }
    return index;
}

JNIEXPORT jobject JVM_CallStackWalk(JNIEnv *env, jobject traverser, jlong mode, jint skipped, jint count, jint start,
                                    jobjectArray frames) {
    static JdkMethod consume = {
        .class = &traverser_class, .name = "doStackWalk", .descriptor = "(JIIII)Ljava/lang/Object;"};
    VM_ENTRY(self, env);
    if ((mode & MODE_LIVE_FRAMES) != 0) {
        exception_raise(self, EXCEPTION_UNSUPPORTED_OPERATION, "Cortado does not show the locals of live frames");
        return NULL;
    }
    Walk walk = {frame_walk(self), true};
    do {
        advance(&walk);
    } while (walk.has_frame && is_walking_itself(walk.walker.method));
    for (jint i = 0; i < skipped; i++) {
        advance(&walk);
    }
    int32_t end = fill_batch(self, &walk, mode, jni_handle(frames), start, count);
    if (exception_is_pending(self)) {
        return NULL;
    }
    return jni_local(
        self,
        jdk_call(self, &consume, jni_handle(traverser), (int64_t)(intptr_t)&walk, skipped, count, start, end).as_ref);
}

JNIEXPORT jint JVM_MoreStackWalk(JNIEnv *env, jobject traverser UNUSED, jlong mode, jlong anchor, jint count,
                                 jint start, jobjectArray frames) {
    VM_ENTRY(self, env);
    return fill_batch(self, (Walk *)(intptr_t)anchor, mode, jni_handle(frames), start, count);
}

JNIEXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject info) {
    VM_ENTRY(self, env);
    Method *method = member_name_method(jdk_get(jni_ref(info), &info_member));
    if (!stack_trace_fill_element(self, jni_handle(element), method, JDK_FIELD(int32_t, jni_ref(info), &info_bci))) {
        ASSERT(exception_is_pending(self), "a failure leaves an exception");
    }
}
