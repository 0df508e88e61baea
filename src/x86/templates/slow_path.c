#include "x86/templates/slow_path.h"

#include "classfile/bytecodes.h"
#include "gc/barrier.h"
#include "object/value_access.h"
#include "runtime/allocation.h"
#include "runtime/array_class.h"
#include "runtime/compile_policy.h"
#include "runtime/compiled_code.h"
#include "runtime/exceptions.h"
#include "runtime/failures.h"
#include "runtime/frame_locks.h"
#include "runtime/initialization.h"
#include "runtime/thread_control.h"
#include "x86/templates/generator.h"
#include "x86/templates/invoke.h"
#include "x86/templates/rewriter.h"
#include "x86/templates/sites.h"

typedef struct {
    Thread *self;
    void *fp;
    Value *top;
    Method *method;
    Class *holder;
    uint8_t *code;
    uint32_t bci;
    const uint8_t *original; // The instruction, as the class file has it.
} Activation;

static const Resumption FAILED = {0};

static uint16_t pool_index(const Activation *at) {
    return read_u16(at->original + 1);
}

static void *site_of(const Activation *at) {
    return code_site(at->code, at->bci);
}

// Has this codelet execute the instruction.
static Resumption run_as(const Activation *at, Form form) {
    return (Resumption){at->top, routines.codelets[form]};
}

static Resumption patch_and_run(const Activation *at, Form form) {
    rewriter_patch(at->code, at->bci, form);
    return run_as(at, form);
}

// Ends an instruction that C has executed.
static Resumption complete(const Activation *at, uint32_t pops, uint32_t pushes, Value result) {
    Value *top = at->top + pops - pushes;
    if (pushes != 0) {
        top[pushes - 1] = pushes == 1 ? value_from_ref(result.as_ref) : result;
    }
    uint32_t length = bytecode_table[*at->original].length;
    frame_header(at->fp)->position += length;
    return (Resumption){top, routines.tables[at->code[at->bci + length]]};
}

static Resumption complete_with_object(const Activation *at, uint32_t pops, Ref object) {
    return object == REF_NULL ? FAILED : complete(at, pops, 1, value_from_ref(object));
}

static Resumption fail_on_null(const Activation *at) {
    raise_null_pointer(at->self);
    return FAILED;
}

// Whether an instruction may stop checking that `class` is initialised.
static bool needs_no_check(const Activation *at, const Class *class) {
    return class_is_initialized(class) || site_is_within_class(at->method, class);
}

static Resumption load_constant(const Activation *at) {
    Value value = {0};
    if (!resolve_constant(at->self, at->holder, site_constant_index(at->original), &value)) {
        return FAILED;
    }
    return patch_and_run(at, site_fill_constant(at->method, at->code, at->bci, value));
}

static Resumption access_in_c(const Activation *at, const Field *field, bool is_store) {
    uint32_t size = type_slot_count(field->type);
    uint32_t pops = (is_store ? size : 0) + !field_is_static(field);
    Ref object = field_is_static(field) ? class_mirror(field_holder(field)) : at->top[pops - 1].as_ref;
    if (object == REF_NULL) {
        return fail_on_null(at);
    }
    if (!is_store) {
        return complete(at, pops, size, value_load(field->type, object_field(object, field->offset)));
    }
    if (field->type == TYPE_REFERENCE) {
        object_store_ref(at->self, object, field->offset, at->top[0].as_ref);
    } else {
        value_store(field->type, object_field(object, field->offset), at->top[size - 1]);
    }
    if ((field->access & ACCESS_VOLATILE) != 0) {
        atomic_thread_fence(memory_order_seq_cst); // No later volatile load may pass the store.
    }
    return complete(at, pops, 0, value_from_int(0));
}

static Resumption access_field(const Activation *at, bool is_store) {
    const Field *field = resolve_field(at->self, at->method, pool_index(at), *at->original);
    if (field == NULL) {
        return FAILED;
    }
    Form form = site_field_form(field, is_store);
    if (form == FORM_SLOW) {
        return access_in_c(at, field, is_store);
    }
    rewriter_patch_field(at->code, at->bci, form, (uint16_t)field->offset);
    return run_as(at, form);
}

static Resumption access_static(const Activation *at, bool is_store) {
    const Field *field = resolve_field(at->self, at->method, pool_index(at), *at->original);
    if (field == NULL || !class_initialize(at->self, field_holder(field))) {
        return FAILED;
    }
    Form form = site_field_form(field, is_store);
    if (form == FORM_SLOW) {
        return access_in_c(at, field, is_store);
    }
    site_fill_static(site_of(at), field);
    return needs_no_check(at, field_holder(field)) ? patch_and_run(at, form) : run_as(at, form);
}

static Resumption invoke(const Activation *at) {
    const CallLink *link = resolve_call(at->self, at->method, at->bci);
    if (link == NULL) {
        return FAILED;
    }
    Class *callee_holder = method_holder(method_at(link->method));
    if (*at->original == BC_INVOKESTATIC && !class_initialize(at->self, callee_holder)) {
        return FAILED;
    }
    const Class *required = invoke_required_type(link);
    Ref receiver = required == NULL ? REF_NULL : at->top[link->argument_slots - 1].as_ref;
    if (receiver != REF_NULL && !object_is_instance(receiver, required)) {
        raise_wrong_receiver(at->self, object_class(receiver), required, *at->original);
        return FAILED;
    }
    CallSite *site = site_of(at);
    const void *stub = invoke_link_site(site, link, at->method, at->bci);
    if (*at->original != BC_INVOKESTATIC || needs_no_check(at, callee_holder)) {
        // Release, paired with the load in the codelet: whoever finds the stub finds its target.
        __atomic_store_n(&site->stub, meta_offset(stub), __ATOMIC_RELEASE);
    }
    return (Resumption){at->top, stub};
}

