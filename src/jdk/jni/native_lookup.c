#include "jdk/jni/native_lookup.h"

#include "base/text.h"
#include "jdk/agents/agents.h"
#include "jdk/entry.h"
#include "jdk/lookup.h"
#include "runtime/exceptions.h"
#include "runtime/loader.h"
#include "runtime/names.h"
#include "runtime/strings.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

// The linker defines these. See VM_NATIVES.
extern const VmNativeTable __start_vm_natives[] __attribute__((visibility("hidden")));
extern const VmNativeTable __stop_vm_natives[] __attribute__((visibility("hidden")));

static JdkClass class_loader_class = {.name = "java/lang/ClassLoader"};
static JdkMethod find_native = {
    .class = &class_loader_class, .name = "findNative", .descriptor = "(Ljava/lang/ClassLoader;Ljava/lang/String;)J"};

static void *java_library;

bool native_lookup_open_java_library(const char *path, char *error, size_t error_size) {
    java_library = dlopen(path, RTLD_LAZY);
    if (java_library == NULL) {
        snprintf(error, error_size, "%s", dlerror());
    }
    return java_library != NULL;
}

void *native_lookup_in_java_library(const char *symbol) {
    return dlsym(java_library, symbol);
}

static VmNative find_vm_native(const Method *method) {
    const Class *holder = method_holder(method);
    if (class_loader(holder) != &boot_loader) {
        return NULL;
    }
    for (const VmNativeTable *table = __start_vm_natives; table < __stop_vm_natives; table++) {
        if (strcmp(table->class_name, class_name(holder)) != 0) {
            continue;
        }
        for (const VmNativeMethod *row = table->methods; row < table->methods_end; row++) {
            if (strcmp(row->name, method_name(method)) == 0 &&
                (row->descriptor == NULL || strcmp(row->descriptor, method_descriptor(method)) == 0)) {
                return row->function;
            }
        }
    }
    return NULL;
}

// Reads one UTF-16 unit of well-formed modified UTF-8.
static unsigned next_unit(const char **text) {
    unsigned lead = (uint8_t) * (*text)++;
    int followers = lead < 0x80 ? 0 : lead < 0xe0 ? 1 : 2;
    unsigned unit = followers == 0 ? lead : lead & (0x3fU >> followers);
    for (int i = 0; i < followers; i++) {
        unit = unit << 6 | (*(*text)++ & 0x3fU);
    }
    return unit;
}

// Appends the text up to `end` as the JNI specification escapes it. Returns false if a part of it starts with a digit
// that would read as an escape: such a method has no C name.
static bool append_escaped(Text *name, const char *text, const char *end) {
    static const char escaped[] = "_;[";
    bool starts_part = true;
    while (text < end) {
        unsigned unit = next_unit(&text);
        if (starts_part && unit >= '0' && unit <= '3') {
            return false;
        }
        starts_part = unit == '/';
        if ((unit >= '0' && unit <= '9') || (unit >= 'a' && unit <= 'z') || (unit >= 'A' && unit <= 'Z')) {
            text_append_bytes(name, text - 1, 1);
        } else if (unit == '/') {
            text_append(name, "_");
        } else if (unit == '_' || unit == ';' || unit == '[') {
            text_format(name, "_%d", 1 + (int)(strchr(escaped, (int)unit) - escaped));
        } else {
            text_format(name, "_0%04x", unit);
        }
    }
    return true;
}

static bool append_part(Text *name, const char *prefix, const char *text) {
    text_append(name, prefix);
    return append_escaped(name, text, text + strlen(text));
}

static bool append_parameters(Text *name, const char *descriptor) {
    text_append(name, "__");
    return append_escaped(name, descriptor + 1, descriptor_return_type(descriptor) - 1);
}

// Null if no library has the symbol, or if an exception is pending.
static void *find_symbol(Thread *self, const Loader *loader, const char *symbol) {
    if (loader == &boot_loader) {
        // The dynamic linker has a lock, whose holder may be running a library's constructor.
        thread_enter_native(self);
        void *function = native_lookup_in_java_library(symbol);
        thread_leave_native(self);
        if (function != NULL) {
            return function;
        }
    }
    HANDLE_SCOPE(self);
    Handle name = handle_new(self, string_from(self, symbol));
    if (exception_is_pending(self)) {
        return NULL;
    }
    void *function = (void *)jdk_call(self, &find_native, handle_new(self, loader->object), name).as_long;
    return function != NULL || exception_is_pending(self) ? function : agents_find_symbol(self, symbol);
}

// Tries the short name, and then the one that spells the parameters.
static void *find_jni_function(Thread *self, const Method *method) {
    const Class *holder = method_holder(method);
    SCOPED_TEXT(name);
    if (!append_part(&name, "Java_", class_name(holder)) || !append_part(&name, "_", method_name(method))) {
        return NULL;
    }
    void *function = find_symbol(self, class_loader(holder), text_string(&name));
    if (function == NULL && !exception_is_pending(self) && append_parameters(&name, method_descriptor(method))) {
        function = find_symbol(self, class_loader(holder), text_string(&name));
    }
    return function;
}

static void publish(Method *method, void *function) {
    // Release, paired with the engines' loads of native_function: they see is_vm_native, and the library's data.
    atomic_store_explicit(&method_state(method)->native_function, function, memory_order_release);
}

static bool bind_vm_native(Method *method) {
    VmNative function = find_vm_native(method);
    if (function != NULL) {
        method_state(method)->is_vm_native = true;
        publish(method, (void *)function);
    }
    return function != NULL;
}

bool native_bind(Thread *self, Method *method) {
    if (bind_vm_native(method)) {
        return true;
    }
    void *function = find_jni_function(self, method);
    if (function != NULL) {
        publish(method, function);
    } else if (!exception_is_pending(self)) {
        SCOPED_ARENA(arena);
        exception_raise(self, EXCEPTION_UNSATISFIED_LINK, "'%s'", external_method_name(&arena, method));
    }
    return function != NULL;
}

void native_register(Method *method, void *function) {
    if (!bind_vm_native(method)) {
        publish(method, function);
    }
}

void native_lookup_append_own(Text *out) {
    for (const VmNativeTable *table = __start_vm_natives; table < __stop_vm_natives; table++) {
        for (const VmNativeMethod *row = table->methods; row < table->methods_end; row++) {
            text_format(out, "%s.%s\n", table->class_name, row->name);
        }
    }
}
