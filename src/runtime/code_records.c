#include "runtime/code_records.h"

const CodeMark *code_marks_find(const CodeMark *marks, uint32_t count, uint32_t offset) {
    if (count == 0) {
        return NULL;
    }
    while (count > 1) {
        uint32_t half = count / 2;
        marks += marks[half].offset <= offset ? half : 0;
        count -= half;
    }
    return marks->offset == offset ? marks : NULL;
}

uint32_t code_site_at(const CompiledCode *code, const void *pc) {
    uint32_t offset = (uint32_t)((const uint8_t *)pc - code->instructions);
    const CodeMark *mark = code_marks_find(code->sites, code->site_count, offset);
    VERIFY(mark != NULL, "a frame of %s stopped at offset %u, which is no site", method_name(code->method), offset);
    return mark->value;
}

SiteRecord code_read_site(const CompiledCode *code, uint32_t start) {
    const uint8_t *cursor = code->records + start;
    SiteRecord site = {.header = varint_read_32(&cursor)};
    site.scope = varint_read_32(&cursor);
    if ((site.header & (SITE_IS_TRAP | SITE_HAS_HANDLER)) != 0) {
        site.handler_or_reason = varint_read_32(&cursor);
    }
    site.root_count = varint_read_32(&cursor);
    site.roots = cursor;
    return site;
}

const uint8_t *site_locations(SiteRecord site) {
    varint_skip(&site.roots, site.root_count);
    return site.roots;
}

ScopeRecord code_read_scope(const CompiledCode *code, uint32_t start) {
    const uint8_t *cursor = code->records + start;
    ScopeRecord scope = {.caller = varint_read_32(&cursor)};
    scope.method = method_at(varint_read_32(&cursor));
    scope.bci = varint_read_32(&cursor);
    scope.resume = varint_read_32(&cursor);
    scope.lock_count = varint_read_32(&cursor);
    scope.local_count = varint_read_32(&cursor);
    scope.stack_count = varint_read_32(&cursor);
    scope.values = cursor;
    return scope;
}

ValueRecord code_read_value(const uint8_t **cursor) {
    uint32_t word = varint_read_32(cursor);
    ValueRecord value = {word & ((1U << VALUE_TAG_BITS) - 1), word >> VALUE_TAG_BITS};
    if (value.tag == TAG_CONSTANT) {
        value.number = varint_to_signed(varint_read(cursor));
    }
    return value;
}

CodeOrigin code_origin_at(const CompiledCode *code, uint32_t offset) {
    const uint8_t *cursor = code->records + code->relocations - STRETCHES_LINK_BYTES;
    uint32_t table = varint_read_32(&cursor);
    cursor = code->records + table;
    CodeOrigin origin = {0};
    for (uint32_t left = varint_read_32(&cursor), start = 0; left > 0; left--) {
        start += varint_read_32(&cursor);
        if (start > offset) {
            break;
        }
        origin.inlining = table - varint_read_32(&cursor);
        origin.bci = varint_read_32(&cursor);
    }
    return origin;
}

Method *code_origin_step_out(const CompiledCode *code, CodeOrigin *origin) {
    const uint8_t *cursor = code->records + origin->inlining;
    origin->inlining = varint_read_32(&cursor);
    Method *method = method_at(varint_read_32(&cursor));
    origin->bci = varint_read_32(&cursor);
    return method;
}

// What a packed target of this kind is counted from.
static uint64_t target_base(RelocationKind kind) {
    if (kind == RELOCATION_STUB) {
        return (uintptr_t)meta_address(CODE_ZONE_START);
    }
    return kind == RELOCATION_FUNCTION ? (uintptr_t)&code_machine : 0;
}

uint8_t *code_write_relocations(uint8_t *cursor, const Relocation *relocations, uint32_t count) {
    cursor = varint_write(cursor, count);
    for (uint32_t i = 0; i < count; i++) {
        const Relocation *relocation = &relocations[i];
        cursor = varint_write(cursor, relocation->offset - (i == 0 ? 0 : relocations[i - 1].offset));
        cursor = varint_write(cursor, relocation->kind);
        cursor = varint_write(cursor, relocation->format);
        cursor =
            varint_write(cursor, varint_from_signed((int64_t)(relocation->target - target_base(relocation->kind))));
    }
    return cursor;
}

RelocationReader code_relocations(const CompiledCode *code) {
    RelocationReader reader = {.cursor = code->records + code->relocations};
    reader.left = varint_read_32(&reader.cursor);
    return reader;
}

bool code_next_relocation(RelocationReader *reader) {
    if (reader->left == 0) {
        return false;
    }
    reader->left--;
    Relocation *current = &reader->current;
    current->offset += varint_read_32(&reader->cursor);
    current->kind = (uint8_t)varint_read(&reader->cursor);
    current->format = (uint8_t)varint_read(&reader->cursor);
    current->target = target_base(current->kind) + (uint64_t)varint_to_signed(varint_read(&reader->cursor));
    return true;
}
