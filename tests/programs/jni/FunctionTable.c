#include <jni.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

static void print(JNIEnv *env, jobject value, const char *format, ...) {
    char text[256];
    va_list list;
    va_start(list, format);
    vsnprintf(text, sizeof text, format, list);
    va_end(list);
    jclass type = JNI(FindClass, "FunctionTable");
    JNI(CallStaticVoidMethod, type, JNI(GetStaticMethodID, type, "print", "(Ljava/lang/String;Ljava/lang/Object;)V"),
        JNI(NewStringUTF, text), value);
}

static void print_pending(JNIEnv *env, const char *label) {
    jboolean pending = JNI(ExceptionCheck);
    jthrowable thrown = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    print(env, thrown, "%s %d", label, pending);
}

#define EXERCISE(Name, type, code, value)                                                \
    do {                                                                                 \
        jfieldID field = JNI(GetFieldID, owner, "field" code, code),                     \
                 shared = JNI(GetStaticFieldID, owner, "static" code, code);             \
        jmethodID next = JNI(GetMethodID, owner, "next", "(" code ")" code),             \
                  same = JNI(GetStaticMethodID, owner, "same", "(" code ")" code);       \
        JNI(Set##Name##Field, self, field, value);                                       \
        JNI(SetStatic##Name##Field, owner, shared,                                       \
            JNI(Call##Name##Method, self, next, JNI(Get##Name##Field, self, field)));    \
        type values[] = {JNI(GetStatic##Name##Field, owner, shared),                     \
                         JNI(CallStatic##Name##Method, owner, same, (type)value),        \
                         JNI(CallNonvirtual##Name##Method, self, owner, next, (type)0)}; \
        type##Array array = JNI(New##Name##Array, 5);                                    \
        JNI(Set##Name##ArrayRegion, array, 1, 3, values);                                \
        type *elements = JNI(Get##Name##ArrayElements, array, NULL);                     \
        elements[4] = elements[2];                                                       \
        JNI(Release##Name##ArrayElements, array, elements, 0);                           \
        JNI(Get##Name##ArrayRegion, array, 4, 1, values);                                \
        print(env, array, #Name " %g", (double)values[0]);                               \
    } while (0)

JNIEXPORT void JNICALL Java_FunctionTable_primitives(JNIEnv *env, jobject self) {
    jclass owner = JNI(GetObjectClass, self);
    JNI(EnsureLocalCapacity, 100);
    EXERCISE(Boolean, jboolean, "Z", JNI_TRUE);
    EXERCISE(Byte, jbyte, "B", 127);
    EXERCISE(Char, jchar, "C", 'A');
    EXERCISE(Short, jshort, "S", -300);
    EXERCISE(Int, jint, "I", 2147483647);
    EXERCISE(Long, jlong, "J", -(1L << 40));
    EXERCISE(Float, jfloat, "F", 0.25f);
    EXERCISE(Double, jdouble, "D", -1e300);
}

JNIEXPORT void JNICALL Java_FunctionTable_classes(JNIEnv *env, jobject self) {
    JNI(EnsureLocalCapacity, 100);
    jclass owner = JNI(GetObjectClass, self), list = JNI(FindClass, "java/util/List"),
           parent = JNI(GetSuperclass, owner);
    jmethodID to_string = JNI(GetMethodID, parent, "toString", "()Ljava/lang/String;"),
              init = JNI(GetMethodID, owner, "<init>", "()V");
    print(env, parent, "version %x", JNI(GetVersion));
    print(env, JNI(GetSuperclass, list), "assignable %d %d", JNI(IsAssignableFrom, owner, list),
          JNI(IsAssignableFrom, list, owner));
    print(env, JNI(FindClass, "[[Ljava/lang/String;"), "instance %d %d", JNI(IsInstanceOf, self, list),
          JNI(IsInstanceOf, NULL, list));
    print(env, JNI(GetModule, list), "same %d %d", JNI(IsSameObject, self, JNI(NewLocalRef, self)),
          JNI(IsSameObject, self, NULL));
    print(env, JNI(CallObjectMethod, self, to_string), "virtual, interface %d",
          JNI(CallIntMethod, self, JNI(GetMethodID, list, "size", "()I")));
    print(env, JNI(CallNonvirtualObjectMethod, self, parent, to_string), "non-virtual");
    print(env, JNI(NewObject, owner, init), "constructed");
    print(env, JNI(AllocObject, owner), "allocated");
    jobject method = JNI(ToReflectedMethod, owner, init, JNI_FALSE),
            field = JNI(ToReflectedField, owner, JNI(GetFieldID, owner, "fieldI", "I"), JNI_FALSE);
    print(env, method, "constructor");
    print(env, JNI(NewObjectA, owner, JNI(FromReflectedMethod, method), NULL), "from reflection");
    print(env, field, "field %d", JNI(GetIntField, self, JNI(FromReflectedField, field)));
    jobjectArray array = JNI(NewObjectArray, 3, list, self);
    JNI(SetObjectArrayElement, array, 1, NULL);
    print(env, array, "array %d", JNI(GetObjectArrayElement, array, 1) == NULL);
    jclass boolean = JNI(FindClass, "java/lang/Boolean");
    print(env, JNI(GetStaticObjectField, boolean, JNI(GetStaticFieldID, boolean, "TRUE", "Ljava/lang/Boolean;")),
          "static");
    jint entered = JNI(MonitorEnter, self);
    JNI(CallVoidMethod, self, JNI(GetMethodID, owner, "notify", "()V"));
    print(env, NULL, "monitor %d %d", entered, JNI(MonitorExit, self));
}

JNIEXPORT void JNICALL Java_FunctionTable_strings(JNIEnv *env, jclass type, jstring text) {
    char hex[64] = "", region[16] = "";
    jchar units[3];
    const char *utf = JNI(GetStringUTFChars, text, NULL);
    for (size_t i = 0; utf[i]; i++) {
        sprintf(hex + 2 * i, "%02x", (unsigned char)utf[i]);
    }
    print(env, JNI(NewStringUTF, utf), "%d %d %s", JNI(GetStringLength, text), JNI(GetStringUTFLength, text), hex);
    JNI(ReleaseStringUTFChars, text, utf);
    const jchar *chars = JNI(GetStringChars, text, NULL);
    print(env, JNI(NewString, chars + 2, 4), "chars");
    JNI(ReleaseStringChars, text, chars);
    chars = JNI(GetStringCritical, text, NULL);
    jchar last = chars[5];
    JNI(ReleaseStringCritical, text, chars);
    JNI(GetStringRegion, text, 3, 3, units);
    JNI(GetStringUTFRegion, text, 1, 3, region);
    print(env, JNI(NewString, units, 3), "regions %d %zu", last, strlen(region));
}

/* The text from `start` on, by way of modified UTF-8 and then of UTF-16. */
JNIEXPORT jstring JNICALL Java_FunctionTable_copyRest(JNIEnv *env, jclass type, jstring text, jint start) {
    char bytes[256] = "";
    jchar units[80];
    jsize count = JNI(GetStringLength, text) - start;
    JNI(GetStringUTFRegion, text, start, count, bytes);
    jstring rest = JNI(NewStringUTF, bytes);
    JNI(GetStringRegion, rest, 0, count, units);
    return JNI(GetStringUTFLength, rest) == (jsize)strlen(bytes) ? JNI(NewString, units, count) : NULL;
}

JNIEXPORT void JNICALL Java_FunctionTable_errors(JNIEnv *env, jclass type) {
    jint ints[2];
    jchar units[2];
    JNI(EnsureLocalCapacity, 100);
    print_pending(env, "nothing");
    JNI(FindClass, "no/Such");
    print_pending(env, "class");
    JNI(GetMethodID, type, "same", "(I)I");
    print_pending(env, "static as instance method");
    JNI(GetFieldID, type, "fieldI", "J");
    print_pending(env, "field type");
    JNI(GetIntArrayRegion, JNI(NewIntArray, 2), 1, 2, ints);
    print_pending(env, "array region");
    JNI(GetStringRegion, JNI(NewStringUTF, "a"), 0, 2, units);
    print_pending(env, "string region");
    JNI(GetObjectArrayElement, JNI(NewObjectArray, 1, type, NULL), 1);
    print_pending(env, "element");
    JNI(SetObjectArrayElement, JNI(NewObjectArray, 1, type, NULL), 0, type);
    print_pending(env, "store");
    JNI(AllocObject, JNI(FindClass, "java/lang/Number"));
    print_pending(env, "abstract");
    JNI(MonitorExit, type);
    print_pending(env, "not locked");
    JNI(DefineClass, "Junk", NULL, (const jbyte *)"junkjunkjunk", 12);
    print_pending(env, "define");
    JNI(ThrowNew, JNI(FindClass, "java/io/IOException"), "from C");
    jthrowable thrown = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    JNI(Throw, thrown);
}

JNIEXPORT jobject JNICALL Java_FunctionTable_buffers(JNIEnv *env, jclass type, jobject direct, jobject heap) {
    static char storage[6] = {1, 2, 3, 4};
    ((char *)JNI(GetDirectBufferAddress, direct))[1] = 42;
    print(env, NULL, "buffers %ld %ld %d", JNI(GetDirectBufferCapacity, direct), JNI(GetDirectBufferCapacity, heap),
          JNI(GetDirectBufferAddress, heap) == NULL);
    return JNI(NewDirectByteBuffer, storage, sizeof storage);
}
