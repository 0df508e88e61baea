// The bytes of an output's last chunk: a header, and then the records of each round. On failure errno says why.
#ifndef CORTADO_RECORDER_CHUNK_H
#define CORTADO_RECORDER_CHUNK_H

#include "recorder/output.h"

// The first byte of a checkpoint's pools.
enum { CHECKPOINT_ENDS_ROUND = 1 };

// What a round adds.
typedef struct Round {
    const Text *events;
    const Text *pools;
    const Text *metadata; // Left out if the chunk has that with this id.
    uint64_t metadata_id;
} Round;

// A failure leaves `output` as it was.
MUST_CHECK bool chunk_append(Output *output, const Round *round);
// For a streamed chunk: rewrites the header, to say that the chunk has changed or that it is complete.
MUST_CHECK bool chunk_announce_change(Output *output);
MUST_CHECK bool chunk_announce_end(const Output *output);

#endif
