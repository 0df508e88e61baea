#include "os/cgroup.h"

#include "base/text.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VALUE_SIZE = 64, MEMBERSHIP_SIZE = 4096 };

typedef uint64_t LimitReader(const char *directory);

// A file that cannot be read is empty.
static void read_file(const char *directory, const char *name, char *buffer, size_t size) {
    SCOPED_TEXT(path);
    text_format(&path, "%s/%s", directory, name);
    ssize_t length = 0;
    int file = open(text_string(&path), O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        length = read(file, buffer, size - 1);
        close(file);
    }
    buffer[MAX(length, 0)] = '\0';
}

// "max", "-1" and nothing at all mean no limit.
static uint64_t parse_limit(const char *text) {
    long long value = strtoll(text, NULL, 10);
    return value > 0 ? (uint64_t)value : CGROUP_UNLIMITED;
}

static uint64_t read_limit(const char *directory, const char *name) {
    char value[VALUE_SIZE];
    read_file(directory, name, value, sizeof value);
    return parse_limit(value);
}

static uint64_t processors_for(uint64_t quota, uint64_t period) {
    return quota == CGROUP_UNLIMITED || period == CGROUP_UNLIMITED ? CGROUP_UNLIMITED : (quota + period - 1) / period;
}

static uint64_t read_processors_v1(const char *directory) {
    uint64_t quota = read_limit(directory, "cpu.cfs_quota_us");
    return quota == CGROUP_UNLIMITED ? quota : processors_for(quota, read_limit(directory, "cpu.cfs_period_us"));
}

static uint64_t read_processors_v2(const char *directory) {
    char value[VALUE_SIZE];
    read_file(directory, "cpu.max", value, sizeof value);
    return processors_for(parse_limit(value), parse_limit(value + strcspn(value, " ")));
}

static uint64_t read_memory_v1(const char *directory) {
    return read_limit(directory, "memory.limit_in_bytes");
}

static uint64_t read_memory_v2(const char *directory) {
    return read_limit(directory, "memory.max");
}

// Whether the list of controllers that starts at `list` and ends at a colon has this one. Version 2's is "".
static bool lists_controller(const char *list, const char *controller) {
    for (;;) {
        size_t length = strcspn(list, ",:\n");
        if (length == strlen(controller) && strncmp(list, controller, length) == 0) {
            return true;
        }
        if (list[length] != ',') {
            return false;
        }
        list += length + 1;
    }
}

// Finds the line "number:controllers:path" and returns its path, which ends at a newline. Null if there is none.
static const char *find_group(const char *membership, const char *controller) {
    for (const char *colon = strchr(membership, ':'); colon != NULL;) {
        const char *path = strchr(colon + 1, ':');
        if (path == NULL) {
            break;
        }
        if (lists_controller(colon + 1, controller)) {
            return path + 1;
        }
        colon = strchr(path + strcspn(path, "\n"), ':');
    }
    return NULL;
}

// A container without a cgroup namespace has its own group at the mount, so the start of the path is not there.
// Returns the longest end of the path that is.
static const char *visible_part(const char *root, const char *hierarchy, const char *group) {
    for (const char *part = group;; part += 1 + strcspn(part + 1, "/\n")) {
        size_t length = strcspn(part, "\n");
        SCOPED_TEXT(directory);
        text_format(&directory, "%s/%s%.*s", root, hierarchy, (int)length, part);
        if (length <= 1 || access(text_string(&directory), F_OK) == 0) {
            return part;
        }
    }
}

static uint64_t least_limit(const char *root, const char *hierarchy, const char *group, LimitReader *read_one) {
    uint64_t limit = CGROUP_UNLIMITED;
    // The group lies outside the process's cgroup namespace, so none that is mounted is its ancestor.
    if (strncmp(group, "/..", 3) == 0 && strcspn(group + 3, "/\n") == 0) {
        return limit;
    }
    const char *path = visible_part(root, hierarchy, group);
    size_t length = strcspn(path, "\n");
    for (size_t end = 0; end <= length; end++) {
        if (end == length ? length != 1 : path[end] == '/') {
            SCOPED_TEXT(directory);
            text_format(&directory, "%s/%s%.*s", root, hierarchy, (int)end, path);
            uint64_t found = read_one(text_string(&directory));
            limit = MIN(limit, found);
        }
    }
    return limit;
}

static uint64_t controller_limit(const CgroupSource *source, const char *controller, LimitReader *read_v1,
                                 LimitReader *read_v2) {
    const char *group = find_group(source->membership, controller);
    if (group != NULL) {
        return least_limit(source->root, controller, group, read_v1);
    }
    group = find_group(source->membership, "");
    return group == NULL ? CGROUP_UNLIMITED : least_limit(source->root, ".", group, read_v2);
}

uint64_t cgroup_processor_limit(const CgroupSource *source) {
    return controller_limit(source, "cpu", read_processors_v1, read_processors_v2);
}

uint64_t cgroup_memory_limit(const CgroupSource *source) {
    return controller_limit(source, "memory", read_memory_v1, read_memory_v2);
}

static CgroupSource process_source = {.root = "/sys/fs/cgroup"};

static void read_membership(void) {
    char membership[MEMBERSHIP_SIZE];
    read_file("/proc/self", "cgroup", membership, sizeof membership);
    process_source.membership = duplicate_string(membership);
}

const CgroupSource *cgroup_of_process(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_membership);
    return &process_source;
}
