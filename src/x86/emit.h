// The machine-code idioms that the template interpreter, the stubs and the compiler share.
//   E1. An emitter destroys the flags and the registers that it names as temporaries, and no others.
//   E2. It reaches no safepoint and calls nothing. What it cannot do it leaves to the label that it is
//       given, which the caller binds out of line. An emitter named *_rest belongs at such a label.
//   E3. A register that holds a Ref or a MetaOffset is zero-extended.
#ifndef CORTADO_X86_EMIT_H
#define CORTADO_X86_EMIT_H

#include "object/method.h"
#include "thread/thread.h"
#include "x86/assembler.h"

static inline Operand thread_field(size_t offset) {
    return memory_at(THREAD_REGISTER, (int32_t)offset);
}

// Faults if `object` is null.
static inline Operand heap_field(Register object, int32_t offset) {
    return memory_indexed(HEAP_REGISTER, object, OBJECT_ALIGNMENT, offset);
}

// A field of the metadata whose MetaOffset is in `record`. Add STATE_DISTANCE for a field of its state.
static inline Operand meta_field(Register record, size_t offset) {
    return memory_indexed(HEAP_REGISTER, record, 1, meta_displacement(offset));
}

static inline Operand method_entry_field(Register method) {
    return meta_field(method, STATE_DISTANCE + offsetof(MethodState, entry));
}

// ---- Types and dispatch (emit_types.c). `class` is a register that holds the MetaOffset of a Class.

// Its first instruction faults if `object` is null.
void emit_load_class(Assembler *a, Register class, Register object);
void emit_class_constant(Assembler *a, Register target, const Class *class);
void emit_method_constant(Assembler *a, Register target, const Method *method);
void emit_compare_with_class(Assembler *a, Operand operand, const Class *class);

// Falls through if `class` is a subtype of `type`. Only a secondary type needs `temporary`, which is not `class`.
void emit_subtype_check(Assembler *a, Register class, const Class *type, Register temporary, Label failure);
// The same for a type known only at run time. `temporary` differs from the others.
void emit_dynamic_subtype_check(Assembler *a, Register class, Register type, Register temporary, Label failure);

// The steps of those checks, for code that keeps only the likely one in line. A probe sets the zero flag
// if it finds the type: the first in the display, the second in the row where the search starts.
void emit_probe_display(Assembler *a, Register class, Register type, Register temporary);
void emit_probe_secondary(Assembler *a, Register row, Register class, const Class *type);
// After a miss. The first sets the zero flag if the search is over; the second searches on.
void emit_test_empty_row(Assembler *a, Register row);
void emit_probe_secondary_rest(Assembler *a, Register row, const Class *type, Label found, Label failure);
// Replaces the row of the method's interface by what method_select gives.
void emit_select_in_row(Assembler *a, Register row, const Method *method);

// These leave in `target` what method_select gives. `target` differs from the other registers.
// `method` has a table index. `failure` is reached if `class` does not implement the method's interface.
void emit_select(Assembler *a, Register target, Register class, const Method *method, Label failure);
// For the method in a register, whose holder is a class.
void emit_select_virtual(Assembler *a, Register target, Register class, Register method);
// For the method in a register, whose holder is an interface.
void emit_select_interface(Assembler *a, Register target, Register class, Register method, Register temporary,
                           Label failure);

// Counts `class` in the TypeProfile that starts at `profile`, a memory operand.
void emit_profile_type(Assembler *a, Register class, Operand profile);

// ---- Allocation and barriers (emit_heap.c), for the barrier set in use. See gc/barrier_shape.h.

// Widens a value that is narrower than an int. `source` may be a register.
void emit_load_value(Assembler *a, JavaType type, Register target, Operand source);

// Takes `words` units of 8 bytes. The caller then writes the class word, and an array's length.
void emit_allocate(Assembler *a, Register object, uint32_t words, Register temporary, Label slow);
// The same with the size in `words`, which is destroyed.
void emit_allocate_dynamic(Assembler *a, Register object, Register words, Label slow);
// The size of an array. A negative length gives one that no allocation buffer can hold.
void emit_array_words(Assembler *a, Register words, Register length, unsigned element_shift);

// Before a reference store, and after Reference.get. Emits nothing, and returns false, for the card table.
bool emit_pre_barrier(Assembler *a, Label marking);
// Logs the Ref in `old_value` and goes to `done`. Falls through, with `old_value` intact, if the buffer is
// full: then call barrier_log_overwritten.
void emit_pre_barrier_rest(Assembler *a, Register old_value, Register temporary, Label done);

typedef struct {
    Register holder;
    Register index; // Of an array element, in bounds and zero-extended; NO_REGISTER for a field.
    Register value; // NO_REGISTER marks the card whatever was stored.
    Register temporary;
    bool value_may_be_null;
    bool index_is_offset; // `index` is a 64-bit byte offset from the holder, as for Unsafe.
} ReferenceStore;

// After the store. Emit the rest at `clean_card`.
void emit_post_barrier(Assembler *a, ReferenceStore store, Label clean_card);
// Ends with a jump to `done`.
void emit_post_barrier_rest(Assembler *a, ReferenceStore store, Label done);
// barrier_after_range for the slots from the address in `first` to that in `last`, which is not lower. Destroys both,
// and may push a word.
void emit_range_barrier(Assembler *a, Register first, Register last);

// ---- Locks (emit_lock.c). All destroy RAX, which differs from the other registers.

// Takes a free thin lock. Its first access to the object faults if that is null.
void emit_lock(Assembler *a, Register object, Register temporary, Label other);
// Takes a thin lock again, or an inflated monitor. Goes to `done`, or falls through: then call object_lock.
void emit_lock_rest(Assembler *a, Register object, Register temporary, Register spare, Label done);
// Frees a lock that this thread holds once. The rest takes the same `temporary`.
void emit_unlock(Assembler *a, Register object, Register temporary, Label other);
// Goes to `done`, or falls through: then call emit_unlock_function with the thread, the object and RAX.
void emit_unlock_rest(Assembler *a, Register object, Register temporary, Label done);
// A leaf that finishes any unlock. Returns false if the thread did not own the lock.
bool emit_unlock_function(Thread *self, Ref object, struct Monitor *released);

// ---- Polls, calls of C and transitions (emit_runtime.c).

// Jumps if a request is pending or the stack has reached its limit.
void emit_poll(Assembler *a, Label slow);
// Publishes RBP as the thread's last frame. `pc` is NO_REGISTER unless the frame is compiled.
void emit_set_last_frame(Assembler *a, Register pc);
void emit_clear_last_frame(Assembler *a);
// The stack pointer must be aligned to 16 bytes. Destroys what C does.
void emit_call_c(Assembler *a, const void *function);
// The same for a stack pointer that is aligned to 8 bytes only, as in any Java frame.
void emit_call_c_unaligned(Assembler *a, const void *function);
void emit_jump_if_exception(Assembler *a, Label pending);
// The last frame must be set.
void emit_enter_native(Assembler *a);
// Unless it leaves 0 in `requests`, call thread_finish_transition.
void emit_leave_native(Assembler *a, Register requests);

#endif
