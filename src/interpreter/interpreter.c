// Calls, returns and exceptions. Frames are carved from a segment of the thread's own stack, so a Java
// call is no C call, except when the segment is full and `run` starts another. A callee's frame lies
// just below the arguments in its caller's operand stack. Thread.last_frame is always the running frame.
#include "interpreter/interpreter.h"

#include "interpreter/instructions.h"
#include "interpreter/native_call.h"
#include "object/intrinsics.h"
#include "runtime/compile_policy.h"
#include "runtime/elementary.h"
#include "runtime/engine.h"
#include "runtime/redefinition.h"
#include "runtime/stack_room.h"
#include "runtime/unwind.h"

// A call from C is often shallow, and may itself be a step of a deep recursion.
enum { FIRST_SEGMENT_SIZE = 1024, LATER_SEGMENT_SIZE = 8 * 1024 };

static Value run(Thread *self, Method *method, const Value *sp, size_t spare_size);

// With a slot for the appendix of a call.
ALWAYS_INLINE size_t frame_size(Method *method) {
    // Acquire, paired with the release in method_prepare.
    if (UNLIKELY(!atomic_load_explicit(&method_state(method)->is_prepared, memory_order_acquire))) {
        method_prepare(method);
    }
    return sizeof(FrameAnchor) + frame_locals_distance(method) + ((method->max_stack + 1U) * sizeof(Value));
}

ALWAYS_INLINE void switch_to_frame(Machine *machine, void *fp, const Method *method) {
    machine->fp = fp;
    machine->self->last_frame.fp = fp;
    machine->locals = frame_locals(fp, method);
    machine->class = method_holder(method);
}

// `arguments` is the top of an operand stack.
ALWAYS_INLINE void push_frame(Machine *machine, const Method *method, const Value *arguments) {
    FrameAnchor *fp = (FrameAnchor *)machine->sp - 1;
    *fp = (FrameAnchor){machine->fp, NULL};
    *frame_header(fp) =
        (FrameHeader){.code = method->bytecode, .position = method->bytecode, .method = meta_offset(method)};
    switch_to_frame(machine, fp, method);
    for (uint32_t slot = 0, count = method->argument_slots; slot < count; slot++) {
        machine->locals[slot] = arguments[count - 1 - slot];
    }
    machine->sp = machine->locals;
    machine->pc = method_bytecode(method);
}

// Leaves the caller at its call, with the arguments popped.
ALWAYS_INLINE void pop_frame(Machine *machine, const Method *method) {
    void *caller = frame_caller(machine->fp).fp;
    machine->sp = (Value *)((FrameAnchor *)machine->fp + 1) + method->argument_slots;
    machine->pc = meta_address(frame_header(caller)->position);
    switch_to_frame(machine, caller, frame_method(caller));
}

ALWAYS_INLINE Outcome finish_call(Machine *machine, uint32_t pops, const Method *callee, Value result) {
    return finish(machine, *machine->pc >= BC_INVOKEINTERFACE ? 5 : 3, pops, type_slot_count(callee->return_type),
                  result);
}

// What the VM adds to a method's code. False means an exception is pending.
static bool run_prologue(Thread *self, const Method *method, void *fp, const Value *locals) {
    if (method->intrinsic == INTRINSIC_REFERENCE_GET) {
        barrier_keep_alive(self, object_load_ref(locals[0].as_ref, well_known_offsets.reference_referent));
    } else if (method->intrinsic == INTRINSIC_OBJECT_INIT &&
               (object_class(locals[0].as_ref)->flags & CLASS_HAS_FINALIZER) != 0) {
        object_register_finalizer(self, locals[0].as_ref);
        return !exception_is_pending(self);
    }
    return !method_is_synchronized(method) ||
           frame_lock(self, fp, method_is_static(method) ? class_mirror(method_holder(method)) : locals[0].as_ref);
}

// The second number is the last, so a function that has only one is given it twice.
static Value call_elementary(const Method *method, const Value *locals) {
    double second = locals[method->argument_slots - type_slot_count(TYPE_DOUBLE)].as_double;
    return (Value){.as_double = elementary_function(method)(locals[0].as_double, second)};
}

