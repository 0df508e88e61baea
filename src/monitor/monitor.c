#include "monitor/monitor.h"

#include "base/flags.h"
#include "base/hash_map.h"
#include "monitor/contention.h"
#include "monitor/knobs.h"
#include "monitor/spin.h"
#include "monitor/table.h"
#include "os/resources.h"
#include "thread/handshake.h"
#include "thread/safepoint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A thin lock has nowhere to learn. This many steps take about as long as the handshake that inflates it.
enum { THIN_SPIN_DURATION = 64 };

void monitors_initialize(void) {
    SCOPED_TEXT(text);
    if (flags.sync_knobs != NULL && strcmp(flags.sync_knobs, "help") == 0) {
        knobs_describe(&text);
        (void)fputs(text_string(&text), stdout);
        exit(EXIT_SUCCESS);
    }
    if (!knobs_parse(flags.sync_knobs, &text)) {
        exit_with_error("-XX:SyncKnobs: %s", text_string(&text));
    }
    resources_processor_count();
    monitor_table_reserve();
}

void monitor_flush_counts(Thread *thread) {
    monitor_table_flush_count(thread);
    spin_flush_outcomes(thread);
}

// Release, paired with lock_word_load and with the next locker's compare-and-swap.
static void lock_word_store(Ref object, uint32_t word) {
    atomic_store_explicit(&object_header(object)->lock_word, word, memory_order_release);
}

static bool lock_word_replace(Ref object, uint32_t expected, uint32_t word) {
    return atomic_compare_exchange_strong(&object_header(object)->lock_word, &expected, word);
}

static uint32_t owner_id(uint32_t word) {
    switch (lock_word_tag(word)) {
    case LOCK_TAG_THIN:
        return lock_word_owner(word);
    case LOCK_TAG_INFLATED:
        return lock_word_owner(atomic_load(&monitor_of_word(word)->owner)) & ~(uint32_t)MONITOR_DEFLATED;
    default:
        return MONITOR_UNOWNED;
    }
}

bool monitor_is_held_by(const Thread *thread, Ref object) {
    return owner_id(lock_word_load(object)) == thread->lock_id;
}

Thread *monitor_owner(Ref object) {
    uint32_t owner = owner_id(lock_word_load(object));
    return owner == MONITOR_UNOWNED ? NULL : thread_from_lock_id(owner);
}

// Does nothing unless `owner`, which is the caller or is at a poll, holds the object thinly.
static void inflate_thin(Thread *owner, Ref object) {
    uint32_t word = lock_word_load(object);
    if (lock_word_is_thin_held_by(word, owner)) {
        Monitor *monitor =
            monitor_table_allocate(thread_current(), object, owner->lock_id, lock_word_reentries(word), 0);
        lock_word_store(object, monitor_word(monitor));
    }
}

// `word` is unlocked or hashed. Returns a monitor that the caller owns, or null if the word has changed.
static Monitor *inflate_free(Thread *self, Ref object, uint32_t word) {
    Monitor *monitor = monitor_table_allocate(self, object, self->lock_id, 0, lock_word_payload(word));
    if (!lock_word_replace(object, word, monitor_word(monitor))) {
        monitor_table_cancel(monitor);
        return NULL;
    }
    return monitor;
}

// A loop may poll only between its critical sections, and hold the lock again before the requester looks. So a lock
// that has been released is inflated too, or the requester would have no queue to wait in.
static void inflate_operation(Thread *owner, void *context) {
    Ref object = handle_get(*(Handle *)context);
    inflate_thin(owner, object);
    if (lock_word_load(object) == LOCK_UNLOCKED) {
        Monitor *monitor = inflate_free(thread_current(), object, LOCK_UNLOCKED);
        if (monitor != NULL) {
            monitor_release(thread_current(), monitor);
        }
    }
}

// `word` was thin. The lock may have changed hands since, so the caller looks again.
static void ask_owner_to_inflate(Thread *self, Handle object, uint32_t word) {
    handshake_one(self, thread_from_lock_id(word), inflate_operation, &object);
    monitor_table_make_room(self);
}

Monitor *monitor_inflate_held(Thread *self, Handle object) {
    if (lock_word_tag(lock_word_load(handle_get(object))) != LOCK_TAG_INFLATED) {
        inflate_thin(self, handle_get(object));
        monitor_table_make_room(self);
    }
    return monitor_of_word(lock_word_load(handle_get(object)));
}

static bool try_enter_inflated(const Thread *self, Monitor *monitor) {
    if (atomic_load_explicit(&monitor->owner, memory_order_relaxed) == self->lock_id) {
        monitor->reentries++;
        return true;
    }
    return monitor_try_claim(self, monitor);
}

bool monitor_try_enter(Thread *self, Ref object) {
    uint32_t word = lock_word_load(object);
    if (word == LOCK_UNLOCKED) {
        return !flags.stress_inflation && lock_word_replace(object, word, self->lock_id);
    }
    if (lock_word_tag(word) == LOCK_TAG_INFLATED) {
        return try_enter_inflated(self, monitor_of_word(word));
    }
    if (lock_word_is_thin_held_by(word, self) && (word ^ self->lock_id) < LOCK_THIN_LIMIT) {
        lock_word_store(object, word + LOCK_THIN_REENTRY);
        return true;
    }
    return false;
}

