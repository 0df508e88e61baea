// The call sites of runtime/resolution.h.
#include "classfile/bytecodes.h"
#include "runtime/class_links.h"
#include "runtime/evidence.h"
#include "runtime/exceptions.h"
#include "runtime/initialization.h"
#include "runtime/jdk_hooks.h"
#include "runtime/prelinking.h"
#include "runtime/resolution.h"
#include "runtime/signature_polymorphism.h"

static const CallLink *find_link(const Class *class, uint32_t index, uint8_t opcode) {
    const CallLink *link = meta_address_or_null(resolved_value(class, index));
    while (link != NULL && link->opcode != opcode) {
        link = meta_address_or_null(link->next);
    }
    return link;
}

// With links_lock held.
static CallLink *keep_link(Thread *self, Class *class, const CallLink *draft) {
    CallLink *link = meta_allocate(class_state(class)->arena, META_RUN, sizeof(CallLink));
    *link = *draft;
    if (link->has_appendix) {
        class_links_add_root(self, class, &link->appendix);
    }
    return link;
}

static const CallLink *publish_link(Thread *self, Class *class, uint32_t index, CallLink *draft) {
    mutex_lock(&links_lock);
    const CallLink *link = find_link(class, index, draft->opcode);
    if (link == NULL) {
        draft->next = resolved_value(class, index);
        link = keep_link(self, class, draft);
        // Release, paired with resolved_value.
        atomic_store_explicit(resolved_word(class, index), meta_offset(link), memory_order_release);
    }
    mutex_unlock(&links_lock);
    return link;
}

// The adapter's class may be a hidden one that nothing else keeps alive.
static bool use_adapter(Thread *self, Class *class, const Adapter *adapter, CallLink *draft) {
    Class *holder = method_holder(adapter->method);
    if (!class_initialize(self, holder)) {
        return false;
    }
    if ((holder->flags & CLASS_HIDDEN) != 0) {
        Ref *slot = meta_allocate(class_state(class)->arena, META_RUN, sizeof(Ref));
        *slot = class_mirror(holder);
        mutex_lock(&links_lock);
        class_links_add_root(self, class, slot);
        mutex_unlock(&links_lock);
    }
    draft->method = meta_offset(adapter->method);
    draft->appendix = handle_get(adapter->appendix);
    draft->has_appendix = draft->appendix != REF_NULL;
    return true;
}

static bool link_polymorphic(Thread *self, const MemberQuery *query, CallLink *draft) {
    HANDLE_SCOPE(self);
    Adapter adapter = {.appendix = handle_new(self, REF_NULL)};
    return jdk_hooks.link_polymorphic(self, query->caller, query->named, query->name, query->descriptor, &adapter) &&
           use_adapter(self, query->caller, &adapter, draft);
}

// The verifier treats every interface as Object, so these receivers are checked when the call is made.
static const Class *required_receiver_type(const MemberQuery *query, const Method *method) {
    if (query->opcode == BC_INVOKEINTERFACE) {
        return query->named;
    }
    bool is_special = query->opcode == BC_INVOKESPECIAL && (method->flags & METHOD_CONSTRUCTOR) == 0;
    return is_special && class_is_interface(query->caller) ? query->caller : NULL;
}

static const CallLink *link_call(Thread *self, Class *class, uint32_t index, uint8_t opcode) {
    const CallLink *prelinked = meta_address_or_null(prelinked_value(class, index));
    if (prelinked != NULL && prelinked->opcode == opcode && resolved_value(class, index) == 0 &&
        adopt_prelinked(self, class, index, constant_first(class_pool(class), index)) != NULL) {
        return prelinked;
    }
    MemberQuery query;
    const Method *method =
        resolve_member_query(self, class, index, opcode, &query) ? member_resolve_method(self, &query) : NULL;
    if (method == NULL) {
        return NULL;
    }
    CallLink draft = {.method = meta_offset(method),
                      .named_class = meta_offset(query.named),
                      .required_type = meta_offset_or_none(required_receiver_type(&query, method)),
                      .opcode = opcode,
                      .argument_slots = method->argument_slots,
                      .selects = opcode != BC_INVOKESPECIAL && method->table_index != METHOD_NO_TABLE_INDEX};
    if (method_is_polymorphic(method)) {
        draft.argument_slots = (uint8_t)(descriptor_parameter_slots(query.descriptor->text) + 1);
        if (self == NULL || !link_polymorphic(self, &query, &draft)) {
            return NULL;
        }
    }
    return publish_link(self, class, index, &draft);
}

