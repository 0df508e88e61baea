// Checks a method's tables, then takes one pass through its instructions.
#include "classfile/verifier/verifier.h"

#include "base/text.h"
#include "classfile/class_file.h"
#include "classfile/verifier/frame.h"

static bool conclude(Verifier *verifier, Verdict verdict, const Text *message) {
    if (verifier_is_ok(verifier)) {
        verifier->result =
            (VerifierResult){verdict, arena_copy_string(verifier->arena, message->bytes, message->length)};
    }
    return false;
}

bool verifier_fail_as(Verifier *verifier, Verdict verdict, const char *format, ...) {
    SCOPED_TEXT(message);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&message, format, arguments);
    va_end(arguments);
    return conclude(verifier, verdict, &message);
}

bool verifier_fail(Verifier *verifier, const char *reason, const char *format, ...) {
    SCOPED_TEXT(message);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&message, format, arguments);
    va_end(arguments);
    const Code *code = verifier->code;
    const char *instruction =
        verifier->bci < code->length ? bytecode_table[code->bytecode[verifier->bci]].name : "<invalid>";
    text_format(&message, "\nException Details:\n  Location:\n    %.*s.%.*s%.*s @%u: %s\n  Reason:\n    %s\n",
                UTF8_FORMAT(verifier->host->name), UTF8_FORMAT(verifier->method->name),
                UTF8_FORMAT(verifier->method->descriptor), verifier->bci,
                *instruction == '\0' ? "<illegal>" : instruction,
                reason == NULL ? "Error exists in the bytecode" : reason);
    return conclude(verifier, VERDICT_UNSAFE, &message);
}

const char *verifier_class_name(Verifier *verifier) {
    char *name = arena_copy_string(verifier->arena, verifier->host->name.bytes, verifier->host->name.length);
    for (char *at = name; *at != '\0'; at++) {
        *at = (char)(*at == '/' ? '.' : *at);
    }
    return name;
}

Verifier *verifier_new(Arena *arena, VerifierHost *host) {
    Verifier *verifier = ARENA_NEW(arena, Verifier, 1);
    verifier->arena = arena;
    verifier->host = host;
    verifier->pool = host->pool;
    verifier->entries = ARENA_NEW(arena, EntryTypes, host->pool.count);
    // These get the numbers SLOT_OBJECT and SLOT_THROWABLE.
    slot_of_name(verifier, UTF8_LITERAL("java/lang/Object"));
    slot_of_name(verifier, UTF8_LITERAL("java/lang/Throwable"));
    verifier->this_type = slot_of_name(verifier, host->name);
    verifier->entries[host->this_index].type = verifier->this_type;
    return verifier;
}

static bool find_instructions(Verifier *verifier) {
    const Code *code = verifier->code;
    verifier->places = ARENA_NEW(verifier->scratch, uint32_t, code->length + 1);
    uint32_t bci = 0;
    while (bci < code->length) {
        uint32_t length = bytecode_table[code->bytecode[bci]].length;
        if (UNLIKELY(length == 0 || bci + length > code->length)) {
            length = bytecode_checked_length(code->bytecode, code->length, bci);
        }
        if (length == 0) {
            verifier->bci = bci;
            return verifier_fail(verifier, NULL, "Bad instruction");
        }
        verifier->places[bci] = PLACE_INSTRUCTION;
        bci += length;
    }
    return true;
}

static bool is_range_end(const Verifier *verifier, uint32_t bci) {
    return bci == verifier->code->length || verifier_is_instruction(verifier, bci);
}

static SlotType caught_type(Verifier *verifier, Handler handler) {
    return handler.class_index == 0 ? SLOT_THROWABLE : slot_of_class(verifier, handler.class_index);
}

static bool check_exception_table(Verifier *verifier) {
    for (uint32_t row = 0; row < verifier->code->handler_count; row++) {
        Handler handler = code_handler(verifier->code, row);
        if (!verifier_is_instruction(verifier, handler.start)) {
            return verifier_fail_as(verifier, VERDICT_MALFORMED, "Illegal exception table start_pc %u", handler.start);
        }
        if (!is_range_end(verifier, handler.end)) {
            return verifier_fail_as(verifier, VERDICT_MALFORMED, "Illegal exception table end_pc %u", handler.end);
        }
        if (!verifier_is_instruction(verifier, handler.target)) {
            return verifier_fail_as(verifier, VERDICT_MALFORMED, "Illegal exception table handler_pc %u",
                                    handler.target);
        }
        if (!slot_is_assignable(verifier, caught_type(verifier, handler), SLOT_THROWABLE)) {
            verifier->bci = handler.target;
            return verifier_fail(verifier, NULL, "Catch type is not a subclass of Throwable in exception handler %u",
                                 handler.target);
        }
        verifier->places[handler.start] |= PLACE_STARTS_TRY;
    }
    return true;
}

