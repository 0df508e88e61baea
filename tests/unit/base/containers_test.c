#include "base/hash_map.h"
#include "base/text.h"
#include "base/vector.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

enum { MANY = 10000 };
static char values[MANY + 1];

static void map_finds_what_stays_after_removals(void **state) {
    (void)state;
    HashMap map = {0};
    for (uint64_t key = 1; key <= MANY; key++) {
        hash_map_put(&map, key << 32, &values[key]);
    }
    for (uint64_t key = 3; key <= MANY; key += 3) {
        hash_map_remove(&map, key << 32);
    }
    assert_int_equal(map.count, MANY - MANY / 3);
    for (uint64_t key = 1; key <= MANY; key++) {
        assert_ptr_equal(hash_map_get(&map, key << 32), key % 3 == 0 ? NULL : &values[key]);
    }
    hash_map_release(&map);
}

static bool is_odd(uint64_t key, void *value) {
    (void)value;
    return key % 2 == 1;
}

static void map_replaces_and_filters(void **state) {
    (void)state;
    HashMap map = {0};
    hash_map_put(&map, 1, &values[1]);
    hash_map_put(&map, 2, &values[1]);
    hash_map_put(&map, 2, &values[2]);
    hash_map_remove_if(&map, is_odd);
    assert_int_equal(map.count, 1);
    assert_ptr_equal(hash_map_get(&map, 2), &values[2]);
    hash_map_release(&map);
}

static void vector_keeps_its_items_as_it_grows_in_an_arena(void **state) {
    (void)state;
    SCOPED_ARENA(arena);
    VECTOR(uint64_t) squares = {0};
    for (uint64_t i = 0; i < MANY; i++) {
        VECTOR_PUSH(&arena, &squares, i * i);
    }
    for (uint64_t i = MANY; i-- > 0;) {
        assert_int_equal(VECTOR_POP(&squares), i * i);
    }
}

static void reset_arena_reuses_its_memory(void **state) {
    (void)state;
    SCOPED_ARENA(arena);
    const char *first = arena_format(&arena, "%d-%s", 7, "up");
    assert_string_equal(first, "7-up");
    arena_reset(&arena);
    assert_ptr_equal(arena_allocate(&arena, 1), first);
}

static void text_grows_and_stays_terminated(void **state) {
    (void)state;
    SCOPED_TEXT(text);
    assert_string_equal(text_string(&text), "");
    for (int i = 0; i < MANY; i++) {
        text_format(&text, "%04d", i);
    }
    assert_int_equal(strlen(text_string(&text)), 4 * MANY);
    assert_string_equal(text_string(&text) + text.length - 8, "99989999");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_finds_what_stays_after_removals),
        cmocka_unit_test(map_replaces_and_filters),
        cmocka_unit_test(vector_keeps_its_items_as_it_grows_in_an_arena),
        cmocka_unit_test(reset_arena_reuses_its_memory),
        cmocka_unit_test(text_grows_and_stays_terminated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
