#include "launcher/home.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// `path` has room for PATH_MAX bytes.
static bool path_in_home(char *path, const char *executable, const char *name) {
    int bin_length = (int)(basename(executable) - executable);
    return snprintf(path, PATH_MAX, "%.*s../%s", bin_length, executable, name) < PATH_MAX;
}

static void add_links(const char *ours, const char *theirs) {
    DIR *source = opendir(theirs);
    if (source == NULL) {
        return;
    }
    int destination = open(ours, O_DIRECTORY | O_CLOEXEC);
    for (struct dirent *entry = readdir(source); entry != NULL && destination >= 0; entry = readdir(source)) {
        char target[sizeof "../jdk/lib/" + NAME_MAX];
        snprintf(target, sizeof target, "../jdk/lib/%s", entry->d_name);
        // This fails for whatever the home has already.
        if (symlinkat(target, destination, entry->d_name) != 0) {
            continue;
        }
    }
    if (destination >= 0) {
        futimens(destination, NULL);
        close(destination);
    }
    closedir(source);
}

void home_refresh(const char *executable) {
    char ours[PATH_MAX];
    char theirs[PATH_MAX];
    struct stat our_status;
    struct stat their_status;
    if (path_in_home(ours, executable, "lib") && path_in_home(theirs, executable, "jdk/lib") &&
        stat(ours, &our_status) == 0 && stat(theirs, &their_status) == 0 &&
        their_status.st_mtime >= our_status.st_mtime && access(ours, W_OK) == 0) {
        add_links(ours, theirs);
    }
}
