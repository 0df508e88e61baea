// The protocol is in monitor/lock_word.h. Each first half leaves the lock word in RAX for its rest.
#include "x86/emit.h"

#include "base/flags.h"
#include "monitor/monitor.h"
#include "runtime/synchronization.h"

static Operand lock_word_of(Register object) {
    return heap_field(object, OBJECT_LOCK_OFFSET);
}

static Operand own_lock_id(void) {
    return thread_field(offsetof(Thread, lock_id));
}

static void find_monitor(Assembler *a, Register monitor) {
    asm_rr(a, X86_MOV, BITS_32, monitor, RAX);
    asm_ri(a, X86_SHL, BITS_64, monitor, LOCK_MONITOR_SCALE_SHIFT);
    asm_rm(a, X86_ADD, BITS_64, monitor, thread_field(offsetof(Thread, monitor_table)));
}

static void jump_unless_inflated(Assembler *a, Label other) {
    asm_ri(a, X86_TEST, BITS_8, RAX, LOCK_TAG_INFLATED);
    asm_jump_short(a, IF_ZERO, other);
}

void emit_lock(Assembler *a, Register object, Register temporary, Label other) {
    // Looking first keeps a second entry, and an inflated monitor, from paying for a swap that must fail.
    asm_load(a, BITS_32, RAX, lock_word_of(object));
    asm_rr(a, X86_TEST, BITS_32, RAX, RAX);
    asm_jump(a, flags.stress_inflation ? ALWAYS : IF_NOT_ZERO, other);
    asm_load(a, BITS_32, temporary, own_lock_id());
    asm_op(a, X86_LOCK, BITS_64);
    asm_mr(a, X86_CMPXCHG, BITS_32, lock_word_of(object), temporary);
    asm_jump(a, IF_NOT_EQUAL, other);
}

static void enter_monitor(Assembler *a, Register monitor, Register lock_id, Label done, Label slow) {
    Operand owner = memory_at(monitor, offsetof(Monitor, owner));
    Label owned = asm_new_label(a);
    find_monitor(a, monitor);
    // Otherwise the line comes from the last owner's processor twice: to be read, and then to be written.
    asm_m(a, X86_PREFETCHW, BITS_64, owner);
    asm_load(a, BITS_32, RAX, owner);
    asm_rr(a, X86_TEST, BITS_32, RAX, RAX);
    asm_jump_short(a, IF_NOT_ZERO, owned);
    asm_load(a, BITS_32, lock_id, own_lock_id());
    asm_op(a, X86_LOCK, BITS_64);
    asm_mr(a, X86_CMPXCHG, BITS_32, owner, lock_id);
    asm_jump_short(a, IF_NOT_EQUAL, slow);
    asm_m(a, X86_INC, BITS_32, memory_at(monitor, offsetof(Monitor, acquisitions)));
    asm_jump(a, ALWAYS, done);

    asm_bind(a, owned);
    asm_rm(a, X86_CMP, BITS_32, RAX, own_lock_id());
    asm_jump_short(a, IF_NOT_EQUAL, slow);
    asm_m(a, X86_INC, BITS_32, memory_at(monitor, offsetof(Monitor, reentries)));
    asm_jump(a, ALWAYS, done);
}

void emit_lock_rest(Assembler *a, Register object, Register temporary, Register spare, Label done) {
    Label not_inflated = asm_new_label(a);
    Label slow = asm_new_label(a);
    jump_unless_inflated(a, not_inflated);
    enter_monitor(a, temporary, spare, done, slow);

    asm_bind(a, not_inflated);
    asm_ri(a, X86_TEST, BITS_8, RAX, LOCK_TAG_HASHED);
    asm_jump_short(a, IF_NOT_ZERO, slow);
    asm_rm(a, X86_LEA, BITS_32, temporary, memory_at(RAX, LOCK_THIN_REENTRY));
    asm_rm(a, X86_XOR, BITS_32, RAX, own_lock_id());
    asm_ri(a, X86_CMP, BITS_32, RAX, LOCK_THIN_LIMIT);
    asm_jump_short(a, IF_ABOVE_EQUAL, slow);
    asm_store(a, BITS_32, lock_word_of(object), temporary);
    asm_jump(a, ALWAYS, done);
    asm_bind(a, slow);
}

void emit_unlock(Assembler *a, Register object, Label other) {
    asm_load(a, BITS_32, RAX, lock_word_of(object));
    asm_rm(a, X86_CMP, BITS_32, RAX, own_lock_id());
    asm_jump(a, IF_NOT_EQUAL, other);
    asm_mi(a, X86_MOV, BITS_32, lock_word_of(object), LOCK_UNLOCKED);
}

static void exit_monitor(Assembler *a, Register monitor, Label done, Label not_owner, Label unfinished) {
    Operand owner = memory_at(monitor, offsetof(Monitor, owner));
    Operand reentries = memory_at(monitor, offsetof(Monitor, reentries));
    Label reentered = asm_new_label(a);
    find_monitor(a, monitor);
    asm_load(a, BITS_32, RAX, own_lock_id());
    asm_rm(a, X86_CMP, BITS_32, RAX, owner);
    asm_jump_short(a, IF_NOT_EQUAL, not_owner);
    asm_mi(a, X86_CMP, BITS_32, reentries, 0);
    asm_jump_short(a, IF_NOT_EQUAL, reentered);
    asm_mi(a, X86_MOV, BITS_32, owner, MONITOR_UNOWNED);
    asm_mi(a, X86_CMP, BITS_32, memory_at(monitor, offsetof(Monitor, exit_duty)), 0);
    asm_jump(a, IF_EQUAL, done);
    asm_move(a, BITS_64, RAX, monitor);
    asm_jump_short(a, ALWAYS, unfinished);

    asm_bind(a, reentered);
    asm_m(a, X86_DEC, BITS_32, reentries);
    asm_jump(a, ALWAYS, done);
}

void emit_unlock_rest(Assembler *a, Register object, Register temporary, Label done) {
    Label not_inflated = asm_new_label(a);
    Label not_owner = asm_new_label(a);
    Label unfinished = asm_new_label(a);
    jump_unless_inflated(a, not_inflated);
    exit_monitor(a, temporary, done, not_owner, unfinished);

    asm_bind(a, not_inflated);
    asm_rm(a, X86_LEA, BITS_32, temporary, memory_at(RAX, -LOCK_THIN_REENTRY));
    asm_ri(a, X86_AND, BITS_32, RAX, ~LOCK_THIN_REENTRY_MASK);
    asm_rm(a, X86_CMP, BITS_32, RAX, own_lock_id());
    asm_jump_short(a, IF_NOT_EQUAL, not_owner);
    asm_store(a, BITS_32, lock_word_of(object), temporary);
    asm_jump(a, ALWAYS, done);

    asm_bind(a, not_owner);
    asm_zero(a, RAX);
    asm_bind(a, unfinished);
}

bool emit_unlock_function(Thread *self, Ref object, struct Monitor *released) {
    if (released == NULL) {
        return object_unlock(self, object);
    }
    monitor_finish_exit(self, released);
    return true;
}
