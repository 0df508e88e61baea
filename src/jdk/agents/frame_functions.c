// Stack frames and their locals. Each question is answered in a handshake with the thread.
#include "jdk/agents/changed_locals.h"
#include "jdk/agents/events.h"
#include "jdk/agents/method_ids.h"
#include "jdk/agents/watches.h"
#include "object/value_access.h"
#include "runtime/compiled_code.h"
#include "runtime/reference_maps.h"
#include "thread/handshake.h"

#include <stdlib.h>

typedef struct FrameQuery FrameQuery;
struct FrameQuery {
    Handle thread;
    jint depth;
    // Called for the frame at `depth` and each older one, for as long as it returns JVMTI_ERROR_NO_MORE_FRAMES.
    jvmtiError (*visit)(FrameQuery *query, const FrameWalker *frame);
    jvmtiError error;
    VECTOR(jvmtiFrameInfo) frames;
    size_t frame_limit;
    jint slot;
    JavaType type;
    bool writes;
    Value value;
    Handle object;                 // Stands in for `value` if that is a reference.
    const Method *compiled_method; // Of a frame that must be deoptimised before it can be changed.
};

static void walk(Thread *thread, void *context) {
    FrameQuery *query = context;
    query->error =
        thread->java_thread == handle_get(query->thread) ? JVMTI_ERROR_NO_MORE_FRAMES : JVMTI_ERROR_THREAD_NOT_ALIVE;
    jint depth = 0;
    for (FrameWalker frame = frame_walk(thread); query->error == JVMTI_ERROR_NO_MORE_FRAMES && frame_next(&frame);
         depth++) {
        if (depth >= query->depth) {
            query->error = query->visit(query, &frame);
        }
    }
}

static jvmtiError ask(Thread *self, jthread object, FrameQuery *query) {
    Thread *thread = NULL;
    jvmtiError error = query->depth < 0 ? JVMTI_ERROR_ILLEGAL_ARGUMENT : jvmti_find_thread(self, object, &thread);
    if (error != JVMTI_ERROR_NONE) {
        return error;
    }
    query->thread = handle_new(self, jvmti_thread_object(self, object));
    handshake_one(self, thread, walk, query);
    return query->error;
}

static jvmtiError collect_frame(FrameQuery *query, const FrameWalker *frame) {
    if (query->frames.count == query->frame_limit) {
        return JVMTI_ERROR_NONE;
    }
    VECTOR_PUSH(NULL, &query->frames, (jvmtiFrameInfo){jvmti_method_id(frame->method), frame->bci});
    return JVMTI_ERROR_NO_MORE_FRAMES;
}

// `frames` may be null.
static jvmtiError list_frames(jthread thread, jint depth, jint limit, jvmtiFrameInfo *frames, jint *count) {
    JVMTI_ENTRY_OR_RETURN(self);
    FrameQuery query = {.depth = depth, .visit = collect_frame, .frame_limit = (size_t)limit};
    jvmtiError error = ask(self, thread, &query);
    for (uint32_t i = 0; frames != NULL && i < query.frames.count; i++) {
        frames[i] = query.frames.items[i];
    }
    free(query.frames.items);
    *count = (jint)query.frames.count;
    return error == JVMTI_ERROR_NO_MORE_FRAMES ? JVMTI_ERROR_NONE : error;
}

static jvmtiError get_frame_count(jvmtiEnv *env UNUSED, jthread thread, jint *count) {
    return list_frames(thread, 0, INT32_MAX, NULL, count);
}

// A negative depth counts from the oldest frame.
static jvmtiError get_stack_trace(jvmtiEnv *env, jthread thread, jint depth, jint limit, jvmtiFrameInfo *frames,
                                  jint *count) {
    jint total = 0;
    jvmtiError error = depth != 0 ? get_frame_count(env, thread, &total) : JVMTI_ERROR_NONE;
    if (error != JVMTI_ERROR_NONE) {
        return error;
    }
    if (limit < 0 || (depth > 0 && depth >= total)) {
        return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    }
    return list_frames(thread, depth < 0 ? total + depth : depth, limit, frames, count);
}

