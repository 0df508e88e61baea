#include "object/value_moving.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void every_size_and_overlap_moves_as_with_memmove(void **state) {
    (void)state;
    enum { MOST = 200, LENGTH = 3 * MOST };
    for (size_t count = 0; count <= MOST; count++) {
        for (size_t target = 0; target <= 2 * (size_t)MOST; target++) {
            uint8_t moved[LENGTH];
            uint8_t expected[LENGTH];
            for (size_t i = 0; i < LENGTH; i++) {
                moved[i] = expected[i] = (uint8_t)(i * 7);
            }
            values_move(moved + target, moved + MOST, count);
            memmove(expected + target, expected + MOST, count);
            assert_memory_equal(moved, expected, sizeof moved);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_size_and_overlap_moves_as_with_memmove)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
