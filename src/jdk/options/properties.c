#include "jdk/options/properties.h"

#include "base/flags.h"
#include "jdk/options/option_sources.h"

#include <stdlib.h>
#include <string.h>

#define SYSTEM_LIBRARY_PATH                                                                                 \
    "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:" \
    "/usr/lib/jni:/lib:/usr/lib"

const char *jdk_home;
StringList properties;

void property_set(const char *key, const char *value) {
    VECTOR_PUSH(&options.arena, &properties, key);
    VECTOR_PUSH(&options.arena, &properties, value);
}

void property_add_numbered(const char *prefix, const char *value) {
    unsigned number = 0;
    for (uint32_t end = properties.count; end > 0 && number == 0; end -= 2) {
        const char *last = option_after(properties.items[end - 2], prefix);
        number = last == NULL ? 0 : 1 + (unsigned)strtoul(last, NULL, 10);
    }
    property_set(arena_format(&options.arena, "%s%u", prefix, number), value);
}

const char *property_get(const char *key) {
    for (uint32_t end = properties.count; end > 0; end -= 2) {
        if (strcmp(properties.items[end - 2], key) == 0) {
            return properties.items[end - 1];
        }
    }
    return NULL;
}

void properties_set_defaults(const char *java_home) {
    // An embedding program may try again after its options were refused.
    properties = (StringList){0};
    options = (Options){.arena = options.arena};
    jdk_home = java_home;
    property_set("java.home", java_home);
    property_set("sun.boot.library.path", arena_format(&options.arena, "%s/lib", java_home));
    const char *user_path = getenv("LD_LIBRARY_PATH");
    property_set("java.library.path", user_path == NULL
                                          ? SYSTEM_LIBRARY_PATH
                                          : arena_format(&options.arena, "%s:%s", user_path, SYSTEM_LIBRARY_PATH));
    const char *class_path = getenv("CLASSPATH");
    property_set("java.class.path", class_path == NULL ? "" : class_path);
}

static const char *execution_mode(void) {
    if (!flags.use_compiler) {
        return "interpreted mode";
    }
    return flags.compile_everything ? "compiled mode" : "mixed mode";
}

void properties_set_fixed(void) {
    property_set("java.vm.specification.name", "Java Virtual Machine Specification");
    property_set("java.vm.specification.vendor", "Oracle Corporation");
    property_set("java.vm.specification.version", "17");
    property_set("java.vm.name", VM_NAME);
    property_set("java.vm.version", VM_VERSION);
    property_set("java.vm.vendor", "The Cortado project");
    property_set("java.vm.info", execution_mode());
    property_set("jdk.debug", "release");
    if (flags.use_compiler) {
        property_set("sun.management.compiler", VM_NAME " compiler");
    }
}
