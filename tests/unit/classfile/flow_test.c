#include "classfile/class_builder.h"
#include "classfile/liveness.h"
#include "classfile/reference_flow.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static const Flow *flow_of(Arena *arena, const ClassRecipe *recipe, uint32_t entry_bci) {
    Code code = class_build_code(arena, recipe);
    return flow_build(arena, &code, entry_bci);
}

// static Object m(int count, Object kept, Object unused) { while (count != 0) { count--; } return kept; }
// clang-format off
static const uint8_t loop_bytecode[] = {
    BC_NOP,
    BC_ILOAD_0, BC_IFEQ, 0, 9,             // 1
    BC_IINC, 0, 0xff, BC_GOTO, 0xff, 0xf9, // 5
    BC_ALOAD_1, BC_ARETURN,                // 11
};
// clang-format on
static const ClassRecipe loop = {.descriptor = "(ILT;LT;)LT;", .bytecode = {loop_bytecode, sizeof loop_bytecode}};

static void a_loop_has_a_header_and_keeps_its_order(void **state UNUSED) {
    SCOPED_ARENA(arena);
    const Flow *flow = flow_of(&arena, &loop, 0);
    assert_int_equal(flow->reachable_count, 4);
    for (uint32_t i = 0; i < flow->block_count; i++) {
        assert_int_equal(flow->blocks[i].order, i);
        assert_int_equal(flow->blocks[i].is_loop_header, flow->blocks[i].start == 1);
    }
    assert_int_equal(flow_block_at(flow, 1)->predecessor_count, 2);
}

static void entering_at_a_loop_leaves_its_approach_unreachable(void **state UNUSED) {
    SCOPED_ARENA(arena);
    assert_int_equal(flow_of(&arena, &loop, 1)->blocks[0].order, FLOW_UNREACHABLE);
}

static void a_dead_local_still_holds_its_reference(void **state UNUSED) {
    SCOPED_ARENA(arena);
    const Flow *flow = flow_of(&arena, &loop, 0);
    Liveness *liveness = liveness_compute(&arena, flow);
    assert_int_equal(*liveness_at(liveness, 8), 0x3);
    assert_int_equal(*liveness_at(liveness, 11), 0x2);
    assert_int_equal(*liveness_at(liveness, 12), 0x0);
    SlotKinds slots = reference_flow_at(reference_flow_analyze(&arena, flow, loop.descriptor, true), 12, NULL);
    assert_int_equal(slots.stack_depth, 1);
    assert_int_equal(*slots.references, 0x46);
}

static void a_handler_sees_every_state_of_its_range(void **state UNUSED) {
    SCOPED_ARENA(arena);
    ClassRecipe recipe = {
        .descriptor = "(LT;LT;)LT;",
        .bytecode =
            BYTES(BC_ICONST_0, BC_ISTORE_0, BC_ACONST_NULL, BC_DUP, BC_ASTORE_0, BC_ARETURN, BC_ALOAD_1, BC_ARETURN),
        .handlers = BYTES(0, 0, 0, 6, 0, 6, 0, 0),
    };
    const Flow *flow = flow_of(&arena, &recipe, 0);
    assert_int_equal(*liveness_at(liveness_compute(&arena, flow), 5), 0x2);
    SlotKinds slots = reference_flow_at(reference_flow_analyze(&arena, flow, recipe.descriptor, true), 6, NULL);
    assert_int_equal(*slots.references, 0x42);
}

static uint32_t read_local(void *locals, uint32_t slot) {
    return ((const uint32_t *)locals)[slot];
}

static void a_subroutine_inherits_from_its_actual_callers(void **state UNUSED) {
    SCOPED_ARENA(arena);
    // Local 0 is an int at the outer subroutine's first call and a reference at its second.
    // clang-format off
    ClassRecipe recipe = {.descriptor = "(I)V", .bytecode = BYTES(
        BC_JSR, 0, 9, BC_ACONST_NULL, BC_ASTORE_0, BC_JSR, 0, 4, BC_RETURN,
        BC_ASTORE_1, BC_JSR, 0, 5, BC_RET, 1, // 9
        BC_ASTORE_2, BC_RET, 2)};             // 15
    // clang-format on
    ReferenceFlow *analysis = reference_flow_analyze(&arena, flow_of(&arena, &recipe, 0), recipe.descriptor, true);
    uint32_t locals[] = {0, 3, 13};
    ReturnAddresses addresses = {read_local, locals};
    assert_int_equal(*reference_flow_at(analysis, 16, &addresses).references, 0);
    locals[1] = 8;
    assert_int_equal(*reference_flow_at(analysis, 16, &addresses).references, 1);
    assert_int_equal(*reference_flow_at(analysis, 3, NULL).references, 0);
    assert_int_equal(*reference_flow_at(analysis, 8, NULL).references, 1);
}

static void the_longest_method_may_be_all_branches(void **state UNUSED) {
    SCOPED_ARENA(arena);
    uint8_t *bytecode = ARENA_NEW(&arena, uint8_t, UINT16_MAX);
    uint32_t length = 0;
    for (; length + 4 <= UINT16_MAX; length += 3) {
        memcpy(bytecode + length, (uint8_t[]){BC_GOTO, 0, 3}, 3);
    }
    bytecode[length] = BC_RETURN;
    const Flow *flow = flow_of(&arena, &(ClassRecipe){.descriptor = "(LT;)V", .bytecode = {bytecode, length + 1}}, 0);
    assert_int_equal(flow->reachable_count, (length / 3) + 1);
    assert_int_equal(*reference_flow_at(reference_flow_analyze(&arena, flow, "(LT;)V", true), length, NULL).references,
                     1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_has_a_header_and_keeps_its_order),
        cmocka_unit_test(entering_at_a_loop_leaves_its_approach_unreachable),
        cmocka_unit_test(a_dead_local_still_holds_its_reference),
        cmocka_unit_test(a_handler_sees_every_state_of_its_range),
        cmocka_unit_test(a_subroutine_inherits_from_its_actual_callers),
        cmocka_unit_test(the_longest_method_may_be_all_branches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
