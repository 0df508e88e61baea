#include "jdk/boot/search_path.h"

#include "jdk/options/properties.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct SearchPath {
    const char *name;
    void *jar; // Null for a folder.
    _Atomic(SearchPath *) next;
};

// The JDK's libzip.
static struct {
    void *(*open)(const char *path, char **message);
    void *(*find)(void *jar, const char *name, jint *size, jint *name_length);
    jboolean (*read)(void *jar, void *entry, uint8_t *contents, char *name);
} zip;

static void *open_jar(const char *path) {
    if (zip.open == NULL) {
        SCOPED_ARENA(arena);
        void *library = dlopen(arena_format(&arena, "%s/lib/libzip.so", jdk_home), RTLD_LAZY);
        if (library == NULL) {
            exit_during_initialization("%s", dlerror());
        }
        zip.open = (typeof(zip.open))dlsym(library, "ZIP_Open");
        zip.find = (typeof(zip.find))dlsym(library, "ZIP_FindEntry");
        zip.read = (typeof(zip.read))dlsym(library, "ZIP_ReadEntry");
    }
    char *message = NULL;
    return zip.open(path, &message);
}

void search_path_append(_Atomic(SearchPath *) *path, SearchPath *more) {
    while (*path != NULL) {
        path = &(*path)->next;
    }
    *path = more;
}

SearchPath *search_path_open(const char *paths) {
    _Atomic(SearchPath *) first = NULL;
    for (char *rest = arena_copy_string(&options.arena, paths, strlen(paths)); rest != NULL;) {
        const char *name = strsep(&rest, ":");
        struct stat status;
        if (stat(name, &status) != 0) {
            continue;
        }
        void *jar = S_ISREG(status.st_mode) ? open_jar(name) : NULL;
        if (jar != NULL || S_ISDIR(status.st_mode)) {
            SearchPath *entry = ARENA_NEW(&options.arena, SearchPath, 1);
            *entry = (SearchPath){name, jar, NULL};
            search_path_append(&first, entry);
        }
    }
    return first;
}

static bool read_from_jar(void *jar, Arena *arena, const char *file, ClassBytes *found) {
    jint size;
    jint name_length;
    void *entry = zip.find(jar, file, &size, &name_length);
    if (entry == NULL || size < 0) {
        return false;
    }
    uint8_t *bytes = arena_allocate(arena, (size_t)size);
    found->bytes = bytes;
    found->length = (size_t)size;
    return zip.read(jar, entry, bytes, arena_allocate(arena, (size_t)name_length + 1));
}

static bool read_from_folder(const char *folder, Arena *arena, const char *file, ClassBytes *found) {
    int descriptor = open(arena_format(arena, "%s/%s", folder, file), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    struct stat status;
    bool is_read = fstat(descriptor, &status) == 0 && status.st_size <= INT32_MAX;
    if (is_read) {
        uint8_t *bytes = arena_allocate(arena, (size_t)status.st_size);
        found->bytes = bytes;
        found->length = (size_t)status.st_size;
        is_read = read(descriptor, bytes, found->length) == status.st_size;
    }
    close(descriptor);
    return is_read;
}

bool search_path_read(const SearchPath *path, Arena *arena, const char *file, ClassBytes *found) {
    for (; path != NULL; path = path->next) {
        if (path->jar != NULL ? read_from_jar(path->jar, arena, file, found)
                              : read_from_folder(path->name, arena, file, found)) {
            found->source = path->name;
            return true;
        }
    }
    return false;
}
