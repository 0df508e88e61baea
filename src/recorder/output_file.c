#include "recorder/output_file.h"

#include "base/arena.h"
#include "recorder/growth.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_file_is(const Output *output, const char *path) {
    struct stat own;
    struct stat named;
    return output != NULL && fstat(output->descriptor, &own) == 0 && S_ISREG(own.st_mode) && stat(path, &named) == 0 &&
           own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

int output_file_create_unnamed(void) {
    SCOPED_ARENA(arena);
    const char *folder = getenv("TMPDIR");
    char *path = arena_format(&arena, "%s/cortado-recording-XXXXXX", folder != NULL ? folder : P_tmpdir);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0) {
        unlink(path);
    }
    return descriptor;
}

// From `start` to the end.
static bool copy_bytes(const Output *output, uint64_t start, int target) {
    enum { BLOCK_SIZE = 256 * KIB };
    char *block = reallocate(NULL, BLOCK_SIZE);
    uint64_t end = output->start + output->size;
    uint64_t position = start;
    while (position < end) {
        errno = EIO;
        ssize_t count = pread(output->descriptor, block, MIN(BLOCK_SIZE, end - position), (off_t)position);
        if (count <= 0 || !write_at(target, block, (size_t)count, position - start)) {
            break;
        }
        position += (uint64_t)count;
    }
    free(block);
    return position == end;
}

static bool close_keeping_error(int descriptor) {
    int error = errno;
    if (descriptor >= 0) {
        close(descriptor);
    }
    errno = error;
    return false;
}

bool output_file_copy(const Output *output, int target) {
    return target >= 0 && copy_bytes(output, 0, target) ? close(target) == 0 : close_keeping_error(target);
}

static void adopt(Output *output, uint64_t dropped, int target) {
    close(output->descriptor);
    output->descriptor = target;
    output->start -= dropped;
}

static bool switch_to(Output *output, uint64_t dropped, int target) {
    if (target < 0 || !copy_bytes(output, dropped, target)) {
        return close_keeping_error(target);
    }
    adopt(output, dropped, target);
    return true;
}

bool output_file_switch(Output *output, int target) {
    return switch_to(output, 0, target);
}

// The shorter file takes the name in one step, so there is always a whole recording under it.
bool output_file_drop_start(Output *output, uint64_t dropped) {
    if (output->path == NULL) {
        return switch_to(output, dropped, output_file_create_unnamed());
    }
    SCOPED_ARENA(arena);
    char *path = realpath(output->path, arena_allocate(&arena, PATH_MAX));
    struct stat status;
    if (path == NULL || !output_file_is(output, path) || fstat(output->descriptor, &status) != 0) {
        // A device, or a file that has lost its name: it takes no room, or is somebody else's now.
        return true;
    }
    char *temporary = arena_format(&arena, "%s.XXXXXX", path);
    int target = mkostemp(temporary, O_CLOEXEC);
    if (target < 0) {
        return false;
    }
    if (fchmod(target, status.st_mode) != 0 || !copy_bytes(output, dropped, target) || rename(temporary, path) != 0) {
        int error = errno;
        unlink(temporary);
        errno = error;
        return close_keeping_error(target);
    }
    adopt(output, dropped, target);
    return true;
}
