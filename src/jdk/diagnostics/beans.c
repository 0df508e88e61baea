#include "jdk/diagnostics/beans.h"

#include "jdk/diagnostics/commands.h"
#include "jdk/diagnostics/heap_dump.h"
#include "jdk/entry.h"
#include "jdk/platform_strings.h"
#include "jdk/values.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

#include <errno.h>
#include <string.h>

// Both are laid out as libmanagement_ext reads them.
struct CommandDescription {
    const char *name;
    const char *description;
    const char *impact;
    const char *permission_class;
    const char *permission_name;
    const char *permission_action;
    jint argument_count;
    jboolean is_enabled;
};

struct ArgumentDescription {
    const char *name;
    const char *description;
    const char *type;
    const char *default_value;
    jboolean is_mandatory;
    jboolean is_option;
    jboolean is_repeatable;
    jint position;
};

jint management_dump_heap(JNIEnv *env, jstring path, jboolean only_live UNUSED) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    SCOPED_TEXT(report);
    const char *file = string_to_platform(self, &arena, jni_ref(path));
    if (file == NULL) {
        return JNI_ERR;
    }
    if (!heap_dump(self, file, 0, &report)) {
        exception_raise(self, EXCEPTION_IO, "%s", strerror(errno));
        return JNI_ERR;
    }
    return JNI_OK;
}

jobjectArray management_command_names(JNIEnv *env) {
    VM_ENTRY(self, env);
    const char *names[command_count];
    for (size_t i = 0; i < command_count; i++) {
        names[i] = commands[i].name;
    }
    return jni_local(self, string_array_from(self, names, command_count));
}

void management_describe_commands(JNIEnv *env, jobjectArray names, CommandDescription *descriptions) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    for (int32_t i = 0; i < array_length(jni_ref(names)); i++) {
        const Command *command = command_find(self, string_to_utf8(&arena, array_load_ref(jni_ref(names), i)));
        if (command == NULL) {
            return;
        }
        descriptions[i] = (CommandDescription){
            .name = command->name,
            .description = command->description,
            .impact = "May stop all threads",
            .permission_class = "java.lang.management.ManagementPermission",
            .permission_name = "control",
            .argument_count = command->usage[0] != '\0',
            .is_enabled = true,
        };
    }
}

// A command that takes words is described as having one repeatable argument.
void management_describe_arguments(JNIEnv *env, jstring name, ArgumentDescription *description) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    const Command *command = command_find(self, string_to_utf8(&arena, jni_ref(name)));
    if (command != NULL && command->usage[0] != '\0') {
        *description = (ArgumentDescription){
            .name = "words", .description = command->usage, .type = "STRING SET", .is_repeatable = true};
    }
}

jstring management_run_command(JNIEnv *env, jstring line) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    SCOPED_TEXT(answer);
    if (!command_run_script(self, string_to_utf8(&arena, jni_ref(line)), &answer)) {
        return NULL;
    }
    return jni_local(self, string_from_utf8(self, text_string(&answer), answer.length));
}

// The notices would tell of new commands, and there never are any.
void management_enable_command_notices(JNIEnv *env UNUSED, jboolean is_enabled UNUSED) {
}
