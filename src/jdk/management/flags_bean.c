// The flags of HotSpotDiagnosticMXBean.
#include "jdk/management/interface.h"
#include "jdk/options/vm_flags.h"
#include "jdk/values.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

#include <inttypes.h>
#include <string.h>

enum { MANAGED_BOOLEAN = 1, MANAGED_STRING, MANAGED_LONG, MANAGED_DOUBLE };
enum { PROPERTY_WRITABLE = 1, PROPERTY_EXTERNAL = 2 };

static VmFlag *find_flag(Ref name) {
    SCOPED_ARENA(arena);
    const char *text = string_to_utf8(&arena, name);
    VmFlag *flag = vm_flag_find(text, strlen(text));
    return flag != NULL && vm_flag_is_unlocked(flag) ? flag : NULL;
}

jobjectArray management_flag_names(JNIEnv *env) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    size_t total;
    const VmFlag *all = vm_flags_all(&total);
    const char **names = ARENA_NEW(&arena, const char *, total);
    size_t count = 0;
    for (size_t i = 0; i < total; i++) {
        if (vm_flag_is_unlocked(&all[i])) {
            names[count++] = all[i].name;
        }
    }
    return jni_local(self, string_array_from(self, names, count));
}

static void describe_value(Thread *self, const VmFlag *flag, ManagedFlag *result) {
    switch (flag->type) {
    case FLAG_TYPE_Boolean:
        result->type = MANAGED_BOOLEAN;
        result->value.z = *(const FlagBoolean *)flag->value;
        break;
    case FLAG_TYPE_Integer:
    case FLAG_TYPE_Size:
        result->type = MANAGED_LONG;
        result->value.j = *(const FlagInteger *)flag->value;
        break;
    case FLAG_TYPE_Real:
        result->type = MANAGED_DOUBLE;
        result->value.d = *(const FlagReal *)flag->value;
        break;
    default: {
        const char *text = *(const FlagString *)flag->value;
        result->type = MANAGED_STRING;
        result->value.l = text == NULL ? NULL : jni_local(self, string_from(self, text));
    }
    }
}

static void describe_flag(Thread *self, const VmFlag *flag, ManagedFlag *result) {
    *result = (ManagedFlag){
        .name = jni_local(self, string_from(self, flag->name)),
        .origin = (jint)flag->origin,
        .properties = flag->kind == FLAG_KIND_MANAGEABLE ? PROPERTY_WRITABLE | PROPERTY_EXTERNAL : 0,
    };
    if (result->name != NULL) {
        describe_value(self, flag, result);
    }
}

static jint describe_all(Thread *self, ManagedFlag *results, jint capacity) {
    size_t total;
    const VmFlag *all = vm_flags_all(&total);
    jint count = 0;
    for (size_t i = 0; i < total && count < capacity && !exception_is_pending(self); i++) {
        if (vm_flag_is_unlocked(&all[i])) {
            describe_flag(self, &all[i], &results[count++]);
        }
    }
    return count;
}

// An unknown name leaves its result without one.
static jint describe_named(Thread *self, Handle names, ManagedFlag *results, jint capacity) {
    jint count = 0;
    for (jint i = 0; i < capacity && i < array_length(handle_get(names)) && !exception_is_pending(self); i++) {
        Ref name = array_load_ref(handle_get(names), i);
        if (name == REF_NULL) {
            exception_raise(self, EXCEPTION_NULL_POINTER, "flag name is null.");
            break;
        }
        const VmFlag *flag = find_flag(name);
        results[i].name = NULL;
        if (flag != NULL) {
            describe_flag(self, flag, &results[i]);
            count++;
        }
    }
    return count;
}

jint management_get_flags(JNIEnv *env, jobjectArray names, ManagedFlag *results, jint count) {
    VM_ENTRY(self, env);
    jint found =
        names == NULL ? describe_all(self, results, count) : describe_named(self, jni_handle(names), results, count);
    return exception_is_pending(self) ? 0 : found;
}

static bool store_value(VmFlag *flag, jvalue value) {
    SCOPED_ARENA(arena);
    switch (flag->type) {
    case FLAG_TYPE_Boolean:
        return vm_flag_set(flag, value.z ? "true" : "false", FLAG_ORIGIN_MANAGEMENT);
    case FLAG_TYPE_Integer:
    case FLAG_TYPE_Size:
        return vm_flag_set(flag, arena_format(&arena, "%" PRId64, (int64_t)value.j), FLAG_ORIGIN_MANAGEMENT);
    case FLAG_TYPE_Real:
        *(FlagReal *)flag->value = value.d;
        flag->origin = FLAG_ORIGIN_MANAGEMENT;
        return true;
    default:
        return value.l != NULL && vm_flag_set(flag, string_to_utf8(&arena, jni_ref(value.l)), FLAG_ORIGIN_MANAGEMENT);
    }
}

void management_set_flag(JNIEnv *env, jstring name, jvalue value) {
    VM_ENTRY(self, env);
    VmFlag *flag = name == NULL ? NULL : find_flag(jni_ref(name));
    if (flag == NULL || flag->kind != FLAG_KIND_MANAGEABLE) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "only 'writeable' flags can be set");
    } else if (!store_value(flag, value)) {
        exception_raise(self, EXCEPTION_ILLEGAL_ARGUMENT, "%s error: wrong value format.", flag->name);
    }
}
