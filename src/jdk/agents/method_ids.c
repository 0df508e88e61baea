// An obsolete id is a copy of the Method on the C heap, since the original's own address is taken.
#include "jdk/agents/method_ids.h"

#include "base/hash_map.h"
#include "classfile/bytecodes.h"
#include "jdk/jni/parts.h"
#include "runtime/doubtful_method.h"
#include "runtime/redefinition.h"

#include <stdlib.h>

static Mutex lock;
static HashMap obsolete_ids; // By Method.

bool methods_have_same_shape(const Method *first, const Method *second) {
    bool is_same = first->code_length == second->code_length;
    for (uint32_t bci = 0; is_same && first != second && bci < first->code_length;) {
        uint32_t length = bytecode_length(method_bytecode(first), bci);
        is_same = method_bytecode(first)[bci] == method_bytecode(second)[bci] &&
                  length == bytecode_length(method_bytecode(second), bci);
        bci += length;
    }
    return is_same;
}

static void forget_obsolete_id(void *method) {
    mutex_lock(&lock);
    free(hash_map_get(&obsolete_ids, (uintptr_t)method));
    hash_map_remove(&obsolete_ids, (uintptr_t)method);
    mutex_unlock(&lock);
}

static jmethodID obsolete_id(const Method *method) {
    mutex_lock(&lock);
    Method *copy = hash_map_get(&obsolete_ids, (uintptr_t)method);
    if (copy == NULL) {
        copy = allocate_zeroed(sizeof(Method));
        *copy = *method;
        hash_map_put(&obsolete_ids, (uintptr_t)method, copy);
        meta_arena_on_release(class_state(method_holder(method))->arena, forget_obsolete_id, (void *)method);
    }
    mutex_unlock(&lock);
    return (jmethodID)copy;
}

jmethodID jvmti_method_id(const Method *running) {
    return methods_have_same_shape(running, method_current_version(running)) ? (jmethodID)method_identity(running)
                                                                             : obsolete_id(running);
}

bool method_id_is_valid(jmethodID id) {
    return id != NULL && (method_id_is_obsolete(id) || doubtful_method_at(meta_offset(id)) != NULL);
}

bool method_id_is_obsolete(jmethodID id) {
    return !jni_is_in_metadata(id);
}

const Method *method_id_code(jmethodID id) {
    return method_id_is_obsolete(id) ? (const Method *)id : method_current_version((const Method *)id);
}
