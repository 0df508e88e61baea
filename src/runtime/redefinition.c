#include "runtime/redefinition.h"

#include "base/flags.h"
#include "runtime/class_builder.h"
#include "runtime/class_links.h"
#include "runtime/compile_policy.h"
#include "runtime/compiled_code.h"
#include "runtime/engine.h"
#include "runtime/exceptions.h"
#include "runtime/linking.h"
#include "runtime/metadata_room.h"
#include "runtime/nests.h"
#include "runtime/resolution.h"
#include "thread/safepoint.h"

Class *class_current_version(const Class *class) {
    class = class_identity(class);
    mutex_lock(&links_lock);
    const ClassLinks *links = class_state(class)->links;
    Class *newest = links == NULL || links->newest_version == NULL ? (Class *)class : links->newest_version;
    mutex_unlock(&links_lock);
    return newest;
}

static Method *counterpart(const Method *method, const Class *class) {
    return class == method_holder(method)
               ? (Method *)method
               : class_declared_method(class, symbol_at(method->name), symbol_at(method->descriptor));
}

Method *method_current_version(const Method *method) {
    return counterpart(method, class_current_version(method_holder(method)));
}

Method *method_identity(const Method *method) {
    return counterpart(method, class_identity(method_holder(method)));
}

Method *method_previous_version(const Method *method) {
    mutex_lock(&links_lock);
    const ClassLinks *links = class_state(method_holder(method))->links;
    const Class *previous = links == NULL ? NULL : links->previous_version;
    mutex_unlock(&links_lock);
    return previous == NULL ? NULL : counterpart(method, previous);
}

static bool names(const ClassFile *file, uint16_t class_index, const Class *class) {
    if (class_index == 0 || class == NULL) {
        return class_index == 0 && class == NULL;
    }
    return utf8_is(constant_class_name(file->pool, class_index), class_name(class));
}

static bool has_same_supertypes(const ClassFile *file, const Class *class) {
    bool is_same =
        file->interface_count == class->interface_count && names(file, file->super_index, class_super(class));
    for (uint32_t i = 0; is_same && i < class->interface_count; i++) {
        is_same = names(file, read_u16(file->pool.bytes + file->interfaces + (size_t)2 * i), class_interface(class, i));
    }
    return is_same;
}

// The same for the same classes in any order. A NestHost attribute is a list without its count.
static uint64_t hash_class_list(ConstantPool pool, Attribute list, uint32_t start) {
    uint64_t hash = list.body != NULL;
    for (uint32_t at = start; list.body != NULL && at < list.length; at += 2) {
        Utf8 name = constant_class_name(pool, read_u16(list.body + at));
        hash += hash_bytes_64(name.bytes, name.length, 0);
    }
    return hash;
}

// A record's components are not compared: its fields are.
static uint64_t hash_fixed_attributes(ConstantPool pool, const uint8_t *attributes) {
    uint64_t hashes[] = {hash_class_list(pool, attribute_find(pool, attributes, "NestHost"), 0),
                         hash_class_list(pool, attribute_find(pool, attributes, "NestMembers"), 2),
                         hash_class_list(pool, attribute_find(pool, attributes, "PermittedSubclasses"), 2),
                         attribute_find(pool, attributes, "Record").body != NULL};
    return hash_bytes_64(hashes, sizeof hashes, 0);
}

static RedefinitionFault compare_headings(const ClassFile *file, const Class *class) {
    if (!names(file, file->this_index, class)) {
        return REDEFINITION_OTHER_NAME;
    }
    if (!has_same_supertypes(file, class)) {
        return REDEFINITION_OTHER_SUPERTYPES;
    }
    if (((file->access ^ class->access) & ~ACCESS_SUPER) != 0) {
        return REDEFINITION_OTHER_MODIFIERS;
    }
    bool is_same = hash_fixed_attributes(file->pool, file->pool.bytes + file->attributes) ==
                   hash_fixed_attributes(class_pool(class), meta_address(class->attributes));
    return is_same ? REDEFINITION_FITS : REDEFINITION_OTHER_ATTRIBUTES;
}

static RedefinitionFault compare_members(const Class *version, const Class *class) {
    for (uint32_t i = 0; i < MAX(class->field_count, version->field_count); i++) {
        const Field *old = class_field(class, i);
        const Field *new = class_field(version, i);
        if (class->field_count != version->field_count || old->name != new->name ||
            old->descriptor != new->descriptor || old->access != new->access) {
            return REDEFINITION_OTHER_FIELDS;
        }
    }
    for (uint32_t i = 0; i < version->method_count; i++) {
        const Method *method = class_method(version, i);
        const Method *old = counterpart(method, class);
        if (old == NULL || old->access != method->access) {
            return old == NULL ? REDEFINITION_METHOD_ADDED : REDEFINITION_OTHER_METHOD_MODIFIERS;
        }
    }
    return version->method_count == class->method_count ? REDEFINITION_FITS : REDEFINITION_METHOD_DELETED;
}

