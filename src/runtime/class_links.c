#include "runtime/class_links.h"

#include "gc/barrier.h"
#include "runtime/class_roots.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

#include <stdlib.h>

Mutex links_lock;

ClassLinks *class_links(Class *class) {
    ClassState *state = class_state(class);
    if (state->links == NULL) {
        state->links = allocate_zeroed(sizeof(ClassLinks));
    }
    return state->links;
}

void class_links_add_root(Thread *self, Class *class, const Ref *slot) {
    ClassLinks *links = class_links(class);
    VECTOR_PUSH(NULL, &links->roots, meta_offset(slot));
    class_root_added(self, class, *slot);
}

void class_links_release(Class *class) {
    ClassLinks *links = class_state(class)->links;
    if (links == NULL) {
        return;
    }
    for (uint32_t i = 0; i < links->failures.capacity; i++) {
        Failure *failure = links->failures.entries[i].value;
        if (failure != NULL) {
            free(failure->message);
            free(failure->cause_message);
            free(failure);
        }
    }
    hash_map_release(&links->failures);
    hash_map_release(&links->call_sites);
    free(links->roots.items);
    free(links->nest_host_error);
    free(links);
}

const Failure *class_links_failure(const Class *class, uint64_t key) {
    const ClassLinks *links = class_state(class)->links;
    return links == NULL ? NULL : hash_map_get(&links->failures, key);
}

static void describe_throwable(Ref throwable, Class **class, char **message) {
    *class = object_class(throwable);
    while (class_loader(*class) != &boot_loader) {
        *class = class_super(*class);
    }
    Ref text = object_load_ref(throwable, well_known_offsets.throwable_message);
    SCOPED_ARENA(arena);
    *message = text == REF_NULL ? NULL : duplicate_string(string_to_utf8(&arena, text));
}

void class_links_record_failure(Thread *self, Class *class, uint64_t key) {
    if (!exception_is_kind(self, EXCEPTION_LINKAGE) || class_links_failure(class, key) != NULL) {
        return;
    }
    Failure *failure = allocate_zeroed(sizeof(Failure));
    Ref error = self->pending_exception;
    Ref cause = object_load_ref(error, well_known_offsets.throwable_cause);
    describe_throwable(error, &failure->error, &failure->message);
    // HotSpot forgets why a call site failed.
    if (cause != REF_NULL && cause != error && key <= UINT16_MAX) {
        describe_throwable(cause, &failure->cause, &failure->cause_message);
    }
    hash_map_put(&class_links(class)->failures, key, failure);
}

void failure_raise(Thread *self, const Failure *failure) {
    HANDLE_SCOPE(self);
    Handle cause = handle_new(self, REF_NULL);
    if (failure->cause != NULL) {
        exception_raise_class(self, failure->cause, failure->cause_message);
        handle_set(cause, exception_take(self));
    }
    exception_raise_class(self, failure->error, failure->message);
    if (handle_get(cause) != REF_NULL && object_class(handle_get(cause)) == failure->cause &&
        object_class(self->pending_exception) == failure->error) {
        object_store_ref(self, self->pending_exception, well_known_offsets.throwable_cause, handle_get(cause));
    }
}
