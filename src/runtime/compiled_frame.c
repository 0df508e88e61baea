#include "runtime/compiled_frame.h"

#include "runtime/code_records.h"

static void enter_scope(CompiledFrame *frame, uint32_t start) {
    const uint8_t *cursor = frame->code->records + start;
    varint_skip(&cursor, 1);
    frame->scope = start;
    frame->method = method_at(varint_read_32(&cursor));
    frame->bci = (int32_t)varint_read(&cursor);
}

bool compiled_frame_open(CompiledFrame *frame, const Thread *thread, FrameAnchor place) {
    (void)thread;
    frame->code = code_cache_find(place.pc);
    if (frame->code == NULL) {
        return false;
    }
    frame->fp = place.fp;
    frame->site = code_site_at(frame->code, place.pc);
    enter_scope(frame, code_read_site(frame->code, frame->site).scope);
    return true;
}

bool compiled_frame_step_out(CompiledFrame *frame) {
    const uint8_t *cursor = frame->code->records + frame->scope;
    uint32_t caller = varint_read_32(&cursor);
    if (caller == 0) {
        return false;
    }
    enter_scope(frame, caller);
    return true;
}

// Null if the value is dead, or an object that was never allocated.
static Ref read_reference(const CompiledFrame *frame, ValueRecord value) {
    if (value.tag != TAG_REFERENCE) {
        return value.tag == TAG_OBJECT ? frame->code->objects[value.number] : REF_NULL;
    }
    const uint8_t *cursor = site_locations(code_read_site(frame->code, frame->site));
    varint_skip(&cursor, 1 + (uint32_t)value.number);
    return location_address(frame->code, frame->fp, varint_read_32(&cursor))->as_ref;
}

void compiled_frame_visit_locks(const CompiledFrame *frame, RootVisitor *visitor) {
    ScopeRecord scope = code_read_scope(frame->code, frame->scope);
    for (uint32_t i = 0; i < scope.lock_count; i++) {
        Ref object = read_reference(frame, code_read_value(&scope.values));
        if (object != REF_NULL) {
            visitor->visit(visitor, &object);
        }
    }
}

Ref compiled_frame_local_ref(const CompiledFrame *frame, uint32_t local) {
    ScopeRecord scope = code_read_scope(frame->code, frame->scope);
    if (local >= scope.local_count) {
        return REF_NULL;
    }
    for (uint32_t i = 0; i < scope.lock_count + local; i++) {
        code_read_value(&scope.values);
    }
    return read_reference(frame, code_read_value(&scope.values));
}

// Loops keep the addresses of their arrays. Such an address is always that of the object's start.
static void visit_address(void **slot, RootVisitor *visitor) {
    Ref object = object_at(*slot);
    visitor->visit(visitor, &object);
    *slot = object_address(object);
}

void compiled_frame_visit_roots(const CompiledFrame *frame, RootVisitor *visitor) {
    SiteRecord site = code_read_site(frame->code, frame->site);
    for (uint32_t i = 0; i < site.root_count; i++) {
        uint32_t root = varint_read_32(&site.roots);
        Value *slot = location_address(frame->code, frame->fp, root >> 1);
        if ((root & 1) == 0) {
            visitor->visit(visitor, &slot->as_ref);
        } else {
            visit_address((void **)slot, visitor);
        }
    }
}

const void *compiled_frame_catch(const CompiledCode *code, const void *pc) {
    SiteRecord site = code_read_site(code, code_site_at(code, pc));
    if ((site.header & SITE_HAS_HANDLER) == 0) {
        return (site.header & SITE_DEOPTIMIZES) != 0 ? code_machine.deoptimizing_handler : NULL;
    }
    // The status becomes this only in a pause.
    if (atomic_load_explicit(&code->status, memory_order_relaxed) == CODE_OVERWRITTEN) {
        return code_machine.deoptimizing_handler;
    }
    return code->instructions + site.handler_or_reason;
}
