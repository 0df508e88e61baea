#include "monitor/table.h"

#include "base/counters.h"
#include "base/flags.h"
#include "base/vector.h"
#include "monitor/knobs.h"
#include "monitor/statistics.h"
#include "monitor/waiter.h"
#include "os/memory.h"
#include "os/process_fence.h"
#include "os/resources.h"
#include "thread/handshake.h"

enum {
    MAX_MONITORS = 1 << 24,
    ADDRESS_SPACE_PER_TABLE = 32, // Under `ulimit -v`.
    MONITORS_PER_COMMIT = 1024,
    SPARES_PER_REFILL = 32,
    // A sweep waits for every running thread, so one should free many.
    LEAST_SWEEP_THRESHOLD = 8192,
    STRESS_SWEEP_THRESHOLD = 4,
    // One that has been entered this often since the last sweep would only be inflated again.
    BUSY_ACQUISITIONS = 16,
};

_Static_assert(MAX_MONITORS * sizeof(Monitor) <= UINT32_MAX, "a lock word holds its monitor's offset");

Monitor *monitor_table;

static Mutex table_lock; // Guards the rest. Taken before a queue lock.
static VECTOR(Monitor *) in_use;
static Monitor *free_monitors;
static uint32_t capacity;
static uint32_t extent;
static uint32_t survivors; // Of the last sweep.
static _Atomic bool is_sweep_due;

void monitor_table_reserve(void) {
    uint64_t affordable = resources_address_space_size() / ADDRESS_SPACE_PER_TABLE / sizeof(Monitor);
    capacity = (uint32_t)align_up(MIN(affordable, MAX_MONITORS), MONITORS_PER_COMMIT);
    monitor_table = memory_reserve((size_t)capacity * sizeof(Monitor), OS_PAGE_SIZE);
    if (monitor_table == NULL) {
        exit_with_error("Could not reserve address space for monitors");
    }
}

char *monitor_table_base(void) {
    return (char *)monitor_table - LOCK_TAG_INFLATED;
}

static Monitor *take_free(void) {
    Monitor *monitor = free_monitors;
    if (monitor != NULL) {
        free_monitors = monitor->next_free;
        return monitor;
    }
    if (extent % MONITORS_PER_COMMIT == 0 &&
        (extent == capacity || !memory_commit(&monitor_table[extent], MONITORS_PER_COMMIT * sizeof(Monitor)))) {
        exit_with_error("There is no room for more than the %u monitors that are in use", extent);
    }
    return &monitor_table[extent++];
}

static void update_sweep_due(void) {
    uint32_t least = flags.stress_inflation ? STRESS_SWEEP_THRESHOLD : LEAST_SWEEP_THRESHOLD;
    atomic_store_explicit(&is_sweep_due, in_use.count >= MAX(least, 2 * survivors), memory_order_relaxed);
}

void monitor_table_flush_count(Thread *thread) {
    counter_add(COUNTER_MONITORS_INFLATED, thread->inflations);
    thread->inflations = 0;
}

// Spares are listed as in use from the start, so that putting one to use needs no lock.
static void refill_spares(Thread *self) {
    Monitor **link = &self->spare_monitors;
    mutex_lock(&table_lock);
    for (int count = flags.stress_inflation ? 1 : SPARES_PER_REFILL; count > 0; count--) {
        Monitor *monitor = take_free();
        *monitor = (Monitor){.owner = MONITOR_SPARE};
        VECTOR_PUSH(NULL, &in_use, monitor);
        *link = monitor;
        link = &monitor->next_free;
    }
    update_sweep_due();
    mutex_unlock(&table_lock);
    monitor_table_flush_count(self);
}

Monitor *monitor_table_allocate(Thread *self, Ref object, uint32_t owner, uint32_t reentries, uint32_t hash) {
    if (self->spare_monitors == NULL) {
        refill_spares(self);
    }
    Monitor *monitor = self->spare_monitors;
    self->spare_monitors = monitor->next_free;
    self->inflations++;
    monitor->reentries = reentries;
    monitor->object = object;
    atomic_init(&monitor->exit_duty, process_fence_method() == PROCESS_FENCE_NONE);
    atomic_init(&monitor->spin.duration, (uint32_t)knobs.spin_limit);
    atomic_init(&monitor->hash, hash);
    // Release, paired with is_spare.
    atomic_store_explicit(&monitor->owner, owner, memory_order_release);
    return monitor;
}

// The rest of a spare is its thread's alone.
static bool is_spare(const Monitor *monitor) {
    return atomic_load_explicit(&monitor->owner, memory_order_acquire) == MONITOR_SPARE;
}

