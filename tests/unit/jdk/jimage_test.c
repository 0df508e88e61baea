#include "jdk/boot/jimage.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

// An image with the one resource /m/p/A.class, so that every path hashes to it.
typedef struct TinyImage {
    uint32_t header[7];
    int32_t redirect;
    uint32_t location_offset;
    uint8_t location[12];
    char strings[16];
    char contents[4];
} TinyImage;

static const TinyImage tiny = {
    .header = {0xcafedada, 0x10000, 0, 1, 1, sizeof tiny.location, sizeof tiny.strings},
    .redirect = -1,
    .location = {1 << 3, 1, 2 << 3, 3, 3 << 3, 5, 4 << 3, 7, 7 << 3, sizeof tiny.contents},
    .strings = "\0m\0p\0A\0class",
    .contents = "abc",
};

// Whether an image of these bytes opens and has the tiny one's contents at `path`.
static bool has_resource(const void *bytes, size_t size, const char *path) {
    SCOPED_ARENA(arena);
    int file = memfd_create("modules", 0);
    assert_int_equal(write(file, bytes, size), size);
    Jimage image;
    bool is_open = jimage_open(&image, arena_format(&arena, "/proc/self/fd/%d", file)) == NULL;
    ClassBytes found;
    bool is_found = is_open && jimage_read(&image, &arena, path, &found);
    if (is_open) {
        close(image.file);
    }
    close(file);
    return is_found && found.length == sizeof tiny.contents && memcmp(found.bytes, tiny.contents, found.length) == 0;
}

static void only_the_exact_path_is_found(void **state UNUSED) {
    assert_true(has_resource(&tiny, sizeof tiny, "/m/p/A.class"));
    static const char *const others[] = {"/n/p/A.class",   "/m/A.class", "/m/p/AB.class",
                                         "/m/p/A.classes", "/m/p/A",     "/"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_false(has_resource(&tiny, sizeof tiny, others[i]));
    }
}

static void a_cut_image_gives_nothing(void **state UNUSED) {
    for (size_t size = 0; size < sizeof tiny; size++) {
        assert_false(has_resource(&tiny, size, "/m/p/A.class"));
    }
}

static void indices_out_of_range_give_nothing(void **state UNUSED) {
    TinyImage damaged[] = {tiny, tiny, tiny, tiny};
    damaged[0].redirect = INT32_MIN;
    damaged[1].location_offset = UINT32_MAX;
    damaged[2].location[1] = UINT8_MAX;
    damaged[3].header[4] = UINT32_MAX;
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        assert_false(has_resource(&damaged[i], sizeof tiny, "/m/p/A.class"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_exact_path_is_found),
        cmocka_unit_test(a_cut_image_gives_nothing),
        cmocka_unit_test(indices_out_of_range_give_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
