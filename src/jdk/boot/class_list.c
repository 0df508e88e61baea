#include "jdk/boot/class_list.h"

#include "runtime/exceptions.h"
#include "runtime/loading.h"
#include "runtime/modules.h"
#include "runtime/profile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define METHOD_MARK "@method "

static const Symbol *take_word(const char **text) {
    size_t length = strcspn(*text, " \r\n");
    const Symbol *word = symbol_intern(*text, length);
    *text += length + ((*text)[length] == ' ');
    return word;
}

static void add_method(BootSet *boot, const Class *class, const char *words) {
    const Symbol *name = take_word(&words);
    Method *method = class_declared_method(class, name, take_word(&words));
    if (method != NULL && method->bytecode != 0) {
        char *rest = NULL;
        BootMethod added = {.method = method, .calls = (uint32_t)strtoul(words, &rest, 10)};
        added.loops = (uint32_t)strtoul(rest, NULL, 10);
        VECTOR_PUSH(NULL, &boot->methods, added);
    }
}

// Returns the class if it has been added to `boot`.
static Class *load_class(Thread *self, BootSet *boot, const char *words) {
    const Symbol *name = take_word(&words);
    Class *class = class_load_or_null(self, &boot_loader, name);
    // The other loaders run Java code, so they are asked only for what is theirs.
    for (Loader *loader = boot_loader.next; loader != NULL && !exception_is_pending(self); loader = loader->next) {
        if (package_find(loader, package_name_of(name)) != NULL) {
            class = class_load_or_null(self, loader, name);
        }
    }
    exception_take(self);
    if (boot == NULL || class == NULL || class_is_array(class) || class_module(class) != java_base_module) {
        return NULL;
    }
    VECTOR_PUSH(NULL, &boot->classes, class);
    return class;
}

void class_list_load(Thread *self, const char *path, BootSet *boot) {
    FILE *list = path == NULL ? NULL : fopen(path, "re");
    if (list == NULL) {
        return;
    }
    char *line = NULL;
    size_t capacity = 0;
    for (const Class *added = NULL; getline(&line, &capacity, list) > 0;) {
        if (strchr("#@", line[0]) == NULL) {
            added = load_class(self, boot, line);
        } else if (added != NULL && strncmp(line, METHOD_MARK, strlen(METHOD_MARK)) == 0) {
            add_method(boot, added, line + strlen(METHOD_MARK));
        }
    }
    free(line);
    fclose(list);
}

static void write_class(FILE *list, const Class *class) {
    fprintf(list, "%s\n", class_name(class));
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = class_method(class, i);
        const MethodProfile *profile = profile_find(method);
        if (profile != NULL && profile_call_count(profile) != 0) {
            fprintf(list, METHOD_MARK "%s %s %u %u\n", method_name(method), method_descriptor(method),
                    profile_call_count(profile), profile_loop_count(profile));
        }
    }
}

void class_list_write(const char *path) {
    ClassList newest_first = class_image_candidates();
    FILE *list = fopen(path, "we");
    for (uint32_t i = newest_first.count; list != NULL && i-- > 0;) {
        write_class(list, newest_first.items[i]);
    }
    free(newest_first.items);
    if (list == NULL || fclose(list) != 0) {
        fprintf(stderr, "Cortado: cannot write %s: %s\n", path, strerror(errno));
    }
}
