#include "cache/cache_io.h"

#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool cache_is_private(const struct stat *status) {
    return (status->st_uid == geteuid() || status->st_uid == 0) && (status->st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

int cache_keep_descriptor(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO) {
        return descriptor;
    }
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

int cache_open_trusted(const char *path, bool is_installed, struct stat *status) {
    int descriptor = cache_keep_descriptor(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (descriptor < 0) {
        LOG(LOG_CACHE, "Not using %s: %s", path, strerror(errno));
        return -1;
    }
    if (fstat(descriptor, status) != 0 || !S_ISREG(status->st_mode) || (!is_installed && !cache_is_private(status))) {
        LOG(LOG_CACHE, "Not using %s: someone else can write it", path);
        close(descriptor);
        return -1;
    }
    return descriptor;
}

bool cache_read_at(int descriptor, void *bytes, size_t length, size_t position) {
    return pread(descriptor, bytes, length, (off_t)position) == (ssize_t)length;
}

bool cache_make_public(int descriptor) {
    return fchmod(descriptor, S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH) == 0;
}

bool cache_write_at(int descriptor, const char *bytes, size_t length, size_t position) {
    for (size_t done = 0; done < length;) {
        size_t piece = MIN(length - done, CACHE_PIECE_SIZE - (position + done) % CACHE_PIECE_SIZE);
        ssize_t count = pwrite(descriptor, bytes + done, piece, (off_t)(position + done));
        if (count <= 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}