// A native method leaves its result where a return instruction expects it.
ALWAYS_INLINE Outcome enter(Machine *machine, Method *method, const Value *arguments) {
    push_frame(machine, method, arguments);
    if (poll(machine) == OUTCOME_THROW) {
        return OUTCOME_THROW;
    }
    if (UNLIKELY(method->intrinsic != INTRINSIC_NONE || method_is_synchronized(method)) &&
        !run_prologue(machine->self, method, machine->fp, machine->locals)) {
        return OUTCOME_THROW;
    }
    if (LIKELY(method->bytecode != 0 && !is_elementary(method))) {
        return OUTCOME_NEXT;
    }
    machine->sp[-1] = is_elementary(method) ? call_elementary(method, machine->locals)
                                            : native_call(machine->self, method, machine->locals);
    machine->sp -= type_slot_count(method->return_type);
    return exception_is_pending(machine->self) ? OUTCOME_THROW : OUTCOME_RETURN;
}

// The method that a linkTo* stands for. Null means an exception is pending.
static Method *linked_target(Thread *self, const Method *linker, const Value *sp) {
    Method *target = member_name_method(sp[0].as_ref);
    if (linker->intrinsic == INTRINSIC_LINK_TO_STATIC) {
        return target;
    }
    Ref receiver = sp[linker->argument_slots - 1].as_ref;
    if (receiver == REF_NULL) {
        raise_null_pointer(self);
        return NULL;
    }
    if (linker->intrinsic == INTRINSIC_LINK_TO_SPECIAL) {
        return target;
    }
    if (!object_is_instance(receiver, method_holder(target))) {
        raise_wrong_receiver(self, object_class(receiver), method_holder(target), BC_INVOKEINTERFACE);
        return NULL;
    }
    return method_select(target, object_class(receiver));
}

ALWAYS_INLINE bool is_replaced(const Method *method) {
    return method_has_compile_flag(method, COMPILE_REPLACED);
}

// Replaces a method that has no code of its own with the one to run. Null means an exception is pending.
ALWAYS_INLINE Method *find_code(Machine *machine, Method *callee) {
    while (callee != NULL && (callee->flags & METHOD_HANDLE_INTRINSIC) != 0) {
        if (callee->intrinsic == INTRINSIC_INVOKE_BASIC) {
            callee = method_handle_entry(machine->sp[callee->argument_slots - 1].as_ref);
        } else {
            callee = linked_target(machine->self, callee, machine->sp++);
        }
    }
    if (callee != NULL && method_is_abstract(callee)) {
        raise_abstract_method(machine->self, callee, object_class(machine->sp[callee->argument_slots - 1].as_ref));
        return NULL;
    }
    return callee != NULL && is_replaced(callee) ? method_current_version(callee) : callee;
}

ALWAYS_INLINE const CallLink *operand_link(Machine *machine) {
    if (*machine->pc != BC_INVOKEDYNAMIC) {
        const CallLink *link = meta_address_or_null(resolved_value(machine->class, machine_pool_index(machine)));
        if (LIKELY(link != NULL && link->opcode == *machine->pc)) {
            return link;
        }
    }
    return resolve_call(machine->self, frame_method(machine->fp), frame_bci(machine->fp));
}

// Takes the steps that CallLink lists. Null means an exception is pending.
ALWAYS_INLINE Method *find_callee(Machine *machine, const CallLink *link) {
    Method *callee = method_at(link->method);
    if (link->opcode == BC_INVOKESTATIC) {
        if (!class_initialize(machine->self, method_holder(callee))) {
            return NULL;
        }
    } else if (link->opcode != BC_INVOKEDYNAMIC) {
        Ref receiver = machine->sp[link->argument_slots - 1].as_ref;
        if (receiver == REF_NULL) {
            raise_null_pointer(machine->self);
            return NULL;
        }
        if (link->required_type != 0 && !object_is_instance(receiver, class_at(link->required_type))) {
            raise_wrong_receiver(machine->self, object_class(receiver), class_at(link->required_type), link->opcode);
            return NULL;
        }
        callee = link->selects ? method_select(callee, object_class(receiver)) : callee;
    }
    if (link->has_appendix) {
        *--machine->sp = value_from_ref(link->appendix);
    }
    return LIKELY(callee->bytecode != 0 && !is_replaced(callee)) ? callee : find_code(machine, callee);
}

