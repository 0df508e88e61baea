#include "jdk/invoke/direct_linkage.h"

#include "base/flags.h"
#include "object/well_known.h"
#include "runtime/access.h"
#include "runtime/definition.h"
#include "runtime/exceptions.h"
#include "runtime/initialization.h"
#include "runtime/loading.h"
#include "runtime/nests.h"
#include "runtime/package_access.h"

#include <string.h>

#define SITE_PARAMETERS "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;"
#define METHOD_TYPE "Ljava/lang/invoke/MethodType;"
#define METHOD_HANDLE "Ljava/lang/invoke/MethodHandle;"
#define RETURNS_SITE ")Ljava/lang/invoke/CallSite;"

static bool link_plain_lambda(const DirectSite *site, Adapter *adapter) {
    return link_lambda(site, false, adapter);
}

static bool link_flagged_lambda(const DirectSite *site, Adapter *adapter) {
    return link_lambda(site, true, adapter);
}

static const struct Linker {
    const char *class_name;
    const char *name;
    const char *descriptor;
    bool (*link)(const DirectSite *site, Adapter *adapter);
} linkers[] = {
    {"java/lang/invoke/LambdaMetafactory", "metafactory",
     SITE_PARAMETERS METHOD_TYPE METHOD_TYPE METHOD_HANDLE METHOD_TYPE RETURNS_SITE, link_plain_lambda},
    {"java/lang/invoke/LambdaMetafactory", "altMetafactory",
     SITE_PARAMETERS METHOD_TYPE "[Ljava/lang/Object;" RETURNS_SITE, link_flagged_lambda},
    {"java/lang/invoke/StringConcatFactory", "makeConcatWithConstants",
     SITE_PARAMETERS METHOD_TYPE "Ljava/lang/String;[Ljava/lang/Object;" RETURNS_SITE, link_concatenation},
    {"java/lang/runtime/ObjectMethods", "bootstrap",
     SITE_PARAMETERS "Ljava/lang/invoke/TypeDescriptor;Ljava/lang/Class;Ljava/lang/String;[" METHOD_HANDLE
                     ")Ljava/lang/Object;",
     link_record_method},
};

// Only the boot loader can define these classes, so their names are enough.
static const struct Linker *find_linker(ConstantPool pool, uint16_t handle_index) {
    const uint8_t *handle = constant_body(pool, handle_index);
    uint16_t method = read_u16(handle + 1);
    if (handle[0] != REFERENCE_INVOKE_STATIC || constant_tag(pool, method) != CONSTANT_METHOD) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(linkers); i++) {
        if (utf8_is(constant_utf8(pool, constant_member_name(pool, method)), linkers[i].name) &&
            utf8_is(constant_class_name(pool, constant_first(pool, method)), linkers[i].class_name) &&
            utf8_is(constant_utf8(pool, constant_member_descriptor(pool, method)), linkers[i].descriptor)) {
            return &linkers[i];
        }
    }
    return NULL;
}

bool link_directly(Thread *self, Class *caller, uint16_t index, const uint8_t *bootstrap_row, Adapter *adapter) {
    ConstantPool pool = class_pool(caller);
    const struct Linker *linker = flags.direct_linkage ? find_linker(pool, read_u16(bootstrap_row)) : NULL;
    if (linker == NULL) {
        return false;
    }
    SCOPED_ARENA(arena);
    DirectSite site = {.self = self,
                       .arena = &arena,
                       .caller = caller,
                       .key = hash_bytes_64(&index, sizeof index, caller->key),
                       .name = class_symbol(caller, constant_member_name(pool, index)),
                       .descriptor = class_symbol(caller, constant_member_descriptor(pool, index)),
                       .arguments = bootstrap_row + 4,
                       .argument_count = read_u16(bootstrap_row + 2)};
    bool linked = linker->link(&site, adapter);
    // The library will meet the same error, and word it its own way. Anything else might not happen twice.
    if (exception_is_kind(self, EXCEPTION_LINKAGE)) {
        exception_take(self);
    }
    return linked;
}

uint16_t site_argument(const DirectSite *site, uint32_t position, ConstantTag tag) {
    uint16_t index = position < site->argument_count ? read_u16(site->arguments + (size_t)2 * position) : 0;
    return constant_tag(class_pool(site->caller), index) == tag ? index : 0;
}

const char *site_argument_text(const DirectSite *site, uint32_t position, ConstantTag tag) {
    uint16_t index = site_argument(site, position, tag);
    if (index == 0) {
        return NULL;
    }
    ConstantPool pool = class_pool(site->caller);
    Utf8 text = constant_utf8(pool, constant_first(pool, index));
    return arena_copy_string(site->arena, text.bytes, text.length);
}

Class *site_type(const DirectSite *site, const char *descriptor) {
    if (exception_is_pending(site->self)) {
        return NULL;
    }
    Class *class = class_load_descriptor(site->self, class_loader(site->caller), descriptor);
    return class != NULL && package_access_check(site->self, site->caller, class) &&
                   class_is_accessible(site->caller, class)
               ? class
               : NULL;
}

void site_start_nestmate(const DirectSite *site, ClassWriter *writer, const char *kind) {
    static _Atomic unsigned serial_number;
    unsigned number = atomic_fetch_add_explicit(&serial_number, 1, memory_order_relaxed) + 1;
    writer_start(writer, arena_format(site->arena, "%s$$%s$%u", class_name(site->caller), kind, number));
}

Class *site_define(const DirectSite *site, ClassWriter *writer, bool is_nestmate, Adapter *adapter) {
    Thread *self = site->self;
    SCOPED_TEXT(file);
    HANDLE_SCOPE(self);
    if (!writer_finish(writer, ACCESS_SUPER | ACCESS_FINAL | ACCESS_SYNTHETIC, &file)) {
        return NULL;
    }
    Definition definition = {.loader = &boot_loader,
                             .bytes = {(const uint8_t *)file.bytes, file.length, class_name(site->caller)},
                             .is_hidden = true,
                             .is_strong =
                                 class_loader(site->caller)->is_builtin && (site->caller->flags & CLASS_HIDDEN) == 0,
                             .is_generated = true,
                             .key = writer_hash(writer, site->key)};
    if (is_nestmate) {
        Ref domain = object_load_ref(class_mirror(site->caller), well_known_offsets.mirror_protection_domain);
        definition.protection_domain = handle_new(self, domain);
        definition.loader = class_loader(site->caller);
        definition.is_strong = true;
        definition.nest_host = class_nest_host(self, site->caller);
    }
    Class *class = exception_is_pending(self) ? NULL : class_define(self, &definition);
    if (class == NULL) {
        return NULL;
    }
    adapter->method = class_method(class, class->method_count - 1U);
    adapter->method->attributes = 0;
    if (!class_initialize(self, class)) {
        // An interface's initialiser has failed, which the library reports like this.
        exception_wrap(self, EXCEPTION_INTERNAL, NULL);
        return NULL;
    }
    return class;
}
