#include "runtime/mapping_faults.h"

#include "object/address_space.h"
#include "os/memory.h"

#include <sys/mman.h>

enum { MAX_STAND_INS = 4096 };

// A signal handler can neither allocate nor lock, so a thread claims rows of a fixed table.
typedef struct StandIn {
    _Atomic(Thread *) owner;
    void *page;
    void *moved_to; // Where the file's page is meanwhile.
} StandIn;

static StandIn stand_ins[MAX_STAND_INS];

static StandIn *claim_row(Thread *self) {
    for (size_t i = 0; i < MAX_STAND_INS; i++) {
        Thread *none = NULL;
        if (atomic_compare_exchange_strong(&stand_ins[i].owner, &none, self)) {
            return &stand_ins[i];
        }
    }
    return NULL;
}

static bool move_page(void *from, void *to) {
    return mremap(from, OS_PAGE_SIZE, OS_PAGE_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, to) != MAP_FAILED;
}

static bool map_zeros(void *page) {
    return mmap(page, OS_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page;
}

bool mapping_fault_absorb(Thread *self, const void *address) {
    bool is_metadata = (uintptr_t)address - (uintptr_t)meta_address(0) < HEAP_ZONE_START;
    StandIn *row = self->state != THREAD_ACTIVE || is_metadata ? NULL : claim_row(self);
    if (row == NULL) {
        return false;
    }
    row->page = (void *)align_down((uintptr_t)address, OS_PAGE_SIZE);
    row->moved_to = memory_reserve(OS_PAGE_SIZE, OS_PAGE_SIZE);
    thread_poll_set(self, POLL_CONTROL);
    return row->moved_to != NULL && move_page(row->page, row->moved_to) && map_zeros(row->page);
}

bool mapping_faults_restore(Thread *self) {
    bool has_any = false;
    for (StandIn *row = stand_ins; row < stand_ins + MAX_STAND_INS; row++) {
        if (row->owner == self) {
            VERIFY(move_page(row->moved_to, row->page), "cannot put back the mapped page at %p", row->page);
            row->owner = NULL;
            has_any = true;
        }
    }
    return has_any;
}
