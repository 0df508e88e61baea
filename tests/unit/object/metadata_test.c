#include "base/arena.h"
#include "object/handle.h"
#include "object/symbol.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static int reserve(void **state) {
    (void)state;
    return address_space_reserve(HEAP_BASE_ALIGNMENT) ? 0 : -1;
}

static void released_records_come_back_zeroed_with_their_states(void **state) {
    (void)state;
    const size_t sizes[] = {24, 3000, 5 * MIB};
    size_t used_before = metaspace_used_bytes();
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        MetaArena arena = {0};
        char *first = meta_allocate(&arena, META_RECORD, sizes[i]);
        memset(first, 1, sizes[i]);
        memset(first + STATE_DISTANCE, 1, sizes[i]);
        meta_arena_release(&arena);
        char *second = meta_allocate(&arena, META_RECORD, sizes[i]);
        assert_ptr_equal(second, first);
        assert_null(memchr(second, 1, sizes[i]));
        assert_null(memchr(second + STATE_DISTANCE, 1, sizes[i]));
        meta_arena_release(&arena);
    }
    assert_int_equal(metaspace_used_bytes(), used_before);
}

static void symbols_stay_the_same_as_the_table_grows(void **state) {
    (void)state;
    SCOPED_ARENA(arena);
    const Symbol *early = symbol_from("early");
    for (int i = 0; i < 100000; i++) {
        const char *text = arena_format(&arena, "name%d", i);
        assert_string_equal(symbol_from(text)->text, text);
    }
    assert_ptr_equal(symbol_intern("early bird", 5), early);
    assert_null(symbol_find("earl", 4));
}

static bool is_interned(const char *text) {
    SCOPED_SYMBOL(symbol, symbol_find(text, strlen(text)));
    return symbol != NULL;
}

static void a_symbol_goes_with_its_last_hold(void **state) {
    (void)state;
    MetaArena holder = {0};
    const Symbol *symbol = symbol_give(&holder, symbol_from("held twice"));
    symbol_retain(symbol);
    meta_arena_release(&holder);
    assert_true(is_interned("held twice"));
    symbol_release(symbol);
    assert_false(is_interned("held twice"));
}

static void freed_symbols_leave_the_others_and_give_their_room(void **state) {
    (void)state;
    enum { COUNT = 20000 };
    size_t used_after_first = 0;
    for (int round = 0; round < 5; round++) {
        SCOPED_ARENA(arena);
        MetaArena holders[2] = {0};
        for (int i = 0; i < COUNT; i++) {
            symbol_give(&holders[i % 2], symbol_from(arena_format(&arena, "%d/%*d", round, i % 700, i)));
        }
        meta_arena_release(&holders[0]);
        for (int i = 0; i < COUNT; i++) {
            assert_int_equal(is_interned(arena_format(&arena, "%d/%*d", round, i % 700, i)), i % 2);
        }
        meta_arena_release(&holders[1]);
        used_after_first = round == 0 ? metaspace_used_bytes() : used_after_first;
        assert_int_equal(metaspace_used_bytes(), used_after_first);
    }
}

static size_t fill(MetaArena *arena, size_t size) {
    size_t total = 0;
    for (; metaspace_has_room(size); total += size) {
        meta_allocate(arena, META_FIXED, size);
    }
    return total;
}

static void a_space_that_was_full_has_room_again_for_other_sizes(void **state) {
    (void)state;
    MetaArena arena = {0};
    size_t total = fill(&arena, 4 * MIB);
    meta_arena_release(&arena);
    assert_true(fill(&arena, MIB) >= total);
    meta_arena_release(&arena);
}

typedef struct Sum {
    RootVisitor visitor;
    uint64_t total;
} Sum;

static void add_slot(RootVisitor *visitor, Ref *slot) {
    ((Sum *)visitor)->total += *slot;
}

static uint64_t sum_of(const HandleStack *stack) {
    Sum sum = {{add_slot}, 0};
    handle_stack_visit(stack, &sum.visitor);
    return sum.total;
}

static void a_handle_stack_can_be_cut_back_to_any_depth(void **state) {
    (void)state;
    enum { DEPTH = 1000, OBJECT = 1 << 20 };
    HandleStack stack;
    Ref *tops[DEPTH];
    handle_stack_create(&stack);
    for (int i = 0; i < DEPTH; i++) {
        tops[i] = stack.top;
        handle_stack_push(&stack, OBJECT);
    }
    for (int i = DEPTH - 1; i >= 0; i--) {
        stack.top = tops[i];
        assert_int_equal(sum_of(&stack), (uint64_t)i * OBJECT);
        assert_true(handle_stack_contains(&stack, handle_stack_push(&stack, OBJECT)));
    }
    handle_stack_destroy(&stack);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(released_records_come_back_zeroed_with_their_states),
        cmocka_unit_test(symbols_stay_the_same_as_the_table_grows),
        cmocka_unit_test(a_symbol_goes_with_its_last_hold),
        cmocka_unit_test(freed_symbols_leave_the_others_and_give_their_room),
        cmocka_unit_test(a_space_that_was_full_has_room_again_for_other_sizes),
        cmocka_unit_test(a_handle_stack_can_be_cut_back_to_any_depth),
    };
    return cmocka_run_group_tests(tests, reserve, NULL);
}
