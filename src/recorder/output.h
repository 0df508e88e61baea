// The files that events are written to. Each is a row of chunks, of which only the last grows.
//   W1. A round of writing appends to the chunk, then rewrites its header. A named file that is not streamed
//       is complete at every step of that (recorder/growth.h), so it can be read whenever the process ends.
//   W2. After a write fails the file is as the last good round left it, and takes no more.
//   W3. Whoever holds the lock is not active, so a slow disk delays no safepoint.
#ifndef CORTADO_RECORDER_OUTPUT_H
#define CORTADO_RECORDER_OUTPUT_H

#include "base/text.h"
#include "base/vector.h"
#include "thread/thread.h"

typedef struct EndedChunk {
    uint64_t size;
    int64_t end_time;
} EndedChunk;

typedef struct Output {
    int descriptor;
    char *path;       // Null if the file has no name.
    bool is_streamed; // Its header says that the chunk is unfinished, for a reader that waits for more.
    bool is_final;    // Tells such a reader that no chunk will follow.
    int error;        // Of the write that failed, or 0.

    // The rest is for output.c, output_file.c and chunk.c.
    uint32_t bit;
    uint8_t generation;
    uint64_t start; // Of the last chunk, in the file. The next three count from there.
    uint64_t size;
    uint64_t checkpoint;
    uint64_t metadata;
    uint64_t metadata_id;
    int64_t start_time; // On the monotonic clock.
    int64_t start_wall_time;
    int64_t end_time;
    VECTOR(EndedChunk) ended;
} Output;

// A chunk is ended once it is this large.
extern _Atomic uint64_t output_chunk_limit;
// Counts the rounds.
extern _Atomic uint32_t output_round;

// `self` is the active caller, which is blocked in between, or null for a thread that the VM does not know.
void outputs_lock(Thread *self);
void outputs_unlock(Thread *self);
// Gives the lock up until the deadline, or until somebody calls outputs_notify.
void outputs_wait(int64_t deadline);
void outputs_notify(void);

// The rest need the lock.

// Replaces the description of the types. Takes the text over.
void outputs_set_metadata(Text description);
// Writes what the store holds to every output. Says so on stderr when one fails.
void outputs_write_round(void);
bool outputs_exist(void);
bool outputs_have_metadata(void);

// Creates or empties the file; with a null path, one without a name. On failure errno says why.
Output *output_open(const char *path, bool is_streamed);
// Ends its last chunk.
void output_close(Output *output);
// These two must directly follow a round.
void output_begin_chunk(Output *output);
// Drops the oldest ended chunks until they fit in `size`, and those that ended before `time`.
void output_trim(Output *output, uint64_t size, int64_t time);
// Copies the file. On failure errno says why.
MUST_CHECK bool output_copy(const Output *output, const char *path);
// Carries an output that has a single chunk over to a named, streamed file. The chunk then begins now.
MUST_CHECK bool output_move(Output *output, const char *path);

// When the last of all chunks began or ended, in nanoseconds since 1970. It never goes back.
int64_t outputs_latest_wall_time(void);

#endif
