#include "object/value_moving.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void every_size_and_overlap_moves_as_with_memmove(void **state) {
    (void)state;
    enum { MOST = 140, LENGTH = 3 * MOST };
    for (size_t count = 0; count <= MOST; count++) {
        for (size_t target = 0; target <= 2 * (size_t)MOST; target++) {
            uint16_t moved[LENGTH];
            uint16_t expected[LENGTH];
            for (size_t i = 0; i < LENGTH; i++) {
                moved[i] = expected[i] = (uint16_t)(i * 259);
            }
            values_move(moved + target, moved + MOST, count * sizeof(uint16_t));
            memmove(expected + target, expected + MOST, count * sizeof(uint16_t));
            assert_memory_equal(moved, expected, sizeof moved);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_size_and_overlap_moves_as_with_memmove)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
