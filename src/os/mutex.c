#include "os/mutex.h"

#include "os/futex.h"
#include "os/resources.h"

// The third mutex of Drepper's "Futexes Are Tricky", with a short spin in front.
enum { UNLOCKED, LOCKED, CONTENDED };
enum { MUTEX_SPINS = 64 };

bool mutex_try_lock(Mutex *mutex) {
    uint32_t expected = UNLOCKED;
    // Acquire, paired with the release in mutex_unlock.
    return atomic_compare_exchange_strong_explicit(&mutex->word, &expected, LOCKED, memory_order_acquire,
                                                   memory_order_relaxed);
}

static __attribute__((noinline)) void lock_contended(Mutex *mutex) {
    for (int spins = resources_last_processor_count() > 1 ? MUTEX_SPINS : 0; spins > 0; spins--) {
        processor_pause();
        if (atomic_load_explicit(&mutex->word, memory_order_relaxed) == UNLOCKED && mutex_try_lock(mutex)) {
            return;
        }
    }
    while (atomic_exchange_explicit(&mutex->word, CONTENDED, memory_order_acquire) != UNLOCKED) {
        futex_wait(&mutex->word, CONTENDED, DEADLINE_NEVER);
    }
}

void mutex_lock(Mutex *mutex) {
    if (UNLIKELY(!mutex_try_lock(mutex))) {
        lock_contended(mutex);
    }
}

void mutex_unlock(Mutex *mutex) {
    if (UNLIKELY(atomic_exchange_explicit(&mutex->word, UNLOCKED, memory_order_release) == CONTENDED)) {
        futex_wake_one(&mutex->word);
    }
}

bool condition_wait_until(Condition *condition, Mutex *mutex, int64_t deadline) {
    atomic_fetch_add(&condition->waiters, 1);
    uint32_t sequence = atomic_load(&condition->sequence);
    mutex_unlock(mutex);
    bool is_in_time = futex_wait(&condition->sequence, sequence, deadline);
    atomic_fetch_sub(&condition->waiters, 1);
    mutex_lock(mutex);
    return is_in_time;
}

void condition_wait(Condition *condition, Mutex *mutex) {
    condition_wait_until(condition, mutex, DEADLINE_NEVER);
}

void condition_broadcast(Condition *condition) {
    if (atomic_load(&condition->waiters) != 0) {
        atomic_fetch_add(&condition->sequence, 1);
        futex_wake_all(&condition->sequence);
    }
}
