#include "thread/parker.h"

#include "os/futex.h"
#include "thread/transition.h"

bool parker_try_take(Parker *parker) {
    if (atomic_load_explicit(&parker->word, memory_order_relaxed) != PARKER_PERMIT) {
        return false;
    }
    // A full fence, paired with the one in parker_unpark: a second giver that finds the permit still
    // there has its writes seen by what the taker reads next.
    atomic_exchange(&parker->word, PARKER_EMPTY);
    return true;
}

bool parker_park(Thread *self, Parker *parker, int64_t deadline) {
    uint32_t expected = PARKER_EMPTY;
    if (!atomic_compare_exchange_strong(&parker->word, &expected, PARKER_SLEEPING)) {
        return parker_try_take(parker);
    }
    thread_enter_blocked(self);
    bool is_in_time = true;
    while (is_in_time && atomic_load_explicit(&parker->word, memory_order_relaxed) == PARKER_SLEEPING) {
        is_in_time = futex_wait(&parker->word, PARKER_SLEEPING, deadline);
    }
    bool has_permit = atomic_exchange(&parker->word, PARKER_EMPTY) == PARKER_PERMIT;
    thread_leave_blocked(self);
    return has_permit;
}

void parker_unpark(Parker *parker) {
    atomic_store_explicit(&parker->giver_processor, processor_number(), memory_order_relaxed);
    if (atomic_exchange(&parker->word, PARKER_PERMIT) == PARKER_SLEEPING) {
        futex_wake_one(&parker->word);
    }
}
