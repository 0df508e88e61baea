// Which classes have their assertions on, according to -ea, -da, -esa and -dsa.
#include "jdk/entry.h"
#include "jdk/options/options.h"
#include "jdk/values.h"
#include "runtime/allocation.h"
#include "runtime/loader.h"
#include "runtime/names.h"

#include <string.h>

static JdkClass directives_class = {.name = "java/lang/AssertionStatusDirectives"};

// How closely the rule fits the class: 0 if not at all. A class's name beats any package, and a package its parents.
static size_t closeness(const AssertionRule *rule, const char *name) {
    size_t length = strlen(rule->name);
    if (!rule->is_package) {
        return strcmp(rule->name, name) == 0 ? SIZE_MAX : 0;
    }
    if (length == 0) {
        return strchr(name, '.') == NULL;
    }
    return strncmp(rule->name, name, length) == 0 && name[length] == '.' ? length : 0;
}

JNIEXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv *env, jclass receiver UNUSED, jclass mirror) {
    VM_ENTRY(self, env);
    const Class *class = jni_class(mirror);
    if (class_is_array(class) || class_is_primitive(class)) {
        return false;
    }
    SCOPED_ARENA(arena);
    const char *name = options.assertion_rules.count == 0 ? NULL : external_class_name(&arena, class);
    bool is_enabled = class_loader(class) == &boot_loader ? options.system_assertions : options.user_assertions;
    size_t best = 1;
    for (uint32_t i = 0; i < options.assertion_rules.count; i++) {
        const AssertionRule *rule = &options.assertion_rules.items[i];
        size_t fit = closeness(rule, name);
        if (fit >= best) {
            best = fit;
            is_enabled = rule->is_enabled;
        }
    }
    return is_enabled;
}

static bool fill_rules(Thread *self, Handle directives, bool for_packages, JdkField *names_field,
                       JdkField *enabled_field) {
    SCOPED_ARENA(arena);
    StringList names = {0};
    uint8_t *enabled = ARENA_NEW(&arena, uint8_t, options.assertion_rules.count);
    for (uint32_t i = 0; i < options.assertion_rules.count; i++) {
        const AssertionRule *rule = &options.assertion_rules.items[i];
        if (rule->is_package == for_packages) {
            enabled[names.count] = rule->is_enabled;
            VECTOR_PUSH(&arena, &names, rule->name);
        }
    }
    if (!fill_field(self, directives, names_field, string_array_from(self, names.items, names.count)) ||
        !fill_field(self, directives, enabled_field, array_new_primitive(self, TYPE_BOOLEAN, (int32_t)names.count))) {
        return false;
    }
    memcpy(array_elements(jdk_get(handle_get(directives), enabled_field)), enabled, names.count);
    return true;
}

JNIEXPORT jobject JVM_AssertionStatusDirectives(JNIEnv *env, jclass receiver UNUSED) {
    static JdkField classes = {.class = &directives_class, .name = "classes"};
    static JdkField class_enabled = {.class = &directives_class, .name = "classEnabled"};
    static JdkField packages = {.class = &directives_class, .name = "packages"};
    static JdkField package_enabled = {.class = &directives_class, .name = "packageEnabled"};
    static JdkField default_status = {.class = &directives_class, .name = "deflt"};
    VM_ENTRY(self, env);
    Handle directives = handle_new(self, jdk_new(self, &directives_class));
    if (handle_get(directives) == REF_NULL || !fill_rules(self, directives, false, &classes, &class_enabled) ||
        !fill_rules(self, directives, true, &packages, &package_enabled)) {
        return NULL;
    }
    JDK_FIELD(bool, handle_get(directives), &default_status) = options.user_assertions;
    return jni_local(self, handle_get(directives));
}