static Class *build_version(Arena *arena, Class *class, Class *nest_host, ClassBytes bytes, const ClassFile *file) {
    Supertypes supertypes = {class_super(class), ARENA_NEW(arena, Class *, class->interface_count),
                             class->interface_count};
    for (uint32_t i = 0; i < class->interface_count; i++) {
        supertypes.interfaces[i] = class_interface(class, i);
    }
    const Symbol *name = symbol_at(class->name);
    Definition definition = {.loader = class_loader(class),
                             .bytes = bytes,
                             .nest_host = nest_host,
                             .key = hash_bytes_64(bytes.bytes, bytes.length, class->key)};
    const SpecialClass *special = definition.loader == &boot_loader ? jdk_hooks.special_class(name) : NULL;
    Class *version = class_build(&definition, name, file, &supertypes, special);
    // The JDK's verifier for old files works through the mirror, and would see the original.
    version->flags |= CLASS_VERSION | (version->major_version < VERSION_JAVA_7 ? CLASS_TRUSTED : 0);
    atomic_store_explicit(resolved_word(version, version->this_index), meta_offset(class), memory_order_relaxed);
    return version;
}

static RedefinitionFault prepare(Thread *self, Class *class, ClassBytes bytes, Class **version) {
    SCOPED_ARENA(arena);
    ClassFileOptions options = {.privileged = class_loader(class)->is_privileged,
                                .allow_preview = flags.enable_preview};
    ClassFile file;
    ClassFileError error;
    if (!class_file_parse(&arena, bytes.bytes, bytes.length, &options, &file, &error)) {
        return error.kind == CLASS_FILE_VERSION_ERROR ? REDEFINITION_BAD_VERSION : REDEFINITION_BAD_FORMAT;
    }
    RedefinitionFault fault = compare_headings(&file, class);
    if (fault != REDEFINITION_FITS) {
        return fault;
    }
    if (!metadata_make_room(self, class_expected_size(&file, class_super(class)))) {
        return REDEFINITION_NO_ROOM;
    }
    Class *nest_host = class_link(self, class) ? class_nest_host(self, class) : NULL;
    if (nest_host == NULL) {
        return REDEFINITION_UNVERIFIABLE;
    }
    *version = build_version(&arena, class, nest_host, bytes, &file);
    fault = compare_members(*version, class);
    if (fault != REDEFINITION_FITS) {
        return fault;
    }
    mutex_lock(&classes_lock);
    loader_adopt(self, *version, class_mirror(class));
    mutex_unlock(&classes_lock);
    return class_link(self, *version) ? REDEFINITION_FITS : REDEFINITION_UNVERIFIABLE;
}

RedefinitionFault redefinition_prepare(Thread *self, Class *class, ClassBytes bytes, Class **version) {
    RedefinitionFault fault = prepare(self, class, bytes, version);
    exception_take(self);
    return fault;
}

// Native methods keep the functions that they are bound to.
static bool is_replaceable(const Method *method) {
    return method->bytecode != 0;
}

static void retire_methods(const Class *class) {
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = class_method(class, i);
        if (is_replaceable(method)) {
            method_set_compile_flag(method,
                                    COMPILE_REPLACED | COMPILE_NEVER | COMPILE_NEVER_OSR | COMPILE_NEVER_INLINE);
        }
    }
}

static void redirect_methods(const Class *class) {
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = class_method(class, i);
        if (is_replaceable(method)) {
            atomic_store_explicit(&method_state(method)->entry, engine.first_entry(method), memory_order_relaxed);
        }
    }
}

// With the world stopped, so no thread is between choosing a method's entry and storing it.
static void put_in_force(Class *version) {
    Class *class = class_identity(version);
    retire_methods(class);
    Class *previous = class_current_version(class);
    retire_methods(previous);
    atomic_store_explicit(&class_state(version)->status, CLASS_INITIALIZED, memory_order_relaxed);
    mutex_lock(&links_lock);
    class_links(class)->newest_version = version;
    class_links(version)->previous_version = previous;
    mutex_unlock(&links_lock);
    redirect_methods(class);
}

void redefinition_commit(Thread *self, Class *const *versions, size_t count) {
    safepoint_begin(self);
    for (size_t i = 0; i < count; i++) {
        put_in_force(versions[i]);
    }
    dependencies_mark_unheld();
    safepoint_end(self);
    dependencies_deoptimize_marked(self);
}
