#include "runtime/class_builder.h"

#include "base/flags.h"
#include "object/intrinsics.h"
#include "object/member_index.h"
#include "object/well_known.h"
#include "runtime/class_keys.h"
#include "runtime/field_layout.h"
#include "runtime/modules.h"
#include "runtime/resolution.h"
#include "runtime/selection.h"
#include "runtime/subtype_tables.h"

#include <string.h>

static MetaOffset copy_to_metaspace(MetaArena *arena, const void *bytes, size_t size) {
    return meta_offset(memcpy(meta_allocate(arena, META_FIXED, size), bytes, size));
}

static Class *allocate_record(const Definition *definition, const ClassFile *file, const Class *super) {
    size_t entry_count = super == NULL || (file->access & ACCESS_INTERFACE) != 0 ? 0 : super->virtual_count;
    for (uint32_t i = 0; i < file->method_count; i++) {
        entry_count += (file->methods[i].access & (ACCESS_STATIC | ACCESS_PRIVATE)) == 0;
    }
    bool unloads_alone = definition->is_hidden && !definition->is_strong;
    MetaArena *arena = unloads_alone ? allocate_zeroed(sizeof(MetaArena)) : &definition->loader->arena;
    Class *class = meta_allocate(arena, META_RECORD, sizeof(Class) + entry_count * sizeof(MetaOffset));
    class_state(class)->arena = arena;
    return class;
}

static void index_bootstrap_methods(Class *class, uint32_t position) {
    const uint8_t *row = meta_address(class->file + position);
    uint16_t count = read_u16(row);
    row += 2;
    MetaOffset *rows = meta_allocate(class_state(class)->arena, META_FIXED, count * sizeof(MetaOffset));
    for (uint32_t i = 0; i < count; i++) {
        rows[i] = meta_offset(row);
        row += 4 + 2 * read_u16(row + 2);
    }
    class->bootstrap_methods = meta_offset(rows);
}

static void keep_file(Class *class, const Definition *definition, const ClassFile *file) {
    // The boot image has copies of the parts that are read often, and keeps them apart from the files.
    static MetaArena boot_files;
    MetaArena *arena = class_state(class)->arena;
    bool may_be_saved = arena == &boot_loader.arena || definition_is_from_image(definition);
    class->file = copy_to_metaspace(may_be_saved ? &boot_files : arena, file->pool.bytes, file->length);
    class->file_length = file->length;
    class->constant_offsets = copy_to_metaspace(arena, file->pool.offsets, file->pool.count * sizeof(int32_t));
    class->constant_count = (uint16_t)file->pool.count;
    class->this_index = file->this_index;
    class->attributes = class->file + file->attributes;
    class->access = file->access;
    class->major_version = file->major_version;
    class->minor_version = file->minor_version;
    if (file->bootstrap_methods != 0) {
        index_bootstrap_methods(class, file->bootstrap_methods);
    }
}

static void set_name(Class *class, const Definition *definition, const Symbol *name) {
    class->hash = name->hash;
    if (definition->is_hidden) {
        SCOPED_ARENA(arena);
        const char *unique_name = arena_format(&arena, "%s+0x%016zx", name->text, (size_t)(uintptr_t) class);
        name = symbol_create_private(class_state(class)->arena, unique_name);
    } else {
        symbol_give(class_state(class)->arena, symbol_retain(name));
    }
    class->name = meta_offset(name);
}

static void set_supertypes(Class *class, const Supertypes *supertypes) {
    const Class *super = supertypes->super;
    class->super = meta_offset_or_none(super);
    class->depth = supertypes_depth(supertypes);
    class->interface_count = supertypes->interface_count;
    if (class->interface_count != 0) {
        MetaOffset *interfaces =
            meta_allocate(class_state(class)->arena, META_FIXED, class->interface_count * sizeof(MetaOffset));
        for (uint32_t i = 0; i < class->interface_count; i++) {
            interfaces[i] = meta_offset(supertypes->interfaces[i]);
        }
        class->interfaces = meta_offset(interfaces);
    }
    subtype_tables_build(class, super, supertypes->interfaces, class->interface_count, !class_is_interface(class));
}

