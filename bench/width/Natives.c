/* Native half of Natives.java. */
#include <jni.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* What the operations of one batch work on. Each buffer, string and array has `size` items. */
typedef struct {
    jobject subject;
    jint size;
    jobject *references;
    char *ascii, *accented, *bytes;
    jchar *units;
    jint *numbers;
    jstring narrow, wide;
    jintArray ints;
    jobjectArray objects;
    jobject direct;
} Data;

static JavaVM *vm;
static jclass natives, failure, arrays;
static jfieldID number, reference, total, shared;
static jmethodID constructor, run, plus, same, mix, fail;

static jlong drop(JNIEnv *env, jobject local) {
    JNI(DeleteLocalRef, local);
    return local != NULL;
}

static jlong clear(JNIEnv *env) {
    jthrowable thrown = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    return drop(env, thrown);
}

/* ---- References */

static jlong local(JNIEnv *env, Data *data) {
    for (jint i = 0; i < data->size; i++) {
        data->references[i] = JNI(NewLocalRef, data->subject);
    }
    for (jint i = 0; i < data->size; i++) {
        JNI(DeleteLocalRef, data->references[i]);
    }
    return 1;
}

static jlong local_frame(JNIEnv *env, Data *data) {
    JNI(PushLocalFrame, data->size);
    for (jint i = 0; i < data->size; i++) {
        JNI(NewLocalRef, data->subject);
    }
    return JNI(PopLocalFrame, NULL) == NULL;
}

static jlong global(JNIEnv *env, Data *data) {
    for (jint i = 0; i < data->size; i++) {
        data->references[i] = JNI(NewGlobalRef, data->subject);
    }
    for (jint i = 0; i < data->size; i++) {
        JNI(DeleteGlobalRef, data->references[i]);
    }
    return 1;
}

static jlong weak(JNIEnv *env, Data *data) {
    jlong alive = 0;
    for (jint i = 0; i < data->size; i++) {
        data->references[i] = JNI(NewWeakGlobalRef, data->subject);
    }
    for (jint i = 0; i < data->size; i++) {
        alive += drop(env, JNI(NewLocalRef, data->references[i]));
        JNI(DeleteWeakGlobalRef, data->references[i]);
    }
    return alive;
}

static jlong reference_kind(JNIEnv *env, Data *data) {
    return JNI(GetObjectRefType, data->ints) + JNI(GetObjectRefType, natives) + JNI(IsSameObject, natives, data->ints);
}

/* ---- Objects, fields and calls */

static jlong class_tests(JNIEnv *env, Data *data) {
    return JNI(IsInstanceOf, data->subject, natives) + JNI(IsAssignableFrom, natives, failure) +
           drop(env, JNI(GetObjectClass, data->subject)) + drop(env, JNI(GetSuperclass, failure));
}

static jlong get_field(JNIEnv *env, Data *data) {
    return JNI(GetIntField, data->subject, number);
}

static jlong set_field(JNIEnv *env, Data *data) {
    JNI(SetIntField, data->subject, number, 7);
    return 1;
}

static jlong reference_field(JNIEnv *env, Data *data) {
    JNI(SetObjectField, data->subject, reference, data->ints);
    return drop(env, JNI(GetObjectField, data->subject, reference));
}

static jlong static_fields(JNIEnv *env, Data *data) {
    JNI(SetStaticLongField, natives, total, 7);
    JNI(SetStaticObjectField, natives, shared, data->subject);
    return JNI(GetStaticLongField, natives, total) + drop(env, JNI(GetStaticObjectField, natives, shared));
}

static jlong call_virtual(JNIEnv *env, Data *data) {
    return JNI(CallIntMethod, data->subject, plus, 1);
}

static jlong call_interface(JNIEnv *env, Data *data) {
    JNI(CallVoidMethod, data->subject, run);
    return JNI(ExceptionCheck);
}

static jlong call_nonvirtual(JNIEnv *env, Data *data) {
    return JNI(CallNonvirtualIntMethodA, data->subject, natives, plus, &(jvalue){.i = 1});
}

static jlong call_static(JNIEnv *env, Data *data) {
    return drop(env, JNI(CallStaticObjectMethod, natives, same, data->subject));
}

