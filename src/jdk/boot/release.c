#include "jdk/boot/release.h"

#include "jdk/lookup.h"
#include "object/well_known.h"
#include "runtime/jdk_hooks.h"
#include "runtime/loader.h"

#include <string.h>

typedef struct ReleaseClass {
    const char *name;
    Class **well_known; // May be null.
    SpecialClass special;
} ReleaseClass;

typedef struct ReleaseField {
    const char *class;
    const char *name;
    uint32_t *offset;
} ReleaseField;

static void note_class(Class *class);

static const struct InjectedField class_fields[] = {
    {"vmClass", "I"},
    {"vmSize", "I"},
    {"vmStaticReferenceCount", "I"},
    {"vmProtectionDomain", "Ljava/lang/Object;"},
    {"vmModifiers", "I"},
    {"vmSigners", "Ljava/lang/Object;"},
};
static const struct InjectedField record_fields[] = {{"vmRecord", "J"}};
static const struct InjectedField member_name_fields[] = {{"vmtarget", "I"}};

#define INJECT(fields) .injected_fields = (fields), .injected_field_count = COUNT_OF(fields)

// clang-format off
static const ReleaseClass release_classes[] = {
    {"java/lang/Class",                NULL, {.defined = note_class, .kind = CLASS_MIRROR, INJECT(class_fields)}},
    {"java/lang/ClassLoader",          NULL, {.defined = note_class, .kind = CLASS_LOADER, INJECT(record_fields)}},
    {"java/lang/Module",               NULL, {.defined = note_class, INJECT(record_fields)}},
    {"java/lang/String",               NULL, {.defined = note_class, .flags = CLASS_TRUSTS_FINALS}},
    {"java/lang/Thread",               NULL, {.defined = note_class}},
    {"java/lang/Throwable",            NULL, {.defined = note_class}},
    {"java/lang/ref/Reference",        NULL, {.defined = note_class}},
    {"java/lang/ref/SoftReference",    NULL, {.defined = note_class, .kind = CLASS_SOFT_REFERENCE}},
    {"java/lang/ref/WeakReference",    NULL, {.kind = CLASS_WEAK_REFERENCE}},
    {"java/lang/ref/FinalReference",   NULL, {.kind = CLASS_FINAL_REFERENCE}},
    {"java/lang/ref/PhantomReference", NULL, {.kind = CLASS_PHANTOM_REFERENCE}},
    {"java/lang/invoke/LambdaForm",    NULL, {.defined = note_class}},
    {"java/lang/invoke/MethodHandle",  &well_known.method_handle, {.defined = note_class}},
    {"java/lang/invoke/VarHandle",     &well_known.var_handle,    {.defined = note_class}},
    {"java/lang/invoke/CallSite",      &well_known.call_site,     {.defined = note_class}},
    {"java/lang/invoke/MemberName",    &well_known.member_name,   {.defined = note_class, INJECT(member_name_fields)}},
    {"java/lang/Boolean", NULL, {.flags = CLASS_TRUSTS_FINALS}},
    {"java/lang/Enum", NULL, {.flags = CLASS_TRUSTS_FINALS}},
    {"java/util/concurrent/atomic/AtomicIntegerFieldUpdater$AtomicIntegerFieldUpdaterImpl", NULL, {.flags = CLASS_TRUSTS_FINALS}},
    {"java/util/concurrent/atomic/AtomicLongFieldUpdater$CASUpdater", NULL, {.flags = CLASS_TRUSTS_FINALS}},
    {"java/util/concurrent/atomic/AtomicReferenceFieldUpdater$AtomicReferenceFieldUpdaterImpl", NULL, {.flags = CLASS_TRUSTS_FINALS}},
    {"jdk/internal/reflect/MagicAccessorImpl",       NULL, {.flags = CLASS_MAGIC_ACCESSOR}},
    {"jdk/internal/reflect/MethodAccessorImpl",      NULL, {.flags = CLASS_METHOD_ACCESSOR}},
    {"jdk/internal/reflect/ConstructorAccessorImpl", NULL, {.flags = CLASS_CONSTRUCTOR_ACCESSOR}},
};