void monitor_table_cancel(Monitor *monitor) {
    mutex_lock(&table_lock);
    atomic_store(&monitor->owner, MONITOR_DEFLATED);
    monitor->object = REF_NULL;
    mutex_unlock(&table_lock);
}

static bool was_busy(Monitor *monitor) {
    uint32_t acquisitions = atomic_load_explicit(&monitor->acquisitions, memory_order_relaxed);
    uint32_t recent = acquisitions - monitor->acquisitions_at_sweep;
    monitor->acquisitions_at_sweep = acquisitions;
    return recent >= BUSY_ACQUISITIONS && !flags.stress_inflation;
}

// A thread that finds MONITOR_DEFLATED takes the queue lock, and so waits until the lock word is restored.
static void try_deflate(Monitor *monitor) {
    if (was_busy(monitor) || !mutex_try_lock(&monitor->queue_lock)) {
        return;
    }
    uint32_t expected = MONITOR_UNOWNED;
    if (waiter_queue_first(&monitor->entry_queue) == NULL && waiter_queue_first(&monitor->wait_set) == NULL &&
        atomic_compare_exchange_strong(&monitor->owner, &expected, MONITOR_DEFLATED)) {
        uint32_t hash = atomic_load_explicit(&monitor->hash, memory_order_relaxed);
        // Release, paired with the next locker's compare-and-swap: it passes on the last owner's writes.
        atomic_store_explicit(&object_header(monitor->object)->lock_word,
                              hash == 0 ? LOCK_UNLOCKED : lock_word_make(hash, LOCK_TAG_HASHED), memory_order_release);
        monitor->object = REF_NULL;
    }
    mutex_unlock(&monitor->queue_lock);
}

typedef struct MonitorChain {
    Monitor *first;
    Monitor *last;
} MonitorChain;

// Takes the monitors that have no object out of use.
static MonitorChain unlist_orphans(void) {
    MonitorChain orphans = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < in_use.count; i++) {
        Monitor *monitor = in_use.items[i];
        if (is_spare(monitor) || monitor->object != REF_NULL) {
            in_use.items[kept++] = monitor;
            continue;
        }
        monitor_record_close(monitor);
        *(orphans.first == NULL ? &orphans.first : &orphans.last->next_free) = monitor;
        orphans.last = monitor;
    }
    counter_add(COUNTER_MONITORS_DEFLATED, in_use.count - kept);
    in_use.count = kept;
    return orphans;
}

static void free_chain(MonitorChain chain) {
    if (chain.first != NULL) {
        chain.last->next_free = free_monitors;
        free_monitors = chain.first;
    }
}

static void sweep(Thread *self, bool only_if_due) {
    mutex_lock(&table_lock);
    MonitorChain deflated = {0};
    if (!only_if_due || atomic_load(&is_sweep_due)) {
        for (uint32_t i = 0; i < in_use.count; i++) {
            if (!is_spare(in_use.items[i]) && in_use.items[i]->object != REF_NULL) {
                try_deflate(in_use.items[i]);
            }
        }
        deflated = unlist_orphans();
        survivors = in_use.count;
        update_sweep_due();
    }
    mutex_unlock(&table_lock);
    if (deflated.first != NULL) {
        handshake_all(self, NULL, NULL);
        mutex_lock(&table_lock);
        free_chain(deflated);
        mutex_unlock(&table_lock);
    }
}

void monitor_table_deflate(Thread *self) {
    sweep(self, false);
}

void monitor_table_make_room(Thread *self) {
    if (UNLIKELY(atomic_load_explicit(&is_sweep_due, memory_order_relaxed))) {
        sweep(self, true);
    }
}

// No stopped thread holds the table's lock, or has a monitor in hand without a handle to its object.
void monitors_visit_weak(RootVisitor *visitor) {
    for (uint32_t i = 0; i < in_use.count; i++) {
        if (!is_spare(in_use.items[i])) {
            visitor->visit(visitor, &in_use.items[i]->object);
        }
    }
    free_chain(unlist_orphans());
    survivors = MIN(survivors, in_use.count);
    update_sweep_due();
}

void monitor_table_visit(void (*visit)(Monitor *monitor, void *context), void *context) {
    mutex_lock(&table_lock);
    for (uint32_t i = 0; i < in_use.count; i++) {
        if (!is_spare(in_use.items[i])) {
            visit(in_use.items[i], context);
        }
    }
    mutex_unlock(&table_lock);
}

static uint32_t read_locked(const uint32_t *figure) {
    mutex_lock(&table_lock);
    uint32_t value = *figure;
    mutex_unlock(&table_lock);
    return value;
}

uint32_t monitor_table_count(void) {
    return read_locked(&in_use.count);
}

uint32_t monitor_table_extent(void) {
    return read_locked(&extent);
}
