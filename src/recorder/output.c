#include "recorder/output.h"

#include "base/hash_map.h"
#include "recorder/chunk.h"
#include "recorder/encoding.h"
#include "recorder/output_file.h"
#include "recorder/recorded_thread.h"
#include "thread/transition.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Atomic uint64_t output_chunk_limit = 12 * MIB;
_Atomic uint32_t output_round;

static Mutex lock;
static Condition changed;
static Output *outputs[STORE_OUTPUT_LIMIT];
static Text metadata;
static uint64_t metadata_id;
static int64_t latest_wall_time;

void outputs_lock(Thread *self) {
    if (self != NULL) {
        thread_enter_blocked(self);
    }
    mutex_lock(&lock);
}

void outputs_unlock(Thread *self) {
    mutex_unlock(&lock);
    if (self != NULL) {
        thread_leave_blocked(self);
    }
}

void outputs_wait(int64_t deadline) {
    condition_wait_until(&changed, &lock, deadline);
}

void outputs_notify(void) {
    condition_broadcast(&changed);
}

void outputs_set_metadata(Text description) {
    text_release(&metadata);
    metadata = description;
    // A reader that sees the id again does not read the description, even in another run's chunk.
    metadata_id = hash_bytes_64(metadata.bytes, metadata.length, 0) >> 8 | 1;
}

bool outputs_have_metadata(void) {
    return metadata_id != 0;
}

bool outputs_exist(void) {
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        if (outputs[i] != NULL) {
            return true;
        }
    }
    return false;
}

int64_t outputs_latest_wall_time(void) {
    return latest_wall_time;
}

static void fail(Output *output) {
    output->error = errno;
    (void)fprintf(stderr, "Cortado: the flight recording in %s has ended: %s\n",
                  output->path != NULL ? output->path : "a temporary file", strerror(output->error));
    // A device cannot be cut back, and has nothing to repair.
    (void)!ftruncate(output->descriptor, (off_t)(output->start + output->size));
}

void outputs_write_round(void) {
    Text pools[COUNT_OF(outputs)] = {0};
    mutex_lock(&store_lock);
    event_buffers_drain();
    SCOPED_TEXT(events);
    events = store_take_events();
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        if (outputs[i] != NULL && outputs[i]->error == 0) {
            put_byte(&pools[i], CHECKPOINT_ENDS_ROUND);
            store_put_constants(&pools[i], outputs[i]->bit);
        }
    }
    store_end_round();
    output_round++;
    mutex_unlock(&store_lock);
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        if (pools[i].length != 0 && !chunk_append(outputs[i], &(Round){&events, &pools[i], &metadata, metadata_id})) {
            fail(outputs[i]);
        }
        text_release(&pools[i]);
    }
}

// A streaming reader finds the next chunk by the time at which this one ended.
static void note_end(const Output *output) {
    latest_wall_time = MAX(latest_wall_time, output->start_wall_time + (output->end_time - output->start_time));
}

static void stamp_start(Output *output) {
    int64_t now = clock_wall_nanos();
    latest_wall_time = MAX(latest_wall_time + 1, now);
    output->start_wall_time = latest_wall_time;
    output->start_time = clock_monotonic_nanos();
    output->end_time = output->start_time;
}

void output_begin_chunk(Output *output) {
    if (output->size != 0) {
        VECTOR_PUSH(NULL, &output->ended, (EndedChunk){output->size, output->end_time});
        note_end(output);
    }
    output->start += output->size;
    output->size = 0;
    output->checkpoint = 0;
    output->metadata_id = 0;
    stamp_start(output);
    mutex_lock(&store_lock);
    store_begin_chunk(output->bit);
    mutex_unlock(&store_lock);
}

static int create(const char *path) {
    for (size_t i = 0; path != NULL && i < COUNT_OF(outputs); i++) {
        if (output_file_is(outputs[i], path)) {
            errno = EBUSY;
            return -1;
        }
    }
    return path == NULL ? output_file_create_unnamed() : open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

Output *output_open(const char *path, bool is_streamed) {
    size_t slot = 0;
    while (slot < COUNT_OF(outputs) && outputs[slot] != NULL) {
        slot++;
    }
    errno = EMFILE;
    int descriptor = slot == COUNT_OF(outputs) ? -1 : create(path);
    if (descriptor < 0) {
        return NULL;
    }
    Output *output = allocate_zeroed(sizeof *output);
    *output = (Output){descriptor, path == NULL ? NULL : duplicate_string(path), is_streamed, .bit = 1U << slot};
    output_begin_chunk(output);
    outputs[slot] = output;
    return output;
}

void output_close(Output *output) {
    if (output->is_streamed && output->size != 0 && !chunk_announce_end(output) && output->error == 0) {
        fail(output);
    }
    note_end(output);
    outputs[__builtin_ctz(output->bit)] = NULL;
    close(output->descriptor);
    free(output->ended.items);
    free(output->path);
    free(output);
}

bool output_copy(const Output *output, const char *path) {
    return output_file_is(output, path) || output_file_copy(output, create(path));
}

bool output_move(Output *output, const char *path) {
    // A reader must not see the chunk before its header has the new start.
    output->is_streamed = true;
    stamp_start(output);
    if ((output->size != 0 && !chunk_announce_change(output)) || !output_file_switch(output, create(path))) {
        return false;
    }
    output->path = duplicate_string(path);
    return true;
}

void output_trim(Output *output, uint64_t size, int64_t time) {
    uint64_t kept = 0;
    uint32_t first = output->ended.count;
    for (; first > 0; first--) {
        EndedChunk chunk = output->ended.items[first - 1];
        if (kept + chunk.size > size || chunk.end_time < time) {
            break;
        }
        kept += chunk.size;
    }
    if (first == 0 || output->error != 0) {
        return;
    }
    output->ended.count -= first;
    memmove(output->ended.items, output->ended.items + first, output->ended.count * sizeof(EndedChunk));
    if (!output_file_drop_start(output, output->start - kept)) {
        fail(output);
    }
}
