#include "gc/copy_buffers.h"

enum {
    BUFFER_WORDS = 4096,
    // A larger object that does not fit is placed on its own, and the buffer is kept.
    MAX_BUFFERED_WORDS = BUFFER_WORDS / 16,
    LINE_PAIR_WORDS = 16, // Some processors fetch lines in pairs.
};

static struct {
    const EvacuationPlan *plan;
    // Under region_lock.
    Space survivor_spaces[DESTINATION_COUNT];
    uint32_t survivor_regions;
} pause;

void copy_buffers_begin(const EvacuationPlan *plan) {
    pause.plan = plan;
    pause.survivor_regions = 0;
    for (uint32_t age = 1; age <= MAX_SURVIVOR_AGE; age++) {
        pause.survivor_spaces[age] = (Space){.type = REGION_SURVIVOR, .age = (uint8_t)age};
    }
}

static Space *space_for(ptrdiff_t destination) {
    return destination == DESTINATION_OLD ? &old_space : &pause.survivor_spaces[destination];
}

void copy_buffers_open(CopyBuffers *buffers) {
    *buffers = (CopyBuffers){0};
    for (uint32_t age = 0; age < AGE_PINNED; age++) {
        buffers->for_age[age] = &buffers->spans[age < pause.plan->tenuring_age ? age + 1 : DESTINATION_OLD];
    }
    buffers->for_age[AGE_PINNED] = &buffers->none;
}

void copy_buffers_close(CopyBuffers *buffers) {
    for (ptrdiff_t destination = 0; destination < DESTINATION_COUNT; destination++) {
        space_return(space_for(destination), buffers->spans[destination]);
    }
}

static bool advance_within_limit(Space *space) {
    if (space != &old_space && pause.survivor_regions++ >= pause.plan->survivor_regions) {
        return false;
    }
    return space_advance(space);
}

// Null if the space is full.
static Ref allocate_beyond_buffer(Space *space, Span *buffer, size_t words) {
    mutex_lock(&region_lock);
    // A thread that is alone gives the rest of its buffer back whole.
    bool is_replaced = words <= MAX_BUFFERED_WORDS || pause.plan->worker_count == 1;
    if (is_replaced) {
        space_return(space, *buffer);
        *buffer = (Span){0};
    }
    size_t wanted = is_replaced ? words + BUFFER_WORDS : words;
    Span span = space_take(space, words, wanted);
    if (span.top == REF_NULL && advance_within_limit(space)) {
        span = space_take(space, words, wanted);
    }
    mutex_unlock(&region_lock);
    if (is_replaced && span.top != REF_NULL) {
        *buffer = (Span){span.top + (Ref)words, span.end};
    }
    return span.top;
}

Ref copy_buffers_allocate_slowly(CopyBuffers *buffers, uint8_t age, size_t words) {
    Span *old_buffer = &buffers->spans[DESTINATION_OLD];
    while (buffers->for_age[age] != &buffers->none) {
        Span *buffer = buffers->for_age[age];
        Ref copy = buffer->top;
        if (buffer->end - copy >= words) {
            buffer->top += (Ref)words;
            return copy;
        }
        copy = allocate_beyond_buffer(space_for(buffer - buffers->spans), buffer, words);
        if (copy != REF_NULL) {
            return copy;
        }
        buffers->ran_out_of_space |= buffer == old_buffer;
        buffers->for_age[age] = buffer == old_buffer ? &buffers->none : old_buffer;
    }
    return REF_NULL;
}

void copy_buffer_abandon(Span *buffer, Ref copy, size_t words) {
    if (buffer->top == copy + words && region_index(buffer->end - 1) == region_index(copy)) {
        buffer->top = copy;
    } else {
        span_make_hole((Span){copy, copy + (Ref)words});
    }
}

void copy_buffers_start_new_lines(CopyBuffers *buffers) {
    for (Span *buffer = buffers->spans; buffer < buffers->spans + DESTINATION_COUNT; buffer++) {
        Ref top = MIN((Ref)align_up(buffer->top, LINE_PAIR_WORDS), buffer->end);
        span_make_hole((Span){buffer->top, top});
        buffer->top = top;
    }
}
