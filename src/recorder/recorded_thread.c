#include "recorder/recorded_thread.h"

#include "base/vector.h"
#include "recorder/descriptions.h"
#include "recorder/host.h"

#include <stdlib.h>
#include <string.h>

#define BUFFER_BYTES (8 * KIB)

static VECTOR(RecordedThread *) threads_with_buffers;

// A thread that is being attached runs its own constructor, which gives it its id last.
static bool is_complete(const Thread *thread) {
    return thread->java_thread == REF_NULL ? thread->name != NULL
                                           : recorder_host.describe_thread(NULL, thread->java_thread).id != 0;
}

RecordedThread *recorded_thread(Thread *thread) {
    if (thread == NULL) {
        return NULL;
    }
    if (thread->recorded == NULL) {
        if (thread->java_thread == REF_NULL && thread != thread_current()) {
            return NULL;
        }
        thread->recorded = allocate_zeroed(sizeof(RecordedThread));
    }
    if (thread->recorded->constant == NULL && is_complete(thread)) {
        thread->recorded->constant = describe_thread(thread, thread->java_thread);
        constant_pin(thread->recorded->constant);
    }
    return thread->recorded;
}

Constant *recorded_thread_constant(Thread *thread) {
    const RecordedThread *recorded = recorded_thread(thread);
    return recorded == NULL ? NULL : recorded->constant;
}

void recorded_thread_end(Thread *self) {
    RecordedThread *recorded = self->recorded;
    if (recorded == NULL) {
        return;
    }
    self->recorded = NULL;
    // A request for a sample may still be on its way.
    atomic_signal_fence(memory_order_seq_cst);
    if (recorded->buffer.start != NULL) {
        event_buffer_drain(recorded);
        RecordedThread *last = VECTOR_POP(&threads_with_buffers);
        threads_with_buffers.items[recorded->buffer.index] = last;
        last->buffer.index = recorded->buffer.index;
        free(recorded->buffer.start);
    }
    constant_unpin(recorded->constant);
    constant_unpin(recorded->queued_for);
    free(recorded->sample);
    free(recorded);
}

void event_buffer_drain(RecordedThread *recorded) {
    EventBuffer *buffer = &recorded->buffer;
    // Acquire, paired with the fence before the library's store of it.
    char *committed = atomic_load_explicit(&buffer->committed, memory_order_acquire);
    if (committed != buffer->drained && !recorded->is_excluded) {
        store_add_bytes(buffer->drained, (size_t)(committed - buffer->drained));
        constant_use(recorded->constant);
    }
    buffer->drained = committed;
}

void event_buffers_drain(void) {
    for (uint32_t i = 0; i < threads_with_buffers.count; i++) {
        event_buffer_drain(threads_with_buffers.items[i]);
    }
}

void event_buffer_renew(RecordedThread *recorded, size_t unfinished, size_t wanted) {
    EventBuffer *buffer = &recorded->buffer;
    if (buffer->start == NULL) {
        buffer->index = threads_with_buffers.count;
        VECTOR_PUSH(NULL, &threads_with_buffers, recorded);
    } else {
        event_buffer_drain(recorded);
        memmove(buffer->start, buffer->drained, unfinished);
    }
    size_t size = MAX(BUFFER_BYTES, round_up_to_power_of_two(unfinished + wanted));
    buffer->start = reallocate(buffer->start, size);
    buffer->drained = buffer->start;
    buffer->committed = buffer->start;
    buffer->end = buffer->start + size;
}