// The codelets that allocate come here too when the thread's buffer is full.
static Resumption new_instance(const Activation *at) {
    Class *class = resolve_class(at->self, at->holder, pool_index(at));
    Ref object = class == NULL ? REF_NULL : object_instantiate(at->self, class);
    if (object != REF_NULL && at->code[at->bci] == FORM_SLOW && needs_no_check(at, class)) {
        site_fill_class(site_of(at), class);
        rewriter_patch(at->code, at->bci, FORM_NEW);
    }
    return complete_with_object(at, 0, object);
}

static Resumption new_reference_array(const Activation *at) {
    Class *component = resolve_class(at->self, at->holder, pool_index(at));
    Class *class = component == NULL ? NULL : class_array_of(at->self, component);
    if (class == NULL) {
        return FAILED;
    }
    site_fill_class(site_of(at), class);
    rewriter_patch(at->code, at->bci, FORM_ANEWARRAY);
    return complete_with_object(at, 1, array_new(at->self, class, at->top->as_int));
}

// Out of line, to keep `lengths` out of the C frames under which class initialisers nest.
__attribute__((noinline)) static Resumption new_multiple_array(const Activation *at) {
    const Class *class = resolve_class(at->self, at->holder, pool_index(at));
    if (class == NULL) {
        return FAILED;
    }
    int32_t lengths[ARRAY_MAX_DIMENSIONS] = {0};
    uint32_t count = at->original[3];
    for (uint32_t i = 0; i < count; i++) {
        lengths[i] = at->top[count - 1 - i].as_int;
    }
    return complete_with_object(at, count, array_new_multiple(at->self, class, lengths, count));
}

static Resumption test_type(const Activation *at, Form form) {
    // The codelet passes null without looking at the class, which must then not be resolved.
    if (at->top->as_ref == REF_NULL) {
        const Class *loaded = resolve_class(NULL, at->holder, pool_index(at));
        if (loaded == NULL) {
            return run_as(at, form);
        }
    }
    const Class *class = resolve_class(at->self, at->holder, pool_index(at));
    if (class == NULL) {
        return FAILED;
    }
    site_fill_class(site_of(at), class);
    return patch_and_run(at, form);
}

static Resumption use_monitor(const Activation *at, bool (*action)(Thread *self, void *fp, Ref object)) {
    if (at->top->as_ref == REF_NULL) {
        return fail_on_null(at);
    }
    return action(at->self, at->fp, at->top->as_ref) ? complete(at, 1, 0, value_from_int(0)) : FAILED;
}

static Resumption return_slowly(const Activation *at) {
    if (at->code[at->bci] == FORM_SLOW) {
        // Object.<init>. Nothing has reached a safepoint since its entry put the receiver there.
        Ref object = frame_locals(at->fp, at->method)->as_ref;
        if ((object_class(object)->flags & CLASS_HAS_FINALIZER) != 0) {
            object_register_finalizer(at->self, object);
        }
    } else if (!frame_unlock_for_return(at->self, at->fp)) {
        return FAILED;
    }
    return run_as(at, code_header(at->code)->return_form);
}

Resumption slow_path_execute(Thread *self, Value *top) {
    void *fp = self->last_frame.fp;
    Method *method = frame_method(fp);
    uint32_t bci = frame_bci(fp);
    const Activation at = {self,
                           fp,
                           top,
                           method,
                           method_holder(method),
                           meta_address(frame_header(fp)->code),
                           bci,
                           method_bytecode(method) + bci};
    switch (*at.original) {
    case BC_LDC ... BC_LDC2_W:
        return load_constant(&at);
    case BC_GETFIELD:
    case BC_PUTFIELD:
        return access_field(&at, *at.original == BC_PUTFIELD);
    case BC_GETSTATIC:
    case BC_PUTSTATIC:
        return access_static(&at, *at.original == BC_PUTSTATIC);
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC:
        return invoke(&at);
    case BC_NEW:
        return new_instance(&at);
    case BC_NEWARRAY:
        return complete_with_object(&at, 1, array_new_primitive(self, at.original[1], top->as_int));
    case BC_ANEWARRAY:
        return new_reference_array(&at);
    case BC_MULTIANEWARRAY:
        return new_multiple_array(&at);
    case BC_CHECKCAST:
        return test_type(&at, FORM_CHECKCAST);
    case BC_INSTANCEOF:
        return test_type(&at, FORM_INSTANCEOF);
    case BC_MONITORENTER:
        return use_monitor(&at, frame_lock);
    case BC_MONITOREXIT:
        return use_monitor(&at, frame_unlock);
    case BC_IRETURN ... BC_RETURN:
        return return_slowly(&at);
    default:
        FATAL("%s has no slow path", bytecode_table[*at.original].name);
    }
}

const void *slow_path_loop(Thread *self, const Value *top) {
    enum { RETRY_BUDGET = 1000 };
    void *fp = self->last_frame.fp;
    Method *method = frame_method(fp);
    MethodProfile *profile = profile_of(method);
    thread_control_poll(self);
    if (exception_is_pending(self) || profile->loop_budget >= 0) {
        return NULL;
    }
    if (top != frame_locals(fp, method)) {
        // Compiled code takes over only an empty operand stack.
        profile_grant_loops(profile, RETRY_BUDGET);
        return NULL;
    }
    const CompiledCode *code = compile_policy_on_loop(self, method, frame_bci(fp));
    return code == NULL ? NULL : code->instructions;
}