// With links_lock held. Returns whether the site has an outcome, of one kind or the other.
static bool find_site(const Class *class, uint64_t key, const CallLink **link, const Failure **failure) {
    const ClassLinks *links = class_state(class)->links;
    *link = links == NULL ? NULL : hash_map_get(&links->call_sites, key);
    *failure = *link != NULL ? NULL : class_links_failure(class, key);
    return *link != NULL || *failure != NULL;
}

// Threads may run the bootstrap method side by side; the first outcome holds for all.
static const CallLink *bootstrap_site(Thread *self, Class *class, uint32_t index, uint64_t key,
                                      const Failure **failure) {
    HANDLE_SCOPE(self);
    const Symbol *descriptor = class_symbol(class, constant_member_descriptor(class_pool(class), index));
    CallLink draft = {.opcode = BC_INVOKEDYNAMIC,
                      .argument_slots = (uint8_t)descriptor_parameter_slots(descriptor->text)};
    Adapter adapter = {.appendix = handle_new(self, REF_NULL)};
    bool linked =
        jdk_hooks.link_call_site(self, class, (uint16_t)index, &adapter) && use_adapter(self, class, &adapter, &draft);
    exception_wrap_unless_error(self, EXCEPTION_BOOTSTRAP_METHOD);
    const CallLink *link = NULL;
    mutex_lock(&links_lock);
    if (find_site(class, key, &link, failure)) {
        exception_take(self);
    } else if (linked) {
        link = keep_link(self, class, &draft);
        hash_map_put(&class_links(class)->call_sites, key, (void *)link);
    } else {
        class_links_record_failure(self, class, key);
    }
    mutex_unlock(&links_lock);
    return link;
}

static const CallLink *resolve_call_site(Thread *self, Class *class, uint32_t index, uint64_t key) {
    const CallLink *link = NULL;
    const Failure *failure = NULL;
    mutex_lock(&links_lock);
    bool is_decided = find_site(class, key, &link, &failure);
    mutex_unlock(&links_lock);
    if (self == NULL) {
        return link;
    }
    if (!is_decided) {
        link = bootstrap_site(self, class, index, key, &failure);
    }
    if (failure != NULL) {
        failure_raise(self, failure);
    }
    return link;
}

static const CallLink *find_or_link(Thread *self, const Method *method, uint32_t bci) {
    const uint8_t *instruction = method_bytecode(method) + bci;
    Class *class = method_holder(method);
    uint32_t index = read_u16(instruction + 1);
    if (*instruction == BC_INVOKEDYNAMIC) {
        return resolve_call_site(self, class, index, call_site_key(method, bci));
    }
    const CallLink *link = find_link(class, index, *instruction);
    return link != NULL ? link : link_call(self, class, index, *instruction);
}

static void note_call(const Method *method, uint32_t bci, const CallLink *link) {
    if (link->selects || link->required_type != 0) {
        Class *class = method_holder(method);
        uint16_t class_index = constant_first(class_pool(class), read_u16(method_bytecode(method) + bci + 1));
        evidence_note(OBSERVED_CLASS, class, class_index, 0, class_at(link->named_class));
    }
    evidence_note(OBSERVED_CALL, method, bci, 0, method_at(link->method));
    if (link->has_appendix) {
        evidence_note_object(OBSERVED_APPENDIX, method, bci, link->appendix);
    }
}

const CallLink *resolve_call(Thread *self, const Method *method, uint32_t bci) {
    const CallLink *link = find_or_link(self, method, bci);
    if (self == NULL && link != NULL && evidence_current() != NULL) {
        note_call(method, bci, link);
    }
    return link;
}