static Field describe_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
    return (Field){.name = meta_offset(name),
                   .descriptor = meta_offset(descriptor),
                   .holder = meta_offset(class),
                   .access = ACCESS_PRIVATE,
                   .type = type_from_letter(descriptor->text[0])};
}

static void build_fields(Class *class, const ClassFile *file, const SpecialClass *special) {
    size_t injected_count = special == NULL ? 0 : special->injected_field_count;
    class->field_count = file->field_count + (uint32_t)injected_count;
    MetaArena *arena = class_state(class)->arena;
    Field *fields = meta_allocate(arena, META_FIXED, class->field_count * sizeof(Field));
    class->fields = meta_offset(fields);
    for (uint32_t i = 0; i < file->field_count; i++) {
        const MemberInfo *info = &file->fields[i];
        fields[i] =
            describe_field(class, class_symbol(class, info->name_index), class_symbol(class, info->descriptor_index));
        fields[i].attributes = class->file + info->attributes;
        fields[i].access = info->access;
        fields[i].annotations = info->annotations;
        fields[i].constant_value = info->constant_value;
        class->has_constant_fields |= info->constant_value != 0 && field_is_static(&fields[i]);
    }
    for (size_t i = 0; i < injected_count; i++) {
        const struct InjectedField *injected = &special->injected_fields[i];
        fields[file->field_count + i] =
            describe_field(class, symbol_from(injected->name), symbol_from(injected->descriptor));
    }
    class->field_index = member_index_create(arena, &fields->name, sizeof(Field), class->field_count);
}

static void describe_method(const Class *class, const MemberInfo *info, Method *method) {
    const Symbol *name = class_symbol(class, info->name_index);
    method_describe(method, class, name, class_symbol(class, info->descriptor_index), info->access);
    method->attributes = class->file + info->attributes;
    method->annotations = info->annotations;
    if (name->text[0] == '<') {
        method->flags = name->text[1] == 'i' ? METHOD_CONSTRUCTOR : METHOD_CLASS_INITIALIZER;
    }
    if (info->code != 0) {
        const uint8_t *body = meta_address(class->file + info->code);
        method->bytecode = meta_offset(body + CODE_HEADER_SIZE);
        method->max_stack = read_u16(body);
        method->max_locals = read_u16(body + 2);
        method->code_length = (uint16_t)read_u32(body + 4);
    }
}

static void build_methods(Class *class, const ClassFile *file) {
    MetaArena *arena = class_state(class)->arena;
    Method *methods = meta_allocate(arena, META_RECORD, file->method_count * sizeof(Method));
    class->methods = meta_offset(methods);
    class->method_count = file->method_count;
    for (uint32_t i = 0; i < file->method_count; i++) {
        describe_method(class, &file->methods[i], &methods[i]);
        if (class_is_interface(class) && (methods[i].access & (ACCESS_STATIC | ACCESS_ABSTRACT)) == 0) {
            class->flags |= CLASS_DECLARES_DEFAULTS;
        }
    }
    class->method_index = member_index_create(arena, &methods->name, sizeof(Method), class->method_count);
    const Method *initializer = class_declared_method(class, symbol_from("<clinit>"), symbol_from("()V"));
    class->initializer = initializer != NULL && method_is_static(initializer) ? meta_offset(initializer) : 0;
}

// A finalize() that only returns, as Object's does, need not be run.
static void note_finalizer(Class *class) {
    const Method *finalize = class_declared_method(class, symbol_from("finalize"), symbol_from("()V"));
    if (finalize != NULL && !method_is_static(finalize)) {
        class->flags &= ~CLASS_HAS_FINALIZER;
        class->flags |= finalize->code_length == 1 ? 0 : CLASS_HAS_FINALIZER;
    }
}

static bool is_record(const Class *class) {
    return (class->access & ACCESS_FINAL) != 0 && class->super != 0 &&
           strcmp(class_name(class_super(class)), "java/lang/Record") == 0 &&
           class_attribute(class, "Record").body != NULL;
}

