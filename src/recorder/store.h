// Holds events from when they happen until they are written, and the constants that they refer to by id.
//   R1. Everything here needs store_lock. Its holder does no input or output, and reaches no safepoint.
//   R2. A constant is immutable and names nothing by address, so it outlives the class or thread that it describes.
//   R3. A pointer to a constant is good until the lock is released, or for as long as the constant is pinned.
//   R4. A constant goes into every chunk that is written to within GRACE of its last use. So an event that Java code
//       finishes just after a chunk has ended still finds its constants in the next.
// Lock order: the outputs' lock, or any lock of an active thread, then store_lock.
#ifndef CORTADO_RECORDER_STORE_H
#define CORTADO_RECORDER_STORE_H

#include "base/text.h"
#include "os/mutex.h"
#include "recorder/schema.h"

typedef struct Constant Constant;

// The value of the field with that name, in the record or in a structure within it. A field that no datum names
// is zero or null.
typedef struct Datum {
    const char *field;
    uint64_t number; // Also an array's length.
    float real;
    const char *text; // Also for a pooled type that is just a string.
    Constant *constant;
    const struct Datum *items; // Of an array: one list after another.
} Datum;

// A list of data.
#define DATA(...) ((const Datum[]){__VA_ARGS__, {0}})

extern Mutex store_lock;

// A recording's clock counts nanoseconds from the start of the VM.
uint64_t ticks_at(int64_t monotonic_nanos);

// Constants with equal data and `identity` are the same one.
Constant *constant_make(PoolKind kind, uint64_t identity, const Datum *data);
// The class library chooses the ids of the strings that it pools.
void constant_add_string(uint64_t id, const char *text);
// For an event that Java code writes. Null gives 0.
uint64_t constant_use(Constant *constant);
// Both accept null.
void constant_pin(Constant *constant);
void constant_unpin(Constant *constant);

// A cache for those who make constants from metadata. It may forget at any time.
Constant *store_recall(uint64_t key);
void store_remember(uint64_t key, Constant *constant);
void store_forget(void);

// The two lists give an event's fields together. The second may be null.
void store_add_event(EventKind kind, const Datum *common, const Datum *data);
// Whole events that are encoded already.
void store_add_bytes(const void *bytes, size_t length);
// Whether those who can wait should write the events out before they add more.
bool store_is_crowded(void);

// For the outputs, each of which has one of the bits below STORE_OUTPUT_LIMIT. A round of writing takes the events,
// then the constants for each output, then ends.
enum { STORE_OUTPUT_LIMIT = 31 };
Text store_take_events(void);
// The pools of a checkpoint, with their count: what the output's chunk needs and lacks.
void store_put_constants(Text *out, uint32_t bit);
void store_end_round(void);
// The output's next chunk has no constants yet.
void store_begin_chunk(uint32_t bit);

#endif
