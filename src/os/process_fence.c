#include "os/process_fence.h"

#include "base/counters.h"
#include "os/faults.h"
#include "os/memory.h"
#include "os/mutex.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum { LINE_SIZE = 64 };

static ProcessFenceMethod selected_method;
static char *page;
static Mutex page_lock; // Held while the page is read-only.

static bool membarrier(int command) {
    long result;
    // The kernel may allocate a mask of processors for each call. Any other refusal is final.
    do {
        result = syscall(SYS_membarrier, command, 0, 0);
    } while (result != 0 && errno == ENOMEM);
    return result == 0;
}

// Registering takes a microsecond while the process has one thread, and over ten milliseconds once it
// has two. Registering again, as process_fence_select does to learn the outcome, is free.
__attribute__((constructor)) static void register_while_alone(void) {
    membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

// Such hardware changes a page's protection without interrupting the other processors.
static bool invalidations_are_broadcast(void) {
#if defined(__x86_64__)
    enum { INVLPGB_BIT = 1 << 3 };
    const unsigned extended_features_leaf = 0x80000008;
    unsigned eax;
    unsigned ebx;
    unsigned unused;
    return __get_cpuid(extended_features_leaf, &eax, &ebx, &unused, &unused) && (ebx & INVLPGB_BIT) != 0;
#else
    return true;
#endif
}

static const char *prepare_page(void) {
    if (invalidations_are_broadcast()) {
        return "this processor broadcasts TLB invalidations, so mprotect interrupts no other";
    }
    char *fresh = memory_reserve(OS_PAGE_SIZE, OS_PAGE_SIZE);
    // The kernel sends no interrupt for a page that is not present.
    if (fresh == NULL || !memory_commit(fresh, OS_PAGE_SIZE) || mlock(fresh, OS_PAGE_SIZE) != 0) {
        return "the serialization page cannot be locked in memory";
    }
    page = fresh;
    faults_install();
    return NULL;
}

const char *process_fence_select(ProcessFenceMethod method) {
    const char *refusal = NULL;
    if (method == PROCESS_FENCE_MEMBARRIER && !membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)) {
        refusal = "the kernel refuses the membarrier call";
    } else if (method == PROCESS_FENCE_PAGE && page == NULL) {
        refusal = prepare_page();
    }
    if (refusal == NULL) {
        selected_method = method;
    }
    return refusal;
}

ProcessFenceMethod process_fence_method(void) {
    return selected_method;
}

static void flip_page(void) {
    mutex_lock(&page_lock);
    // A dirty page's translation must be shot down on every processor that may hold it.
    atomic_store(process_fence_page_line(0), 0);
    bool is_flipped = mprotect(page, OS_PAGE_SIZE, PROT_READ) == 0 && memory_commit(page, OS_PAGE_SIZE);
    VERIFY(is_flipped, "cannot change the protection of the serialization page");
    mutex_unlock(&page_lock);
}

void process_fence(void) {
    counter_add(COUNTER_PROCESS_FENCES, 1);
    if (selected_method == PROCESS_FENCE_PAGE) {
        flip_page();
    } else if (!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) {
        exit_with_error("The kernel now refuses the membarrier call: run with -XX:FenceMode=page");
    }
}

_Atomic uint32_t *process_fence_page_line(uint32_t number) {
    if (selected_method != PROCESS_FENCE_PAGE) {
        return NULL;
    }
    return (_Atomic uint32_t *)(page + (size_t)number * LINE_SIZE % OS_PAGE_SIZE);
}

bool process_fence_absorb_fault(const void *address) {
    if (page == NULL || (uintptr_t)address - (uintptr_t)page >= OS_PAGE_SIZE) {
        return false;
    }
    mutex_lock(&page_lock);
    mutex_unlock(&page_lock);
    return true;
}