static const ReleaseField release_fields[] = {
    {"java/lang/Class",               "vmClass",                &well_known_offsets.mirror_class},
    {"java/lang/Class",               "vmSize",                 &well_known_offsets.mirror_size},
    {"java/lang/Class",               "vmStaticReferenceCount", &well_known_offsets.mirror_static_reference_count},
    {"java/lang/Class",               "vmModifiers",            &well_known_offsets.mirror_modifiers},
    {"java/lang/Class",               "vmProtectionDomain",     &well_known_offsets.mirror_protection_domain},
    {"java/lang/Class",               "classLoader",            &well_known_offsets.mirror_loader},
    {"java/lang/Class",               "module",                 &well_known_offsets.mirror_module},
    {"java/lang/Class",               "componentType",          &well_known_offsets.mirror_component},
    {"java/lang/Class",               "classData",              &well_known_offsets.mirror_class_data},
    {"java/lang/String",              "value",                  &well_known_offsets.string_value},
    {"java/lang/String",              "coder",                  &well_known_offsets.string_coder},
    {"java/lang/Throwable",           "detailMessage",          &well_known_offsets.throwable_message},
    {"java/lang/Throwable",           "cause",                  &well_known_offsets.throwable_cause},
    {"java/lang/ClassLoader",         "vmRecord",               &well_known_offsets.loader_record},
    {"java/lang/ClassLoader",         "nameAndId",              &well_known_offsets.loader_name_and_id},
    {"java/lang/ClassLoader",         "unnamedModule",          &well_known_offsets.loader_unnamed_module},
    {"java/lang/ClassLoader",         "parallelLockMap",        &well_known_offsets.loader_parallel_lock_map},
    {"java/lang/ClassLoader",         "parent",                 &well_known_offsets.loader_parent},
    {"java/lang/Module",              "vmRecord",               &well_known_offsets.module_record},
    {"java/lang/Module",              "name",                   &well_known_offsets.module_name},
    {"java/lang/Module",              "loader",                 &well_known_offsets.module_loader},
    {"java/lang/Thread",              "eetop",                  &well_known_offsets.thread_record},
    {"java/lang/Thread",              "threadStatus",           &well_known_offsets.thread_status},
    {"java/lang/Thread",              "interrupted",            &well_known_offsets.thread_interrupted},
    {"java/lang/ref/Reference",       "referent",               &well_known_offsets.reference_referent},
    {"java/lang/ref/Reference",       "next",                   &well_known_offsets.reference_next},
    {"java/lang/ref/Reference",       "discovered",             &well_known_offsets.reference_discovered},
    {"java/lang/ref/SoftReference",   "timestamp",              &well_known_offsets.soft_reference_timestamp},
    {"java/lang/invoke/MethodHandle", "form",                   &well_known_offsets.method_handle_form},
    {"java/lang/invoke/LambdaForm",   "vmentry",                &well_known_offsets.lambda_form_entry},
    {"java/lang/invoke/MemberName",   "vmtarget",               &well_known_offsets.member_name_target},
    {"java/lang/invoke/CallSite",     "target",                 &well_known_offsets.call_site_target},
};
// clang-format on

static HashMap release_classes_by_name; // By the name's MetaOffset. Filled before any class is loaded.

static const ReleaseClass *find_release_class(const Symbol *name) {
    return hash_map_get(&release_classes_by_name, meta_offset(name));
}

static const SpecialClass *special_class(const Symbol *name) {
    const ReleaseClass *row = find_release_class(name);
    return row == NULL ? NULL : &row->special;
}

static void note_class(Class *class) {
    const ReleaseClass *release_class = find_release_class(symbol_at(class->name));
    JdkClass holder = {.name = release_class->name, .class = class};
    for (const ReleaseField *row = release_fields; row < release_fields + COUNT_OF(release_fields); row++) {
        if (strcmp(row->class, holder.name) == 0) {
            *row->offset = jdk_find_offset(&(JdkField){.class = &holder, .name = row->name});
        }
    }
    if (release_class->well_known != NULL) {
        *release_class->well_known = class;
    }
}

// Method handles are only fast if the compiler may fold their final fields.
static bool package_trusts_finals(const char *package) {
    return strcmp(package, "java/lang/invoke") == 0 || strcmp(package, "sun/invoke") == 0 ||
           strcmp(package, "jdk/internal/foreign") == 0 || strcmp(package, "jdk/internal/vm/vector") == 0;
}

static bool field_is_impersonal(const Field *field) {
    const char *class = class_name(field_holder(field));
    // Its salt, and the direction of iteration that follows from it, are drawn afresh in each run.
    if (strcmp(class, "java/util/ImmutableCollections") == 0) {
        return false;
    }
    if (field_is_static(field) || field->type == TYPE_BOOLEAN) {
        return true;
    }
    // An ordinal and an updater's offset follow from a class file.
    if (strcmp(class, "java/lang/Enum") == 0 || strstr(class, "FieldUpdater$") != NULL) {
        return true;
    }
    // The species of BoundMethodHandle hold whatever a program binds.
    bool is_handle =
        strncmp(class, "java/lang/invoke/", strlen("java/lang/invoke/")) == 0 && strstr(class, "Species") == NULL;
    return is_handle || (field_holder(field) == well_known.string && field->offset == well_known_offsets.string_coder);
}

void release_install_hooks(void) {
    for (const ReleaseClass *row = release_classes; row < release_classes + COUNT_OF(release_classes); row++) {
        hash_map_put(&release_classes_by_name, meta_offset(symbol_from(row->name)), (void *)row);
    }
    jdk_hooks.special_class = special_class;
    jdk_hooks.package_trusts_finals = package_trusts_finals;
    jdk_hooks.field_is_impersonal = field_is_impersonal;
}
