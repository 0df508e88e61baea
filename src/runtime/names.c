#include "runtime/names.h"

#include "base/text.h"
#include "runtime/modules.h"
#include "runtime/strings.h"

#include <string.h>

static char *with_dots(Arena *arena, const char *name, size_t length) {
    char *copy = arena_copy_string(arena, name, length);
    for (char *slash = strchr(copy, '/'); slash != NULL; slash = strchr(slash, '/')) {
        *slash = '.';
    }
    return copy;
}

const char *external_name(Arena *arena, const char *internal_name) {
    return with_dots(arena, internal_name, strlen(internal_name));
}

const char *external_class_name(Arena *arena, const Class *class) {
    char *name = with_dots(arena, class_name(class), symbol_at(class->name)->length);
    if ((class_innermost_element(class)->flags & CLASS_HIDDEN) != 0) {
        *strrchr(name, '+') = '/';
    }
    return name;
}

static void append_type(Arena *arena, Text *text, const char *descriptor) {
    size_t dimensions = strspn(descriptor, "[");
    const char *element = descriptor + dimensions;
    text_append(text, *element == 'L' ? with_dots(arena, element + 1, strcspn(element + 1, ";"))
                                      : type_name(type_from_letter(*element)));
    for (size_t i = 0; i < dimensions; i++) {
        text_append(text, "[]");
    }
}

const char *external_type(Arena *arena, const char *descriptor) {
    SCOPED_TEXT(text);
    append_type(arena, &text, descriptor);
    return arena_copy_string(arena, text_string(&text), text.length);
}

static const char *external_parameters(Arena *arena, const char *method_descriptor) {
    SCOPED_TEXT(text);
    for (const char *type = method_descriptor + 1; *type != ')'; type = descriptor_skip(type)) {
        text_append(&text, text.length == 0 ? "" : ", ");
        append_type(arena, &text, type);
    }
    return arena_copy_string(arena, text_string(&text), text.length);
}

const char *external_signature(Arena *arena, const Class *holder, const char *name, const char *descriptor) {
    return arena_format(arena, "%s %s%s%s(%s)", external_type(arena, descriptor_return_type(descriptor)),
                        holder == NULL ? "" : external_class_name(arena, holder), holder == NULL ? "" : ".", name,
                        external_parameters(arena, descriptor));
}

const char *external_method_name(Arena *arena, const Method *method) {
    return external_signature(arena, method_holder(method), method_name(method), method_descriptor(method));
}

const char *external_class_kind(const Class *class) {
    if (class_is_interface(class)) {
        return "interface";
    }
    return (class->access & ACCESS_ABSTRACT) != 0 ? "abstract class" : "class";
}

static const char *loader_object_name(Arena *arena, Ref loader) {
    if (loader == REF_NULL) {
        return "'bootstrap'";
    }
    Ref name = object_load_ref(loader, well_known_offsets.loader_name_and_id);
    return name == REF_NULL ? external_class_name(arena, object_class(loader)) : string_to_utf8(arena, name);
}

const char *external_loader_name(Arena *arena, const Loader *loader) {
    return loader_object_name(arena, loader->object);
}

// The JDK's own modules all have its version, so it would tell the reader nothing.
static bool shows_version(const Module *module) {
    if (module->version == NULL) {
        return false;
    }
    const char *location = module->location == NULL ? "" : module->location->text;
    return strncmp(location, "jrt:/java.", strlen("jrt:/java.")) != 0 &&
           !(module->loader->is_privileged && strncmp(location, "jrt:/jdk.", strlen("jrt:/jdk.")) == 0);
}

static const char *module_whereabouts(Arena *arena, const Module *module, bool with_parent) {
    SCOPED_TEXT(text);
    if (module->name == NULL) {
        text_append(&text, "unnamed module");
    } else {
        text_format(&text, "module %s", module->name->text);
    }
    if (shows_version(module)) {
        text_format(&text, "@%s", module->version->text);
    }
    text_format(&text, " of loader %s", external_loader_name(arena, module->loader));
    if (with_parent && !module->loader->is_builtin) {
        Ref parent = object_load_ref(module->loader->object, well_known_offsets.loader_parent);
        text_format(&text, ", parent loader %s", loader_object_name(arena, parent));
    }
    return arena_copy_string(arena, text.bytes, text.length);
}

const char *class_whereabouts(Arena *arena, const Class *class, bool with_parent) {
    return arena_format(arena, "%s is in %s", external_class_name(arena, class),
                        module_whereabouts(arena, class_module(class), with_parent));
}

const char *classes_whereabouts(Arena *arena, const Class *first, const Class *second, bool with_parent) {
    if (class_module(first) != class_module(second)) {
        return arena_format(arena, "%s; %s", class_whereabouts(arena, first, with_parent),
                            class_whereabouts(arena, second, with_parent));
    }
    return arena_format(arena, "%s and %s are in %s", external_class_name(arena, first),
                        external_class_name(arena, second),
                        module_whereabouts(arena, class_module(first), with_parent));
}