static jlong call_ten(JNIEnv *env, Data *data) {
    return (jlong)JNI(CallStaticDoubleMethod, natives, mix, 1, 2L, 3.0, 4.0, natives, 5, 6, 7, 1, data->narrow);
}

static jlong new_object(JNIEnv *env, Data *data) {
    return drop(env, JNI(NewObject, natives, constructor));
}

static jlong allocate_object(JNIEnv *env, Data *data) {
    return drop(env, JNI(AllocObject, natives));
}

static jlong monitor(JNIEnv *env, Data *data) {
    jint entered = JNI(MonitorEnter, data->subject);
    return entered + JNI(MonitorExit, data->subject);
}

static jlong throw_new(JNIEnv *env, Data *data) {
    JNI(ThrowNew, failure, "message");
    return clear(env);
}

static jlong catch_from_java(JNIEnv *env, Data *data) {
    JNI(CallStaticVoidMethod, natives, fail);
    return clear(env);
}

/* ---- Strings */

static jlong new_ascii(JNIEnv *env, Data *data) {
    return drop(env, JNI(NewStringUTF, data->ascii));
}

static jlong new_accented(JNIEnv *env, Data *data) {
    return drop(env, JNI(NewStringUTF, data->accented));
}

static jlong new_utf16(JNIEnv *env, Data *data) {
    return drop(env, JNI(NewString, data->units, data->size));
}

static jlong read_utf8(JNIEnv *env, jstring string) {
    const char *bytes = JNI(GetStringUTFChars, string, NULL);
    jlong first = bytes[0];
    JNI(ReleaseStringUTFChars, string, bytes);
    return first;
}

static jlong get_ascii(JNIEnv *env, Data *data) {
    return read_utf8(env, data->narrow);
}

static jlong get_accented(JNIEnv *env, Data *data) {
    return read_utf8(env, data->wide);
}

static jlong get_utf16(JNIEnv *env, Data *data) {
    const jchar *units = JNI(GetStringChars, data->narrow, NULL);
    jlong first = units[0];
    JNI(ReleaseStringChars, data->narrow, units);
    return first;
}

static jlong utf8_region(JNIEnv *env, Data *data) {
    JNI(GetStringUTFRegion, data->narrow, 0, data->size, data->bytes);
    return JNI(GetStringUTFLength, data->narrow);
}

static jlong utf16_region(JNIEnv *env, Data *data) {
    JNI(GetStringRegion, data->wide, 0, data->size, data->units);
    return JNI(GetStringLength, data->wide);
}

static jlong string_critical(JNIEnv *env, Data *data) {
    const jchar *units = JNI(GetStringCritical, data->wide, NULL);
    jlong first = units[0];
    JNI(ReleaseStringCritical, data->wide, units);
    return first;
}

/* ---- Arrays and buffers */

static jlong new_ints(JNIEnv *env, Data *data) {
    return drop(env, JNI(NewIntArray, data->size));
}

static jlong new_objects(JNIEnv *env, Data *data) {
    return drop(env, JNI(NewObjectArray, data->size, natives, data->subject));
}

static jlong int_elements(JNIEnv *env, Data *data) {
    JNI(ReleaseIntArrayElements, data->ints, JNI(GetIntArrayElements, data->ints, NULL), 0);
    return 1;
}

static jlong int_region(JNIEnv *env, Data *data) {
    JNI(GetIntArrayRegion, data->ints, 0, data->size, data->numbers);
    JNI(SetIntArrayRegion, data->ints, 0, data->size, data->numbers);
    return JNI(GetArrayLength, data->ints);
}

static jlong array_critical(JNIEnv *env, Data *data) {
    JNI(ReleasePrimitiveArrayCritical, data->ints, JNI(GetPrimitiveArrayCritical, data->ints, NULL), 0);
    return 1;
}

static jlong object_elements(JNIEnv *env, Data *data) {
    jlong count = 0;
    for (jint i = 0; i < data->size; i++) {
        JNI(SetObjectArrayElement, data->objects, i, data->subject);
        count += drop(env, JNI(GetObjectArrayElement, data->objects, i));
    }
    return count;
}

