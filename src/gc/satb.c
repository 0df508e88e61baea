#include "gc/satb.h"

#include "gc/barrier.h"
#include "gc/mark_bitmap.h"
#include "thread/thread_list.h"

#include <stdlib.h>

enum { BUFFER_ENTRIES = 1024 };

typedef VECTOR(Ref) Log;

static bool is_logging;
static Mutex log_lock;
static Log shared_log;

void satb_set_active(bool is_active) {
    is_logging = is_active;
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        thread->satb_active = is_active;
        free(thread->satb_buffer);
        thread->satb_buffer = NULL;
        thread->satb_index = 0;
    }
    free(shared_log.items);
    shared_log = (Log){0};
}

bool satb_is_active(void) {
    return is_logging;
}

// Most entries are young or already marked. The marker may be setting bits meanwhile, and missing
// one only passes on an entry that it will skip.
void satb_flush(Thread *thread) {
    Ref *buffer = thread->satb_buffer;
    if (buffer == NULL) {
        return;
    }
    size_t kept = 0;
    for (size_t i = thread->satb_index; i < BUFFER_ENTRIES; i++) {
        if (mark_is_missing(buffer[i])) {
            buffer[kept++] = buffer[i];
        }
    }
    thread->satb_index = BUFFER_ENTRIES;
    mutex_lock(&log_lock);
    for (size_t i = 0; i < kept; i++) {
        VECTOR_PUSH(NULL, &shared_log, buffer[i]);
    }
    mutex_unlock(&log_lock);
}

void barrier_log_overwritten(Thread *self, Ref object) {
    if (UNLIKELY(self->satb_buffer == NULL)) {
        self->satb_buffer = reallocate(NULL, BUFFER_ENTRIES * sizeof(Ref));
        self->satb_index = BUFFER_ENTRIES;
    } else if (UNLIKELY(self->satb_index == 0)) {
        satb_flush(self);
    }
    self->satb_buffer[--self->satb_index] = object;
}

bool satb_drain(RootVisitor *visitor) {
    mutex_lock(&log_lock);
    Log taken = shared_log;
    shared_log = (Log){0};
    mutex_unlock(&log_lock);
    for (uint32_t i = 0; i < taken.count; i++) {
        visitor->visit(visitor, &taken.items[i]);
    }
    free(taken.items);
    return taken.count != 0;
}
