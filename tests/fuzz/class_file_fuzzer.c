// Parses a class file, verifies it, and runs the analyses that trust verified code.
#include "base/hash_map.h"
#include "classfile/class_file.h"
#include "classfile/liveness.h"
#include "classfile/origins.h"
#include "classfile/reference_flow.h"
#include "classfile/verifier/verifier.h"
#include "fuzzer.h"

// A permissive hierarchy lets the most code through.
static Answer is_interface(VerifierHost *host UNUSED, Utf8 name) {
    return hash_bytes(name.bytes, name.length) % 2 == 0 ? ANSWER_YES : ANSWER_NO;
}

static Answer is_subclass(VerifierHost *host UNUSED, Utf8 name UNUSED, Utf8 super_name UNUSED) {
    return ANSWER_YES;
}

static Answer is_protected(VerifierHost *host, const MemberReference *member) {
    return is_interface(host, member->name);
}

static bool implements_directly(VerifierHost *host, Utf8 name) {
    return is_interface(host, name) == ANSWER_YES;
}

static bool declares_field(VerifierHost *host UNUSED, const MemberReference *field UNUSED) {
    return true;
}

static void analyze(const VerifiedMethod *method) {
    SCOPED_ARENA(arena);
    const Code *code = &method->code;
    if (!reference_flow_is_affordable(code, method->descriptor.bytes, method->is_static)) {
        return;
    }
    const Flow *flow = flow_build(&arena, code, 0);
    Liveness *liveness = liveness_compute(&arena, flow);
    ReferenceFlow *references = reference_flow_analyze(&arena, flow, method->descriptor.bytes, method->is_static);
    for (uint32_t i = 0; i < flow->reachable_count; i++) {
        uint32_t bci = flow->blocks[flow->order[i]].last;
        liveness_at(liveness, bci);
        VERIFY(reference_flow_at(references, bci, NULL).stack_depth <= code->max_stack,
               "the verifier let the stack overflow");
        code_line_number(code, bci);
        code_local_name(code, 0, bci);
    }
    origins_trace(&arena, code, flow->blocks[flow->block_count - 1].last);
}

static void verify(Arena *arena, const ClassFile *file) {
    VerifierHost host = {
        .pool = file->pool,
        .this_index = file->this_index,
        .name = constant_class_name(file->pool, file->this_index),
        .super_name = file->super_index == 0 ? UTF8_LITERAL("") : constant_class_name(file->pool, file->super_index),
        .is_interface = is_interface,
        .is_subclass = is_subclass,
        .is_protected = is_protected,
        .implements_directly = implements_directly,
        .declares_field = declares_field,
    };
    Verifier *verifier = verifier_new(arena, &host);
    for (const MemberInfo *member = file->methods; member < file->methods + file->method_count; member++) {
        if (member->code == 0) {
            continue;
        }
        VerifiedMethod method = {
            constant_utf8(file->pool, member->name_index), constant_utf8(file->pool, member->descriptor_index),
            (member->access & ACCESS_STATIC) != 0, code_view(file->pool, file->pool.bytes + member->code)};
        if (verifier_check_method(verifier, &method).verdict != VERDICT_SAFE) {
            return;
        }
        analyze(&method);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    SCOPED_ARENA(arena);
    ClassFile file;
    ClassFileError error;
    if (class_file_parse(&arena, bytes, length, &(ClassFileOptions){.privileged = true}, &file, &error)) {
        verify(&arena, &file);
        VERIFY(class_file_parse(&arena, bytes, length, &(ClassFileOptions){.trusted = true}, &file, &error),
               "a checked file is refused when trusted: %s", error.message);
    }
    return 0;
}
