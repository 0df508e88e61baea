#include "jdk/options/options.h"

#include "jdk/options/implied_flags.h"
#include "jdk/options/option_table.h"
#include "jdk/options/properties.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

enum { MIN_STACK_KIB = 136 };

Options options;

static void print_line(const char *prefix, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
static void print_line(const char *prefix, const char *format, va_list arguments) {
    SCOPED_TEXT(line);
    text_format_list(&line, format, arguments);
    fprintf(stderr, "%s%s\n", prefix, text_string(&line));
}

bool options_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
    return false;
}

void options_warning(const char *format, ...) {
    if (flags.print_warnings) {
        va_list arguments;
        va_start(arguments, format);
        print_line(VM_NAME " warning: ", format, arguments);
        va_end(arguments);
    }
}

void options_append_boot_path(const char *path) {
    const char *earlier = options.boot_path_append;
    options.boot_path_append = earlier == NULL ? path : arena_format(&options.arena, "%s:%s", earlier, path);
    property_set("jdk.boot.class.path.append", options.boot_path_append);
}

// The launcher passes these for itself.
static bool is_users_own(const Option *option) {
    return option_after(option->text, "-Djava.class.path") == NULL &&
           option_after(option->text, "-Dsun.java.command") == NULL &&
           option_after(option->text, "-Dsun.java.launcher") == NULL;
}

// The last mention of a boolean flag that governs how all options are read, wherever it stands.
static bool early_flag(const OptionList *list, const char *name, bool value) {
    for (uint32_t i = 0; i < list->count; i++) {
        const char *setting = option_after(list->items[i].text, "-XX:");
        if (setting != NULL && setting[0] != '\0' && strcmp(setting + 1, name) == 0) {
            value = setting[0] == '+';
        }
    }
    return value;
}

static void raise_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    }
}

static jint apply_all(const OptionList *list) {
    bool echoes_flags = early_flag(list, "PrintVMOptions", false);
    for (uint32_t i = 0; i < list->count; i++) {
        const Option *option = &list->items[i];
        const char *setting = option_after(option->text, "-XX:");
        if (echoes_flags && setting != NULL) {
            printf("VM option '%s'\n", setting);
            fflush(stdout);
        }
        jint status = option_table_apply(option);
        if (status != JNI_OK) {
            return status;
        }
        if (is_users_own(option)) {
            VECTOR_PUSH(&options.arena, &options.arguments,
                        option->origin == FLAG_ORIGIN_FILE ? setting : option->text);
        }
    }
    return JNI_OK;
}

jint options_read(const JavaVMInitArgs *arguments) {
    OptionList list = {0};
    if (!option_sources_gather(&options.arena, arguments, &list)) {
        return JNI_ERR;
    }
    options.ignores_unrecognized = early_flag(&list, "IgnoreUnrecognizedVMOptions", arguments->ignoreUnrecognized);
    jint status = apply_all(&list);
    if (status != JNI_OK) {
        return status;
    }
    if (flags.thread_stack_kib != 0 && flags.thread_stack_kib < MIN_STACK_KIB) {
        printf("\nThe Java thread stack size specified is too small. Specify at least %dk\n", MIN_STACK_KIB);
        fflush(stdout);
        return JNI_ERR;
    }
    if (flags.management_server) {
        property_add_numbered("jdk.module.addmods.", "jdk.management.agent");
    }
    if (flags.raise_file_limit) {
        raise_file_limit();
    }
    if (options.arguments.count != 0) {
        implied_flags_apply();
    }
    properties_set_fixed();
    return JNI_OK;
}

void options_append_arguments(Text *out) {
    for (uint32_t i = 0; i < options.arguments.count; i++) {
        text_format(out, "%s%s", i == 0 ? "" : " ", options.arguments.items[i]);
    }
}
