// Decides when the current thread's stack has overflowed. Below Thread.stack_limit every poll fails, so code runs there
// only for as long as its slow paths let it.
#ifndef CORTADO_RUNTIME_STACK_ROOM_H
#define CORTADO_RUNTIME_STACK_ROOM_H

#include "runtime/exceptions.h"

enum {
    STACK_ROOM_FOR_LOCKS = 8 * KIB,
    STACK_ROOM_FOR_LOADING = 16 * KIB,
};

// Whether a @ReservedStackAccess method is running. The library's locks would stay half taken if one of those failed.
bool stack_is_in_reserved_method(Thread *self);

// Raises StackOverflowError unless Java frames may reach down to `address`.
MUST_CHECK static inline bool stack_may_reach(Thread *self, uintptr_t address) {
    if (LIKELY(address > self->stack_limit) ||
        (address > self->stack_limit - STACK_ROOM_FOR_LOCKS && stack_is_in_reserved_method(self))) {
        return true;
    }
    exception_raise_stack_overflow(self);
    return false;
}

// The same for the caller's own frame, in C that recurses.
MUST_CHECK static inline bool stack_has_room(Thread *self) {
    return stack_may_reach(self, (uintptr_t)__builtin_frame_address(0));
}

// Lets C go some way further, so that a class can be loaded wherever Java code runs.
MUST_CHECK static inline bool stack_has_reserve(Thread *self) {
    return stack_may_reach(self, (uintptr_t)__builtin_frame_address(0) + STACK_ROOM_FOR_LOADING);
}

#endif
