#include "jdk/boot/image_making.h"

#include "base/flags.h"
#include "cache/cache_folder.h"
#include "jdk/boot/boot_image.h"
#include "jdk/boot/class_list.h"
#include "jdk/options/properties.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// The image must come from processes that have no options and have run no program. This one waits for them.
static bool run_java(Arena *arena, const char *folder, char *const *options_of_job) {
    StringList arguments = {0};
    VECTOR_PUSH(arena, &arguments, arena_format(arena, "%s/bin/java", jdk_home));
    VECTOR_PUSH(arena, &arguments, arena_format(arena, "-XX:WarmCacheDir=%s", folder));
    do {
        VECTOR_PUSH(arena, &arguments, *options_of_job);
    } while (*options_of_job++ != NULL);
    char *no_environment[] = {NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDERR_FILENO);
    pid_t child = 0;
    bool is_started =
        posix_spawn(&child, arguments.items[0], &actions, NULL, (char **)arguments.items, no_environment) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return is_started && TEMP_FAILURE_RETRY(waitpid(child, NULL, 0)) == child;
}

bool image_making_ask(CacheFile *classes) {
    SCOPED_ARENA(arena);
    char *folder = flags.dump_library_code ? NULL : (char *)cache_path_to_write(&arena, "");
    if (folder == NULL) {
        return false;
    }
    char *scratch_file = arena_format(&arena, "%straining.%d", folder, getpid());
    *strrchr(folder, '/') = '\0';
    if (!run_java(&arena, folder, (char *[]){"-Xshare:dump", NULL}) ||
        !boot_image_open_part(BOOT_IMAGE_CLASSES, classes)) {
        return false;
    }
    char *training = arena_format(&arena, "%s/lib/server/training", jdk_home);
    if (access(training, R_OK) == 0) {
        run_java(&arena, folder,
                 (char *[]){"-XX:+DumpLibraryCode", "-Xbatch", "-cp", training, "Training", scratch_file, NULL});
    }
    return true;
}

void image_making_dump(Thread *self) {
    SCOPED_ARENA(arena);
    // With a choice of modules, only the boot layer was wanted.
    if (property_get("jdk.module.main") != NULL || property_get("jdk.module.addmods.0") != NULL) {
        exit(0);
    }
    if (flags.extra_class_list != NULL && access(flags.extra_class_list, R_OK) != 0) {
        exit_with_error("Cannot read %s: %s", flags.extra_class_list, strerror(errno));
    }
    bool is_installed = false;
    const char *path =
        boot_image_is_usable() ? boot_image_path_to_write(&arena, BOOT_IMAGE_CLASSES, &is_installed) : NULL;
    // Pages of the image count towards a process's memory, so what the smallest programs need comes first.
    BootSet boot = {0};
    class_list_load(self, arena_format(&arena, "%s/lib/server/boot.classlist", jdk_home), &boot);
    class_list_load(self, arena_format(&arena, "%s/lib/server/common.classlist", jdk_home), NULL);
    class_list_load(self, flags.extra_class_list, NULL);
    class_list_load(self, arena_format(&arena, "%s/lib/classlist", jdk_home), NULL);
    if (path == NULL || !class_image_write(self, &boot, path, boot_image_key(), is_installed)) {
        exit_with_error("Could not write the boot image. -Xlog:cache says why.");
    }
    exit(0);
}
