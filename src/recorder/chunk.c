#include "recorder/chunk.h"

#include "recorder/encoding.h"
#include "recorder/growth.h"
#include "recorder/metadata.h"
#include "recorder/store.h"

#include <string.h>

enum {
    HEADER_SIZE = 68,
    STATE_POSITION = 64,
    STATE_FINISHED = 0,
    STATE_UPDATING = 255,
    FLAG_COMPRESSED_NUMBERS = 1,
    FLAG_FINAL = 2,
};

static void put_header(Text *out, const Output *output, uint8_t state) {
    text_append_bytes(out, "FLR\0\0\2\0\1", 8); // Version 2.1.
    const uint64_t numbers[] = {output->size,
                                output->checkpoint,
                                output->metadata,
                                (uint64_t)output->start_wall_time,
                                (uint64_t)(output->end_time - output->start_time),
                                ticks_at(output->start_time),
                                NANOS_PER_SECOND};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        put_big_endian(out, numbers[i], sizeof(uint64_t));
    }
    put_byte(out, state);
    put_big_endian(out, FLAG_COMPRESSED_NUMBERS | (output->is_final ? FLAG_FINAL : 0), 3);
}

static uint8_t next_generation(Output *output) {
    output->generation = (output->generation % (STATE_UPDATING - 1)) + 1;
    return output->generation;
}

// A streaming reader takes the header only if the state is the same before and after.
static bool write_header(const Output *output, uint8_t state) {
    uint64_t state_position = output->start + STATE_POSITION;
    SCOPED_TEXT(header);
    put_header(&header, output, state);
    if (!output->is_streamed) {
        return write_at(output->descriptor, header.bytes, HEADER_SIZE, output->start);
    }
    return write_at(output->descriptor, &(const char){(char)STATE_UPDATING}, 1, state_position) &&
           write_at(output->descriptor, header.bytes, STATE_POSITION, output->start) &&
           write_at(output->descriptor, &header.bytes[STATE_POSITION + 1], 3, state_position + 1) &&
           write_at(output->descriptor, &header.bytes[STATE_POSITION], 1, state_position);
}

static void put_control_record(Text *out, unsigned type, int64_t now, uint64_t number, const Text *rest) {
    SCOPED_TEXT(body);
    put_number(&body, type);
    put_number(&body, ticks_at(now));
    put_number(&body, 0);
    put_number(&body, number);
    text_append_bytes(&body, rest->bytes, rest->length);
    put_record(out, &body);
}

static void put_spare_chunk(Text *out, uint64_t size, const void *output) {
    const Output *real = output;
    SCOPED_TEXT(description);
    SCOPED_TEXT(pools);
    SCOPED_TEXT(records);
    metadata_describe_nothing(&description);
    put_control_record(&records, RECORD_METADATA, real->end_time, 0, &description);
    Output spare = {.size = size,
                    .metadata = HEADER_SIZE,
                    .checkpoint = HEADER_SIZE + records.length,
                    .start_wall_time = real->start_wall_time + (real->end_time - real->start_time),
                    .start_time = real->end_time,
                    .end_time = real->end_time + 1};
    put_byte(&pools, CHECKPOINT_ENDS_ROUND);
    put_number(&pools, 0);
    put_control_record(&records, RECORD_CHECKPOINT, real->end_time, 0, &pools);
    put_header(out, &spare, STATE_FINISHED);
    text_append_bytes(out, records.bytes, records.length);
}

// Nobody else can see a file with no name, and a streamed one is for a reader in this process.
static bool outlives_a_kill(const Output *output) {
    return output->path != NULL && !output->is_streamed;
}

// Puts what the round adds to the chunk, and returns the output as it will then be.
static Output put_round(Text *bytes, const Output *output, const Round *round) {
    Output next = *output;
    next.end_time = MAX(clock_monotonic_nanos(), output->start_time + 1);
    if (output->size == 0) {
        put_header(bytes, output, STATE_UPDATING);
    }
    if (outlives_a_kill(output)) {
        growth_begin(bytes);
    }
    if (output->metadata_id != round->metadata_id) {
        next.metadata = output->size + bytes->length;
        next.metadata_id = round->metadata_id;
        put_control_record(bytes, RECORD_METADATA, next.end_time, round->metadata_id, round->metadata);
    }
    text_append_bytes(bytes, text_string(round->events), round->events->length);
    next.checkpoint = output->size + bytes->length;
    put_control_record(bytes, RECORD_CHECKPOINT, next.end_time,
                       output->checkpoint == 0 ? 0 : output->checkpoint - next.checkpoint, round->pools);
    if (outlives_a_kill(output)) {
        growth_end(bytes);
    }
    next.size = output->size + bytes->length;
    return next;
}

bool chunk_append(Output *output, const Round *round) {
    SCOPED_TEXT(bytes);
    SCOPED_TEXT(header);
    Output next = put_round(&bytes, output, round);
    put_header(&header, &next, output->is_streamed ? STATE_UPDATING : STATE_FINISHED);
    if (output->size == 0) {
        memcpy(bytes.bytes, header.bytes, HEADER_SIZE);
    }
    bool is_written = outlives_a_kill(output)
                          ? growth_write(&(Growth){output->descriptor, output->start, output->size, &bytes, &header,
                                                   put_spare_chunk, &next})
                          : write_at(output->descriptor, bytes.bytes, bytes.length, output->start + output->size) &&
                                write_header(&next, output->is_streamed ? next_generation(&next) : STATE_FINISHED);
    if (is_written) {
        *output = next;
    }
    return is_written;
}

bool chunk_announce_change(Output *output) {
    return write_header(output, next_generation(output));
}

bool chunk_announce_end(const Output *output) {
    return write_header(output, STATE_FINISHED);
}
