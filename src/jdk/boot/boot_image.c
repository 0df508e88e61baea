#include "jdk/boot/boot_image.h"

#include "base/flags.h"
#include "base/hash_map.h"
#include "base/log.h"
#include "cache/cache_folder.h"
#include "cache/class_image.h"
#include "cache/warm_cache.h"
#include "compiler/commands.h"
#include "jdk/boot/boot_class_path.h"
#include "jdk/boot/image_making.h"
#include "jdk/options/properties.h"

#include <inttypes.h>
#include <sys/stat.h>

#define CODE "code"

// Null if the image can be used.
static const char *find_obstacle(void) {
    if (!flags.use_caches) {
        return "-Xshare:off";
    }
    if (options.patches.count != 0 || property_get("jdk.module.upgrade.path") != NULL) {
        return "the JDK's modules are patched or upgraded";
    }
    if (class_revival_is_over()) {
        return "an agent may change any class";
    }
    return flags.verify_local ? "the JDK's classes are to be verified" : NULL;
}

bool boot_image_is_usable(void) {
    return find_obstacle() == NULL;
}

uint64_t boot_image_key(void) {
    static uint64_t key;
    if (key == 0) {
        SCOPED_ARENA(arena);
        struct stat modules = {0};
        stat(arena_format(&arena, "%s/lib/modules", jdk_home), &modules);
        int64_t identity[] = {modules.st_size, modules.st_mtim.tv_sec, modules.st_mtim.tv_nsec};
        key = hash_bytes_64(identity, sizeof identity, cache_key_of_build());
    }
    return key;
}

static const char *installed_path(Arena *arena, const char *name) {
    return arena_format(arena, "%s/lib/server/%s.image", jdk_home, name);
}

// Several builds and JDKs may share the user's folder.
static const char *name_in_cache(Arena *arena, const char *name) {
    return arena_format(arena, "%016" PRIx64 "-%s.image", boot_image_key(), name);
}

bool boot_image_open_part(const char *name, CacheFile *file) {
    SCOPED_ARENA(arena);
    if (cache_file_open(installed_path(&arena, name), boot_image_key(), true, file)) {
        return true;
    }
    const char *path = cache_path_to_read(&arena, name_in_cache(&arena, name));
    return path != NULL && cache_file_open(path, boot_image_key(), false, file);
}

const char *boot_image_path_to_write(Arena *arena, const char *name, bool *is_installed) {
    *is_installed = flags.dump_boot_image && flags.warm_cache_folder == NULL;
    return *is_installed ? installed_path(arena, name) : cache_path_to_write(arena, name_in_cache(arena, name));
}

void boot_image_open_classes(void) {
    CacheFile file;
    bool is_wanted = boot_image_is_usable() && !flags.dump_boot_image;
    bool is_open = is_wanted && boot_image_open_part(BOOT_IMAGE_CLASSES, &file);
    if (!boot_image_is_usable()) {
        LOG(LOG_CACHE, "Not using the boot image or the warm cache: %s", find_obstacle());
    }
    // An image was made from a JDK that passed this check.
    if (!is_open) {
        boot_class_path_check_release();
        is_open = is_wanted && image_making_ask(&file);
    }
    if (is_open && !class_image_map(&file)) {
        exit_during_initialization("Could not map the boot image");
    }
}

void boot_image_open_code(void) {
    if (!boot_image_is_usable() || flags.dump_boot_image) {
        return;
    }
    // The last two exist to try the compiler.
    if (!flags.use_compiler || flags.compile_everything || flags.stress_deoptimization) {
        LOG(LOG_CACHE, "Not using saved code or the warm cache: the compiler is off, or on trial");
        return;
    }
    if (flags.print_inlining || flags.print_barriers || commands_ask_for_listings()) {
        LOG(LOG_CACHE, "Not using saved code or the warm cache: it would hide what the compiler is asked to print");
        return;
    }
    warm_cache_initialize(boot_image_key(),
                          (LibraryStore){installed_path(&options.arena, CODE), name_in_cache(&options.arena, CODE)});
}