ALWAYS_INLINE Outcome invoke(Machine *machine) {
    machine_publish(machine);
    const CallLink *link = operand_link(machine);
    Method *callee = link == NULL ? NULL : find_callee(machine, link);
    if (callee == NULL) {
        return OUTCOME_THROW;
    }
    if (LIKELY(frame_size(callee) <= (size_t)((char *)machine->sp - machine->segment_start))) {
        return enter(machine, callee, machine->sp);
    }
    Value result = run(machine->self, callee, machine->sp, LATER_SEGMENT_SIZE);
    return exception_is_pending(machine->self) ? OUTCOME_THROW
                                               : finish_call(machine, callee->argument_slots, callee, result);
}

// False means an exception is pending.
ALWAYS_INLINE bool take_result(Machine *machine, const Method *method, Value *result) {
    uint32_t size = type_slot_count(method->return_type);
    *result = size == 0 ? value_from_int(0) : value_narrow(machine->sp[size - 1], method->return_type);
    if (LIKELY(frame_header(machine->fp)->lock_count == 0)) {
        return true;
    }
    machine_publish(machine);
    return frame_unlock_for_return(machine->self, machine->fp);
}

// Returns whether the running frame has a handler for the pending exception.
ALWAYS_INLINE bool enter_handler(Machine *machine, const Method *method) {
    int32_t target = unwind_frame(machine->self, machine->fp);
    if (target == UNWIND_NO_HANDLER) {
        return false;
    }
    machine->pc = method_bytecode(method) + target;
    machine->sp = machine->locals - 1;
    machine->sp[0] = value_from_ref(exception_take(machine->self));
    return true;
}

// Runs `method`, and whatever it calls that fits in the segment.
__attribute__((noinline)) static Value interpret(Thread *self, Method *method, const Value *arguments, char *segment,
                                                 size_t size) {
    Machine machine = {
        .self = self, .fp = self->last_frame.fp, .sp = (Value *)(segment + size), .segment_start = segment};
    const void *first_fp = (FrameAnchor *)machine.sp - 1;
    Outcome outcome = enter(&machine, method, arguments);
    for (;;) {
        while (outcome == OUTCOME_NEXT) {
            outcome = execute(&machine);
        }
        if (outcome == OUTCOME_INVOKE) {
            outcome = invoke(&machine);
            continue;
        }
        method = frame_method(machine.fp);
        Value result = {0};
        bool returns = outcome == OUTCOME_RETURN && take_result(&machine, method, &result);
        if (!returns && enter_handler(&machine, method)) {
            outcome = poll(&machine); // A handler can close a loop.
        } else if (machine.fp == first_fp) {
            return returns ? result : value_from_int(0);
        } else {
            pop_frame(&machine, method);
            outcome = returns ? finish_call(&machine, 0, method, result) : OUTCOME_THROW;
        }
    }
}

// Starts a segment with room for the method's frame, and `spare_size` more if the stack has it.
__attribute__((noinline)) static Value run(Thread *self, Method *method, const Value *sp, size_t spare_size) {
    size_t needed = frame_size(method);
    uintptr_t end = (uintptr_t)__builtin_frame_address(0) - needed;
    if (!stack_may_reach(self, end)) {
        return value_from_int(0);
    }
    size_t left = end > self->stack_limit ? end - self->stack_limit : 0;
    Value segment[(needed + MIN(spare_size, left)) / sizeof(Value)];
    FrameAnchor caller = self->last_frame;
    Value result = interpret(self, method, sp, (char *)segment, sizeof segment);
    self->last_frame = caller;
    return result;
}

static Value call(Thread *self, Method *method, const Value *arguments) {
    struct {
        FrameAnchor previous;
        FrameHeader header;
        FrameAnchor link;
    } entry = {.previous = self->last_frame};
    Value *operands = (Value *)self->overflow_arguments;
    for (uint32_t slot = 0; slot < method->argument_slots; slot++) {
        operands[method->argument_slots - 1 - slot] = arguments[slot];
    }
    Machine machine = {.self = self, .sp = operands};
    method = find_code(&machine, method);
    if (method == NULL) {
        return value_from_int(0);
    }
    self->last_frame = (FrameAnchor){&entry.link, NULL};
    Value result = run(self, method, machine.sp, FIRST_SEGMENT_SIZE);
    self->last_frame = entry.previous;
    return result;
}

// Calls here never go through MethodState.entry.
static const void *first_entry(const Method *method) {
    (void)method;
    return NULL;
}

void portable_interpreter_install(void) {
    engine = (Engine){.call = call, .first_entry = first_entry};
}
