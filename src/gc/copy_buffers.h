// Where an evacuation puts its copies. Each thread has a buffer in the survivor space of each age, and one in the old
// space. The age of an object's region says which takes it.
#ifndef CORTADO_GC_COPY_BUFFERS_H
#define CORTADO_GC_COPY_BUFFERS_H

#include "gc/evacuation.h"
#include "gc/space.h"

// Destinations are numbered by age, with this one for promotion.
enum { DESTINATION_OLD = 0, DESTINATION_COUNT = MAX_SURVIVOR_AGE + 1 };

typedef struct CopyBuffers {
    Span *for_age[AGE_COUNT];
    Span spans[DESTINATION_COUNT];
    Span none; // Always empty: for the ages whose objects must stay where they are.
    bool ran_out_of_space;
} CopyBuffers;

// Opens the survivor spaces of a pause. The plan lasts until all buffers are closed.
void copy_buffers_begin(const EvacuationPlan *plan);
void copy_buffers_open(CopyBuffers *buffers);
// Gives back what is unused. No other thread is copying.
void copy_buffers_close(CopyBuffers *buffers);

// For an object that does not fit in for_age[age]. Null if there is no room anywhere. Falls back from a survivor space
// to the old one, and from that to nothing, and for_age[age] stays there for the rest of the pause.
Ref copy_buffers_allocate_slowly(CopyBuffers *buffers, uint8_t age, size_t words);
// Takes back a copy that another thread has made first.
void copy_buffer_abandon(Span *buffer, Ref copy, size_t words);
// The copies that follow share no line of the cache with earlier ones.
void copy_buffers_start_new_lines(CopyBuffers *buffers);

#endif