static bool check_variable_ranges(Verifier *verifier) {
    AttributeCursor cursor = attribute_cursor(verifier->code->attributes);
    for (Attribute table; (table = attribute_next(verifier->pool, &cursor, "LocalVariableTable")).body != NULL;) {
        for (const uint8_t *row = table.body + 2; row < table.body + table.length; row += 10) {
            uint32_t start = read_u16(row);
            uint32_t length = read_u16(row + 2);
            if (!verifier_is_instruction(verifier, start)) {
                return verifier_fail_as(verifier, VERDICT_MALFORMED, "Illegal local variable table start_pc %u", start);
            }
            if (!is_range_end(verifier, start + length)) {
                return verifier_fail_as(verifier, VERDICT_MALFORMED, "Illegal local variable table length %u", length);
            }
        }
    }
    return true;
}

// The parser has seen that the arguments fit.
static void enter_method(Verifier *verifier) {
    const VerifiedMethod *method = verifier->method;
    TypeFrame *frame = &verifier->current;
    *frame = (TypeFrame){
        .locals = ARENA_NEW(verifier->scratch, SlotType, method->code.max_locals),
        .stack = arena_allocate(verifier->scratch, method->code.max_stack * sizeof(SlotType)),
        .is_this_uninitialized = utf8_is(method->name, "<init>") && verifier->this_type != SLOT_OBJECT,
    };
    if (!method->is_static) {
        local_write(verifier, 0, frame->is_this_uninitialized ? SLOT_UNINITIALIZED_THIS : verifier->this_type);
    }
    const MethodTypes *types = slots_of_method(verifier, method->descriptor);
    for (uint32_t i = 0; i < types->count; i++) {
        local_write(verifier, frame->local_count, types->parameters[i]);
    }
    verifier->result_type = types->result;
}

// A handler that was satisfied stays so until a local changes.
void verify_handlers(Verifier *verifier, bool is_this_uninitialized) {
    if (!verifier->have_locals_changed) {
        return;
    }
    verifier->have_locals_changed = false;
    verifier_spend(verifier, verifier->code->handler_count);
    for (uint32_t row = 0; row < verifier->code->handler_count && verifier_is_ok(verifier); row++) {
        Handler handler = code_handler(verifier->code, row);
        if (verifier->bci < handler.start || verifier->bci >= handler.end) {
            continue;
        }
        const TypeFrame *declared = verifier_frame_at(verifier, handler.target);
        if (declared == NULL) {
            verifier_fail(verifier, "Expected stackmap frame at this location.",
                          "Expecting a stackmap frame at branch target %u", handler.target);
            return;
        }
        SlotType exception = caught_type(verifier, handler);
        TypeFrame thrown = verifier->current;
        thrown.stack = &exception;
        thrown.depth = 1;
        thrown.is_this_uninitialized |= is_this_uninitialized;
        const char *reason = type_frame_mismatch(verifier, &thrown, declared);
        if (reason != NULL) {
            verifier_fail(verifier, reason, "Stack map does not match the one at exception handler %u", handler.target);
        }
    }
}

static void reach_instruction(Verifier *verifier, bool falls_through) {
    const TypeFrame *declared = verifier_frame_at(verifier, verifier->bci);
    verifier->have_locals_changed |= (verifier->places[verifier->bci] & PLACE_STARTS_TRY) != 0;
    if (declared == NULL) {
        if (!falls_through) {
            verifier_fail(verifier, NULL, "Expecting a stack map frame");
        }
        return;
    }
    const char *reason = falls_through ? type_frame_mismatch(verifier, &verifier->current, declared) : NULL;
    if (reason != NULL) {
        verifier_fail(verifier, reason, "Instruction type does not match stack map");
    }
    type_frame_adopt(verifier, declared);
}

static void check_instructions(Verifier *verifier) {
    const Code *code = verifier->code;
    bool falls_through = true;
    verifier->bci = 0;
    while (verifier->bci < code->length && verifier_is_ok(verifier)) {
        reach_instruction(verifier, falls_through);
        Instruction instruction = bytecode_decode(code->bytecode, verifier->bci);
        // Handlers see the locals as they were before a store.
        bool stores = bytecode_has(instruction.opcode, BYTECODE_STORES);
        if (code->handler_count != 0 && stores) {
            verify_handlers(verifier, false);
        }
        verify_instruction(verifier, &instruction);
        if (code->handler_count != 0 && !stores) {
            verify_handlers(verifier, false);
        }
        falls_through = !bytecode_has(instruction.opcode, BYTECODE_STOPS);
        verifier->bci = instruction.next;
    }
    if (falls_through) {
        verifier_fail(verifier, NULL, "Control flow falls through code end");
    }
}

VerifierResult verifier_check_method(Verifier *verifier, const VerifiedMethod *method) {
    SCOPED_ARENA(scratch);
    verifier->scratch = &scratch;
    verifier->method = method;
    verifier->code = &method->code;
    verifier->bci = 0;
    verifier->budget = (Budget){0};
    enter_method(verifier);
    if (find_instructions(verifier) && check_exception_table(verifier) && check_variable_ranges(verifier) &&
        verify_read_stack_map(verifier)) {
        check_instructions(verifier);
    }
    verifier->scratch = NULL;
    return verifier->result;
}
