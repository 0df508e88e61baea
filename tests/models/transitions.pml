/* A thread comes back from native code while another asks it to stop (thread/transition.h, safepoint.c), and a
 * third changes who pays for the fence (fence_mode.c). The thread must never run during the safepoint.
 *
 * holds with: EVERYTHING
 * fails with: WITHOUT_PROCESS_FENCE WITHOUT_TRANSITION_FENCE WITHOUT_FENCE_ON_SWITCH BITS_CLEARED_FIRST */

#define THREADS 1
#define CELLS 1
#include "store_buffers.pml"

#define MUTATOR 0
#define STATE 0
#define ACTIVE 0
#define NATIVE 1
#define BLOCKED 2

/* Only atomic instructions write these, so they need no buffers. The first two are one word. */
bool poll_safepoint, poll_fence, transitions_are_fenced;
bool is_in_safepoint;

inline set_state_with_fence(state) {
    atomic { fence(MUTATOR); memory[STATE] = state }
}

inline poll() {
    do
    :: poll_safepoint -> set_state_with_fence(BLOCKED); !poll_safepoint; set_state_with_fence(ACTIVE)
    :: else -> break
    od
}

active proctype mutator() {
    byte round;
    for (round : 1 .. 3) {
        store(MUTATOR, STATE, NATIVE);
        store(MUTATOR, STATE, ACTIVE);
        if
        :: poll_safepoint || poll_fence ->
#ifndef WITHOUT_TRANSITION_FENCE
            set_state_with_fence(ACTIVE);
#endif
            poll()
        :: else
        fi;
        assert(!is_in_safepoint);
        poll()
    }
    store(MUTATOR, STATE, NATIVE)
}

active proctype coordinator() {
    byte round;
    bool natives_are_ordered;
    for (round : 1 .. 2) {
        poll_safepoint = true;
        natives_are_ordered = false;
        do
        :: memory[STATE] == BLOCKED || memory[STATE] == NATIVE && natives_are_ordered -> break
        :: memory[STATE] == NATIVE && !natives_are_ordered ->
            if
#ifndef WITHOUT_PROCESS_FENCE
            :: !transitions_are_fenced -> process_fence()
#endif
            :: else
            fi;
            natives_are_ordered = true
        od;
        is_in_safepoint = true;
        is_in_safepoint = false;
        poll_safepoint = false
    }
}

active proctype switcher() {
    poll_fence = true;
#ifndef WITHOUT_FENCE_ON_SWITCH
    process_fence();
#endif
    transitions_are_fenced = true;
#ifdef BITS_CLEARED_FIRST
    poll_fence = false;
#endif
    transitions_are_fenced = false;
    poll_fence = false
}
