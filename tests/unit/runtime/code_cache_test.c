#include "base/flags.h"
#include "base/varint.h"
#include "runtime/code_cache.h"
#include "runtime/code_records.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { CAPACITY = 64 * 1024, BLOCK_SIZE = 1000, BLOCK_COUNT = CAPACITY / 1024 };

static void every_address_of_a_block_leads_to_its_owner(void **state) {
    (void)state;
    CompiledCode owners[2];
    uint8_t *first = code_cache_allocate(&owners[0], BLOCK_SIZE);
    uint8_t *second = code_cache_allocate(&owners[1], 1);
    assert_int_equal((uintptr_t)second % CODE_ALIGNMENT, 0);
    for (size_t i = 0; i < BLOCK_SIZE; i++) {
        assert_ptr_equal(code_cache_find(first + i), &owners[0]);
    }
    assert_ptr_equal(code_cache_find(second), &owners[1]);
    assert_null(code_cache_find(second + CODE_ALIGNMENT));
    assert_null(code_cache_find(NULL));
    code_cache_free(first);
    assert_null(code_cache_find(first));
    assert_ptr_equal(code_cache_find(second), &owners[1]);
    code_cache_free(second);
    assert_int_equal(code_cache_used_bytes(), 0);
}

static void a_full_cache_refuses_until_neighbours_are_freed(void **state) {
    (void)state;
    CompiledCode owner;
    uint8_t *blocks[BLOCK_COUNT];
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        blocks[i] = code_cache_allocate(&owner, BLOCK_SIZE);
        assert_non_null(blocks[i]);
    }
    assert_null(code_cache_allocate(&owner, 1));
    code_cache_free(blocks[3]);
    code_cache_free(blocks[5]);
    assert_null(code_cache_allocate(&owner, (size_t)2 * BLOCK_SIZE));
    code_cache_free(blocks[6]);
    assert_ptr_equal(code_cache_allocate(&owner, (size_t)2 * BLOCK_SIZE), blocks[5]);
}

static void stubs_have_room_and_names_whatever_methods_take(void **state) {
    (void)state;
    uint8_t *first = code_cache_allocate_stub("first", 100);
    uint8_t *second = code_cache_allocate_stub("second", CAPACITY);
    assert_string_equal(code_cache_stub_name(first + 99), "first");
    assert_null(code_cache_stub_name(first + 100));
    assert_string_equal(code_cache_stub_name(second), "second");
    assert_true(code_cache_contains(second));
    assert_null(code_cache_find(second));
}

static void marks_are_found_only_at_their_offsets(void **state) {
    (void)state;
    const CodeMark marks[] = {{5, 50}, {10, 100}, {17, 170}, {90, 900}, {91, 910}};
    for (uint32_t count = 0; count <= COUNT_OF(marks); count++) {
        for (uint32_t i = 0; i < COUNT_OF(marks); i++) {
            assert_ptr_equal(code_marks_find(marks, count, marks[i].offset), i < count ? &marks[i] : NULL);
        }
        assert_null(code_marks_find(marks, count, 4));
        assert_null(code_marks_find(marks, count, 18));
    }
}

static void numbers_of_records_survive_writing(void **state) {
    (void)state;
    const int64_t numbers[] = {0, -1, 63, 64, -65, INT32_MIN, INT64_MAX, INT64_MIN};
    uint8_t bytes[COUNT_OF(numbers) * VARINT_MAX_BYTES];
    uint8_t *end = bytes;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        end = varint_write(end, varint_from_signed(numbers[i]));
    }
    for (uint32_t i = 0; i < COUNT_OF(numbers); i++) {
        const uint8_t *cursor = bytes;
        varint_skip(&cursor, i);
        assert_int_equal(varint_to_signed(varint_read(&cursor)), numbers[i]);
    }
}

int main(void) {
    flags.reserved_code_cache_size = CAPACITY;
    if (!address_space_reserve(HEAP_BASE_ALIGNMENT)) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_address_of_a_block_leads_to_its_owner),
        cmocka_unit_test(a_full_cache_refuses_until_neighbours_are_freed),
        cmocka_unit_test(stubs_have_room_and_names_whatever_methods_take),
        cmocka_unit_test(marks_are_found_only_at_their_offsets),
        cmocka_unit_test(numbers_of_records_survive_writing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