static jlong new_buffer(JNIEnv *env, Data *data) {
    return drop(env, JNI(NewDirectByteBuffer, data->bytes, data->size));
}

static jlong buffer_address(JNIEnv *env, Data *data) {
    return (JNI(GetDirectBufferAddress, data->direct) == data->bytes) + JNI(GetDirectBufferCapacity, data->direct);
}

/* ---- Looking up, registering and attaching */

static jlong find_class(JNIEnv *env, Data *data) {
    return drop(env, JNI(FindClass, "java/util/ArrayList"));
}

static jlong few_members(JNIEnv *env, Data *data) {
    return (JNI(GetMethodID, natives, "plus", "(I)I") == plus) + (JNI(GetFieldID, natives, "number", "I") == number);
}

static jlong many_members(JNIEnv *env, Data *data) {
    return (JNI(GetStaticMethodID, arrays, "toString", "([I)Ljava/lang/String;") != NULL) +
           (JNI(GetStaticFieldID, arrays, "MIN_ARRAY_SORT_GRAN", "I") != NULL);
}

static jlong reflected(JNIEnv *env, Data *data) {
    jobject method = JNI(ToReflectedMethod, natives, plus, JNI_FALSE);
    jlong is_same = JNI(FromReflectedMethod, method) == plus;
    return is_same + drop(env, method);
}

static void do_nothing(JNIEnv *env, jclass class) {
}

static jlong register_native(JNIEnv *env, Data *data) {
    return JNI(RegisterNatives, natives, &(JNINativeMethod){"registered", "()V", do_nothing}, 1);
}

static jlong get_env(JNIEnv *env, Data *data) {
    return (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) + (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
}

static void *attach_often(void *data) {
    for (jint i = 0; i < ((Data *)data)->size; i++) {
        JNIEnv *env;
        if ((*vm)->AttachCurrentThread(vm, (void **)&env, NULL) != JNI_OK || (*vm)->DetachCurrentThread(vm) != JNI_OK) {
            abort();
        }
    }
    return NULL;
}

static jlong attach_sixteen_times(JNIEnv *env, Data *data) {
    pthread_t thread;
    return pthread_create(&thread, NULL, attach_often, &(Data){.size = 16}) == 0 && pthread_join(thread, NULL) == 0;
}

static const struct {
    const char *name;
    jlong (*operation)(JNIEnv *env, Data *data);
    jboolean is_sized;
} CASES[] = {
    {"local", local, 1},
    {"local-frame", local_frame, 1},
    {"global", global, 1},
    {"weak", weak, 1},
    {"reference-kind", reference_kind, 0},
    {"class-tests", class_tests, 0},
    {"get-field", get_field, 0},
    {"set-field", set_field, 0},
    {"reference-field", reference_field, 0},
    {"static-fields", static_fields, 0},
    {"call-virtual", call_virtual, 0},
    {"call-interface", call_interface, 0},
    {"call-nonvirtual", call_nonvirtual, 0},
    {"call-static-1", call_static, 0},
    {"call-static-10", call_ten, 0},
    {"new-object", new_object, 0},
    {"allocate-object", allocate_object, 0},
    {"monitor", monitor, 0},
    {"throw-new", throw_new, 0},
    {"catch", catch_from_java, 0},
    {"new-ascii", new_ascii, 1},
    {"new-accented", new_accented, 1},
    {"new-utf16", new_utf16, 1},
    {"get-ascii", get_ascii, 1},
    {"get-accented", get_accented, 1},
    {"get-utf16", get_utf16, 1},
    {"utf8-region", utf8_region, 1},
    {"utf16-region", utf16_region, 1},
    {"string-critical", string_critical, 1},
    {"new-ints", new_ints, 1},
    {"new-objects", new_objects, 1},
    {"int-elements", int_elements, 1},
    {"int-region", int_region, 1},
    {"array-critical", array_critical, 1},
    {"object-elements", object_elements, 1},
    {"new-buffer", new_buffer, 0},
    {"buffer-address", buffer_address, 0},
    {"find-class", find_class, 0},
    {"member-ids-10", few_members, 0},
    {"member-ids-200", many_members, 0},
    {"reflected", reflected, 0},
    {"register", register_native, 0},
    {"get-env", get_env, 0},
    {"attach-16", attach_sixteen_times, 0},
};

/* Every eighth character of the accented text is Greek. */
static Data make_data(JNIEnv *env, jobject subject, jint size) {
    Data data = {.subject = subject,
                 .size = size,
                 .references = calloc(size, sizeof(jobject)),
                 .ascii = calloc(size + 1, 1),
                 .accented = calloc(size + 1, 2),
                 .bytes = calloc(size + 1, 1),
                 .units = calloc(size, sizeof(jchar)),
                 .numbers = calloc(size, sizeof(jint)),
                 .ints = JNI(NewIntArray, size),
                 .objects = JNI(NewObjectArray, size, natives, NULL)};
    char *next = data.accented;
    for (jint i = 0; i < size; i++) {
        data.units[i] = data.ascii[i] = (char)('a' + i % 26);
        next = i % 8 == 0 ? stpcpy(next, "\xce\xbe") : stpncpy(next, &data.ascii[i], 1);
    }
    data.narrow = JNI(NewStringUTF, data.ascii);
    data.wide = JNI(NewStringUTF, data.accented);
    data.direct = JNI(NewDirectByteBuffer, data.bytes, size);
    return data;
}

static void free_data(const Data *data) {
    void *buffers[] = {data->references, data->ascii, data->accented, data->bytes, data->units, data->numbers};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        free(buffers[i]);
    }
}

