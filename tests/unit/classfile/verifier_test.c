#include "classfile/class_builder.h"
#include "classfile/verifier/verifier.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static unsigned questions;

static Answer is_interface(VerifierHost *host UNUSED, Utf8 name) {
    questions++;
    if (utf8_is(name, "Missing")) {
        return ANSWER_NONE;
    }
    return utf8_is(name, "Interface") ? ANSWER_YES : ANSWER_NO;
}

static Answer is_subclass(VerifierHost *host UNUSED, Utf8 name, Utf8 super_name) {
    questions++;
    return utf8_is(name, "Child") && utf8_is(super_name, "Parent") ? ANSWER_YES : ANSWER_NO;
}

// The first line of the message, or a word for the verdict.
static void expect(const char *outcome, ClassRecipe recipe) {
    SCOPED_ARENA(arena);
    VerifiedMethod method = {UTF8_LITERAL("m"),
                             {recipe.descriptor, (uint32_t)strlen(recipe.descriptor)},
                             true,
                             class_build_code(&arena, &recipe)};
    VerifierHost host = {.pool = method.code.pool,
                         .this_index = ENTRY_THIS,
                         .name = UTF8_LITERAL("T"),
                         .is_interface = is_interface,
                         .is_subclass = is_subclass};
    questions = 0;
    VerifierResult result = verifier_check_method(verifier_new(&arena, &host), &method);
    const char *message = result.verdict == VERDICT_SAFE ? "safe" : result.message;
    message = result.verdict == VERDICT_UNANSWERED ? "unanswered" : message;
    assert_string_equal(arena_copy_string(&arena, message, strcspn(message, "\n")), outcome);
}

static void expect_return(const char *outcome, const char *descriptor, unsigned expected_questions) {
    expect(outcome, (ClassRecipe){.descriptor = descriptor, .bytecode = BYTES(BC_ALOAD_0, BC_ARETURN)});
    assert_int_equal(questions, expected_questions);
}

static void expect_code(const char *outcome, Bytes bytecode, Bytes stack_map) {
    expect(outcome, (ClassRecipe){.descriptor = "(J)V", .bytecode = bytecode, .stack_map = stack_map});
}

static void classes_are_consulted_only_when_names_do_not_decide(void **state UNUSED) {
    expect_return("safe", "(LMissing;)LMissing;", 0);
    expect_return("safe", "([[LMissing;)[Ljava/lang/Object;", 0);
    expect_return("Bad return type", "([I)[Ljava/lang/Object;", 0);
    expect_return("safe", "(LMissing;)LInterface;", 1);
    expect_return("Bad return type", "([I)LInterface;", 1);
    expect_return("safe", "([LChild;)[LParent;", 2);
    expect_return("Bad return type", "(LParent;)LChild;", 2);
    expect_return("unanswered", "(LChild;)LMissing;", 1);
}

static void a_long_cannot_be_split(void **state UNUSED) {
    expect_code("safe", BYTES(BC_ICONST_0, BC_LLOAD_0, BC_POP2, BC_POP, BC_RETURN), (Bytes){0});
    expect_code("Bad type on operand stack", BYTES(BC_LLOAD_0, BC_ICONST_0, BC_POP2, BC_RETURN), (Bytes){0});
    expect_code("Bad type on operand stack", BYTES(BC_LLOAD_0, BC_ICONST_0, BC_DUP_X1, BC_RETURN), (Bytes){0});
    expect_code("Bad local variable type", BYTES(BC_ICONST_0, BC_ISTORE_1, BC_LLOAD_0, BC_RETURN), (Bytes){0});
}

static void a_jump_needs_a_frame_that_fits(void **state UNUSED) {
    Bytes jump = BYTES(BC_GOTO, 0, 3, BC_RETURN);
    expect_code("safe", jump, BYTES(0, 1, 3));
    expect_code("Expecting a stackmap frame at branch target 3", jump, (Bytes){0});
    expect_code("Inconsistent stackmap frames at branch target 3", jump, BYTES(0, 1, 252, 0, 3, 1));
    expect_code("StackMapTable error: bad offset", jump, BYTES(0, 1, 2));
    expect_code("StackMapTable format error: access beyond the end of attribute", jump, BYTES(0, 2, 3));
}

static void a_handler_is_checked_again_after_a_store(void **state UNUSED) {
    expect("Stack map does not match the one at exception handler 3",
           (ClassRecipe){.descriptor = "(I)V",
                         .bytecode = BYTES(BC_FCONST_0, BC_FSTORE_0, BC_RETURN, BC_RETURN),
                         .handlers = BYTES(0, 0, 0, 3, 0, 3, 0, 0),
                         .stack_map = BYTES(0, 1, 64 + 3, 7, 0, ENTRY_OBJECT)});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classes_are_consulted_only_when_names_do_not_decide),
        cmocka_unit_test(a_long_cannot_be_split),
        cmocka_unit_test(a_jump_needs_a_frame_that_fits),
        cmocka_unit_test(a_handler_is_checked_again_after_a_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