static bool enter_by_inflating(Thread *self, Ref object, uint32_t word) {
    if (inflate_free(self, object, word) == NULL) {
        return false;
    }
    monitor_table_make_room(self);
    return true;
}

static bool contend_for_thin(Thread *self, Handle object) {
    SpinState state = {.duration = MIN(THIN_SPIN_DURATION, (uint32_t)knobs.spin_limit)};
    SpinTarget target = {
        .word = &object_header(handle_get(object))->lock_word, .claim = self->lock_id, .state = &state};
    if (spin_attempt(self, &target) == SPIN_WON) {
        // So that the next contender has a monitor to learn in.
        monitor_inflate_held(self, object);
        return true;
    }
    uint32_t word = lock_word_load(handle_get(object));
    if (word != LOCK_UNLOCKED && lock_word_tag(word) == LOCK_TAG_THIN) {
        ask_owner_to_inflate(self, object, word);
    }
    return false;
}

// Follows monitor_try_enter, with no poll between. False means that the lock word has changed.
static bool enter_slowly(Thread *self, Handle object) {
    uint32_t word = lock_word_load(handle_get(object));
    if (lock_word_tag(word) == LOCK_TAG_INFLATED) {
        return monitor_contend(self, monitor_of_word(word), handle_get(object));
    }
    if (lock_word_tag(word) == LOCK_TAG_HASHED || (word == LOCK_UNLOCKED && flags.stress_inflation)) {
        return enter_by_inflating(self, handle_get(object), word);
    }
    if (lock_word_is_thin_held_by(word, self)) {
        return try_enter_inflated(self, monitor_inflate_held(self, object));
    }
    return word != LOCK_UNLOCKED && contend_for_thin(self, object);
}

void monitor_enter(Thread *self, Handle object) {
    while (!monitor_try_enter(self, handle_get(object)) && !enter_slowly(self, object)) {
        safepoint_poll(self);
    }
}

bool monitor_exit(Thread *self, Ref object) {
    uint32_t word = lock_word_load(object);
    if (lock_word_is_thin_held_by(word, self)) {
        lock_word_store(object, word == self->lock_id ? LOCK_UNLOCKED : word - LOCK_THIN_REENTRY);
        return true;
    }
    if (lock_word_tag(word) != LOCK_TAG_INFLATED) {
        return false;
    }
    Monitor *monitor = monitor_of_word(word);
    if (atomic_load_explicit(&monitor->owner, memory_order_relaxed) != self->lock_id) {
        return false;
    }
    if (monitor->reentries != 0) {
        monitor->reentries--;
    } else {
        monitor_release(self, monitor);
    }
    return true;
}

static void release_if_held(Monitor *monitor, void *context) {
    Thread *self = context;
    if (atomic_load(&monitor->owner) == self->lock_id) {
        monitor->reentries = 0;
        monitor_release(self, monitor);
    }
}

void monitor_exit_all(Thread *self) {
    monitor_table_visit(release_if_held, self);
}

uint32_t monitor_peek_hash(Ref object) {
    uint32_t word = lock_word_load(object);
    switch (lock_word_tag(word)) {
    case LOCK_TAG_HASHED:
        return lock_word_payload(word);
    case LOCK_TAG_INFLATED:
        return atomic_load(&monitor_of_word(word)->hash);
    default:
        return 0;
    }
}

// Marsaglia's xorshift. Each thread starts somewhere else in the sequence, and the same in every run.
static uint32_t next_hash(Thread *self) {
    static _Atomic uint64_t seeds;
    uint32_t state = self->hash_state != 0 ? self->hash_state : hash_integer(++seeds) | 1;
    do {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    } while (lock_word_payload(state) == 0);
    self->hash_state = state;
    return lock_word_payload(state);
}

static void hash_inflated(Thread *self, Monitor *monitor) {
    mutex_lock(&monitor->queue_lock);
    if (atomic_load(&monitor->owner) != MONITOR_DEFLATED && atomic_load(&monitor->hash) == 0) {
        atomic_store(&monitor->hash, next_hash(self));
    }
    mutex_unlock(&monitor->queue_lock);
}

uint32_t monitor_hash(Thread *self, Handle object) {
    uint32_t hash;
    while ((hash = monitor_peek_hash(handle_get(object))) == 0) {
        uint32_t word = lock_word_load(handle_get(object));
        if (word == LOCK_UNLOCKED) {
            lock_word_replace(handle_get(object), word, lock_word_make(next_hash(self), LOCK_TAG_HASHED));
        } else if (lock_word_tag(word) == LOCK_TAG_INFLATED) {
            hash_inflated(self, monitor_of_word(word));
        } else if (lock_word_tag(word) == LOCK_TAG_THIN) {
            ask_owner_to_inflate(self, object, word);
        }
    }
    return hash;
}