static jvmtiError get_location(jvmtiEnv *env UNUSED, jthread thread, jint depth, jmethodID *method,
                               jlocation *location) {
    jvmtiFrameInfo frame = {0};
    jint count = 0;
    jvmtiError error = list_frames(thread, depth, 1, &frame, &count);
    *method = frame.method;
    *location = frame.location;
    return error == JVMTI_ERROR_NONE && count == 0 ? JVMTI_ERROR_NO_MORE_FRAMES : error;
}

static jvmtiError mark_for_pop(FrameQuery *query UNUSED, const FrameWalker *frame) {
    if (frame->is_compiled || method_is_native(frame->method)) {
        return JVMTI_ERROR_OPAQUE_FRAME;
    }
    if ((frame_header(frame->fp)->flags & FRAME_REPORTS_POP) == 0) {
        frame_header(frame->fp)->flags |= FRAME_REPORTS_POP;
        watches_count_returns(frame->method, 1);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError notify_frame_pop(jvmtiEnv *env, jthread thread, jint depth) {
    JVMTI_ENTRY_OR_RETURN(self);
    if (!environment_of(env)->capabilities.can_generate_frame_pop_events) {
        return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
    }
    return ask(self, thread, &(FrameQuery){.depth = depth, .visit = mark_for_pop});
}

typedef struct SlotSearch {
    RootVisitor visitor;
    const Ref *wanted;
    bool is_found;
} SlotSearch;

static void match_slot(RootVisitor *visitor, Ref *slot) {
    SlotSearch *search = (SlotSearch *)visitor;
    search->is_found |= slot == search->wanted;
}

static jvmtiError access_compiled_local(FrameQuery *query, const FrameWalker *frame) {
    bool is_reference = query->type == TYPE_REFERENCE;
    CompiledLocal local = {frame->compiled.fp, frame->compiled.scope, (uint32_t)query->slot};
    Value value;
    if (!compiled_frame_read_local(&frame->compiled, local.slot, is_reference, &value)) {
        return JVMTI_ERROR_OPAQUE_FRAME;
    }
    changed_local_get(local, &value);
    // Only a frame whose code is gone is sure to collect the change, before it returns and another takes its place.
    if (query->writes && frame->compiled.code->status != CODE_OVERWRITTEN) {
        query->compiled_method = frame->method;
        return JVMTI_ERROR_OPAQUE_FRAME;
    }
    if (query->writes) {
        changed_local_put(local, is_reference, is_reference ? value_from_ref(handle_get(query->object)) : query->value);

    } else if (is_reference) {
        handle_set(query->object, value.as_ref);
    } else {
        query->value = value;
    }
    return JVMTI_ERROR_NONE;
}

// The collector's view of the slot decides its type, so that no stale or forged reference gets through.
static jvmtiError access_local(FrameQuery *query, const FrameWalker *frame) {
    if (method_is_native(frame->method) && query->writes) {
        return JVMTI_ERROR_OPAQUE_FRAME;
    }
    if (query->slot < 0 || query->slot + type_slot_count(query->type) > frame->method->max_locals) {
        return JVMTI_ERROR_INVALID_SLOT;
    }
    if (frame->is_compiled) {
        return access_compiled_local(query, frame);
    }
    Value *local = frame_locals(frame->fp, frame->method) + query->slot;
    SlotSearch search = {{match_slot}, &local->as_ref, false};
    reference_maps_visit(frame->fp, frame->calls_java, &search.visitor);
    if (search.is_found != (query->type == TYPE_REFERENCE)) {
        return search.is_found ? JVMTI_ERROR_TYPE_MISMATCH : JVMTI_ERROR_INVALID_SLOT;
    }
    if (query->writes) {
        *local = search.is_found ? value_from_ref(handle_get(query->object)) : query->value;
    } else if (search.is_found) {
        handle_set(query->object, local->as_ref);
    } else {
        query->value = *local;
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_local(jthread thread, jint depth, jint slot, JavaType type, void *result) {
    JVMTI_ENTRY_OR_RETURN(self);
    FrameQuery query = {
        .depth = depth, .visit = access_local, .slot = slot, .type = type, .object = handle_new(self, REF_NULL)};
    jvmtiError error = ask(self, thread, &query);
    if (type == TYPE_REFERENCE) {
        *(jobject *)result = jni_local(self, handle_get(query.object));
    } else {
        value_store(type, result, query.value);
    }
    return error;
}

static jvmtiError set_local(jthread thread, jint depth, jint slot, JavaType type, Value value, jobject object) {
    enum { MAX_ATTEMPTS = 16 };
    JVMTI_ENTRY_OR_RETURN(self);
    if (!agents_can_debug()) {
        return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
    }
    FrameQuery query = {.depth = depth,
                        .visit = access_local,
                        .slot = slot,
                        .type = type,
                        .writes = true,
                        .value = value,
                        .object = handle_new(self, jni_ref(object))};
    jvmtiError error = ask(self, thread, &query);
    // A thread that is not suspended may have another frame there each time.
    for (int attempt = 0; attempt < MAX_ATTEMPTS && query.compiled_method != NULL; attempt++) {
        watches_deoptimize(self, query.compiled_method);
        query.compiled_method = NULL;
        error = ask(self, thread, &query);
    }
    return error;
}

#define LOCAL_ACCESSORS(name, c_type, java_type)                                                                    \
    static jvmtiError get_local_##name(jvmtiEnv *env UNUSED, jthread thread, jint depth, jint slot,                 \
                                       __typeof__(c_type) *result) {                                                \
        return get_local(thread, depth, slot, java_type, result);                                                   \
    }                                                                                                               \
    static jvmtiError set_local_##name(jvmtiEnv *env UNUSED, jthread thread, jint depth, jint slot, c_type value) { \
        return set_local(thread, depth, slot, java_type, value_load(java_type, &value), NULL);                      \
    }
LOCAL_ACCESSORS(int, jint, TYPE_INT)
LOCAL_ACCESSORS(long, jlong, TYPE_LONG)
LOCAL_ACCESSORS(float, jfloat, TYPE_FLOAT)
LOCAL_ACCESSORS(double, jdouble, TYPE_DOUBLE)
#undef LOCAL_ACCESSORS

static jvmtiError get_local_object(jvmtiEnv *env UNUSED, jthread thread, jint depth, jint slot, jobject *result) {
    return get_local(thread, depth, slot, TYPE_REFERENCE, result);
}

static jvmtiError set_local_object(jvmtiEnv *env UNUSED, jthread thread, jint depth, jint slot, jobject object) {
    return set_local(thread, depth, slot, TYPE_REFERENCE, value_from_long(0), object);
}

static jvmtiError get_local_instance(jvmtiEnv *env, jthread thread, jint depth, jobject *result) {
    return get_local_object(env, thread, depth, 0, result);
}

void jvmti_add_frame_functions(jvmtiInterface_1 *table) {
    table->GetFrameCount = get_frame_count;
    table->GetStackTrace = get_stack_trace;
    table->GetFrameLocation = get_location;
    table->NotifyFramePop = notify_frame_pop;
    table->GetLocalInt = get_local_int;
    table->GetLocalLong = get_local_long;
    table->GetLocalFloat = get_local_float;
    table->GetLocalDouble = get_local_double;
    table->GetLocalObject = get_local_object;
    table->GetLocalInstance = get_local_instance;
    table->SetLocalInt = set_local_int;
    table->SetLocalLong = set_local_long;
    table->SetLocalFloat = set_local_float;
    table->SetLocalDouble = set_local_double;
    table->SetLocalObject = set_local_object;
}
