#include "cache/cache_folder.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/vector.h"
#include "cache/cache_io.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FOLDER_SIZE_LIMIT GIB
// A smaller file counts as this much. Every writer looks at all the files, so there must not be too many.
#define LEAST_FILE_SIZE (512 * KIB)
// In the name of every file of ours. The user may have chosen a folder that holds other things too.
#define NAME_PREFIX "cortado-"

static char *find_folder(Arena *arena) {
    if (flags.warm_cache_folder != NULL) {
        return arena_format(arena, "%s", flags.warm_cache_folder);
    }
    // The XDG specification has relative paths ignored.
    const char *caches = secure_getenv("XDG_CACHE_HOME");
    if (caches != NULL && caches[0] == '/') {
        return arena_format(arena, "%s/cortado", caches);
    }
    const char *home = secure_getenv("HOME");
    return home != NULL && home[0] == '/' ? arena_format(arena, "%s/.cache/cortado", home) : NULL;
}

const char *cache_path_to_read(Arena *arena, const char *name) {
    const char *folder = find_folder(arena);
    struct stat status;
    if (folder == NULL || stat(folder, &status) != 0) {
        LOG(LOG_CACHE, "Not using %s: %s", folder == NULL ? "the user's cache" : folder,
            folder == NULL ? "there is no home folder" : strerror(errno));
        return NULL;
    }
    if (!cache_is_private(&status)) {
        LOG(LOG_CACHE, "Not using %s: someone else can write it", folder);
        return NULL;
    }
    return arena_format(arena, "%s/" NAME_PREFIX "%s", folder, name);
}

// Makes the folder and its parent, but not a home folder that is missing. Nor does it make one inside
// another user's, as root would under sudo.
static void make_folder(char *folder, int missing_levels) {
    char *slash = strrchr(folder, '/');
    struct stat parent = {.st_uid = geteuid()};
    if (slash != NULL && slash != folder) {
        *slash = '\0';
        if (missing_levels > 1 && access(folder, F_OK) != 0) {
            make_folder(folder, missing_levels - 1);
        }
        stat(folder, &parent);
        *slash = '/';
    }
    if (parent.st_uid == geteuid() || parent.st_uid == 0) {
        mkdir(folder, S_IRWXU);
    }
}

typedef struct Occupant {
    const char *name;
    size_t size;
    time_t last_use;
} Occupant;

static int compare_last_use(const void *first, const void *second) {
    time_t difference = ((const Occupant *)first)->last_use - ((const Occupant *)second)->last_use;
    return (difference > 0) - (difference < 0);
}

// Removes the least recently used files. Processes that have mapped one keep it.
static void remove_oldest(Arena *arena, DIR *folder) {
    VECTOR(Occupant) files = {0};
    size_t total = 0;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        struct stat status;
        if (strncmp(entry->d_name, NAME_PREFIX, strlen(NAME_PREFIX)) == 0 &&
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            Occupant file = {arena_format(arena, "%s", entry->d_name), MAX((size_t)status.st_size, LEAST_FILE_SIZE),
                             MAX(status.st_atime, status.st_ctime)};
            VECTOR_PUSH(arena, &files, file);
            total += file.size;
        }
    }
    if (total <= FOLDER_SIZE_LIMIT) {
        return;
    }
    qsort(files.items, files.count, sizeof(Occupant), compare_last_use);
    for (uint32_t i = 0; i < files.count && total > FOLDER_SIZE_LIMIT; i++) {
        unlinkat(dirfd(folder), files.items[i].name, 0);
        total -= files.items[i].size;
    }
}

const char *cache_path_to_write(Arena *arena, const char *name) {
    char *folder = find_folder(arena);
    if (folder == NULL) {
        return NULL;
    }
    make_folder(folder, 2);
    const char *path = cache_path_to_read(arena, name);
    if (path != NULL && access(folder, W_OK) == 0) {
        return path;
    }
    LOG(LOG_CACHE, "Not writing to %s: it cannot be made, or is not this user's to write", folder);
    return NULL;
}

void cache_trim_folder(void) {
    SCOPED_ARENA(arena);
    const char *path = find_folder(&arena);
    DIR *folder = path == NULL ? NULL : opendir(path);
    if (folder != NULL) {
        remove_oldest(&arena, folder);
        closedir(folder);
    }
}