JNIEXPORT jlong JNICALL Java_Natives_repeat(JNIEnv *env, jclass class, jstring name, jobject subject, jint size,
                                            jint times) {
    const char *wanted = JNI(GetStringUTFChars, name, NULL);
    size_t index = 0;
    while (strcmp(CASES[index].name, wanted) != 0) {
        index++;
    }
    JNI(ReleaseStringUTFChars, name, wanted);
    Data data = make_data(env, subject, size);
    jlong sum = 0;
    for (jint i = 0; i < times; i++) {
        sum += CASES[index].operation(env, &data);
    }
    free_data(&data);
    return sum;
}

JNIEXPORT jobjectArray JNICALL Java_Natives_caseNames(JNIEnv *env, jclass class, jboolean are_sized) {
    jsize count = 0;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        count += CASES[i].is_sized == are_sized;
    }
    jobjectArray names = JNI(NewObjectArray, count, JNI(FindClass, "java/lang/String"), NULL);
    for (size_t i = COUNT_OF(CASES); i-- > 0;) {
        if (CASES[i].is_sized == are_sized) {
            JNI(SetObjectArrayElement, names, --count, JNI(NewStringUTF, CASES[i].name));
        }
    }
    return names;
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *loading_vm, void *reserved) {
    JNIEnv *env;
    vm = loading_vm;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10);
    natives = JNI(NewGlobalRef, JNI(FindClass, "Natives"));
    failure = JNI(NewGlobalRef, JNI(FindClass, "java/lang/IllegalStateException"));
    arrays = JNI(NewGlobalRef, JNI(FindClass, "java/util/Arrays"));
    number = JNI(GetFieldID, natives, "number", "I");
    reference = JNI(GetFieldID, natives, "reference", "Ljava/lang/Object;");
    total = JNI(GetStaticFieldID, natives, "total", "J");
    shared = JNI(GetStaticFieldID, natives, "shared", "Ljava/lang/Object;");
    constructor = JNI(GetMethodID, natives, "<init>", "()V");
    run = JNI(GetMethodID, JNI(FindClass, "java/lang/Runnable"), "run", "()V");
    plus = JNI(GetMethodID, natives, "plus", "(I)I");
    same = JNI(GetStaticMethodID, natives, "same", "(Ljava/lang/Object;)Ljava/lang/Object;");
    mix = JNI(GetStaticMethodID, natives, "mix", "(IJFDLjava/lang/Object;BCSZLjava/lang/String;)D");
    fail = JNI(GetStaticMethodID, natives, "fail", "()V");
    return JNI_VERSION_10;
}