static void set_kind_and_flags(Class *class, const Definition *definition, const SpecialClass *special) {
    enum {
        INHERITED = CLASS_HAS_FINALIZER | CLASS_MAGIC_ACCESSOR | CLASS_METHOD_ACCESSOR | CLASS_CONSTRUCTOR_ACCESSOR
    };
    const Class *super = class_super(class);
    if (super != NULL) {
        class->kind = super->kind;
        class->flags = super->flags & INHERITED;
    }
    if (special != NULL) {
        class->kind = special->kind == CLASS_INSTANCE ? class->kind : special->kind;
        class->flags |= special->flags;
    }
    bool is_boot = definition->loader == &boot_loader;
    bool verifies = is_boot || definition_is_from_image(definition) ? flags.verify_local : flags.verify_remote;
    if (!verifies || definition->is_generated || (class->flags & CLASS_MAGIC_ACCESSOR) != 0) {
        class->flags |= CLASS_TRUSTED;
    }
    class->flags |= definition->is_hidden ? CLASS_HIDDEN | CLASS_TRUSTS_FINALS : 0;
    class->flags |= definition_is_from_image(definition) || (is_boot && definition->is_hidden) ? CLASS_FROM_JDK : 0;
    class->flags |= is_record(class) ? CLASS_RECORD | CLASS_TRUSTS_FINALS : 0;
    if (is_boot && jdk_hooks.package_trusts_finals(class_state(class)->package->name->text)) {
        class->flags |= CLASS_TRUSTS_FINALS;
    }
    if (well_known.cloneable != NULL && class_is_subtype(class, well_known.cloneable)) {
        class->flags |= CLASS_CLONEABLE;
    }
}

void class_create_state(Class *class, Loader *loader, MetaArena *arena) {
    ClassState *state = class_state(class);
    state->loader = loader;
    state->arena = arena;
    state->package = package_for_class(loader, symbol_at(class->package_name));
    state->resolved = meta_offset(meta_allocate(arena, META_RUN, class->constant_count * sizeof(uint32_t)));
    // This entry is the only way to name a hidden class.
    atomic_store_explicit(resolved_word(class, class->this_index), meta_offset(class), memory_order_relaxed);
}

Class *class_build(const Definition *definition, const Symbol *name, const ClassFile *file,
                   const Supertypes *supertypes, const SpecialClass *special) {
    Class *class = allocate_record(definition, file, supertypes->super);
    keep_file(class, definition, file);
    class->package_name = meta_offset(symbol_give(class_state(class)->arena, package_name_of(name)));
    class_create_state(class, definition->loader, class_state(class)->arena);
    set_name(class, definition, name);
    set_supertypes(class, supertypes);
    set_kind_and_flags(class, definition, special);
    build_fields(class, file, special);
    fields_lay_out(class, (file->annotations & ANNOTATION_CONTENDED) != 0);
    build_methods(class, file);
    selection_build_virtual_table(class);
    note_finalizer(class);
    class->key = class_compute_key(class, definition->key);
    if (definition->loader == &boot_loader && !definition->is_hidden) {
        intrinsics_assign(class);
    }
    atomic_store_explicit(&class_state(class)->nest_host, meta_offset_or_none(definition->nest_host),
                          memory_order_relaxed);
    return class;
}

Class *class_outline(MetaArena *scratch, const Definition *definition, const Symbol *name, const ClassFile *file,
                     const Class *super) {
    Class *class = meta_allocate(scratch, META_RECORD, sizeof(Class));
    SCOPED_SYMBOL(package_name, package_name_of(name));
    ClassState *state = class_state(class);
    state->loader = definition->loader;
    state->arena = scratch;
    state->package = package_for_class(definition->loader, package_name);
    set_name(class, definition, name);
    class->access = file->access;
    class->flags =
        (definition->is_hidden ? CLASS_HIDDEN : 0) | (super == NULL ? 0 : super->flags & CLASS_MAGIC_ACCESSOR);
    return class;
}

// The file is kept, and its index is seldom larger. A short file can inherit a long table.
size_t class_expected_size(const ClassFile *file, const Class *super) {
    return ((size_t)2 * file->length) + (super == NULL ? 0 : super->virtual_count * sizeof(MetaOffset));
}
