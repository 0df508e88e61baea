#include "runtime/code_cache.h"

#include "base/flags.h"
#include "os/memory.h"
#include "os/mutex.h"

#include <stdatomic.h>
#include <string.h>

#define METHOD_AREA_START (CODE_ZONE_START + CODE_STUB_AREA_SIZE)
#define METHOD_AREA_SIZE (CODE_ZONE_SIZE - CODE_STUB_AREA_SIZE)
// More code than this would overrun the processor's TLB. Less is not worth the memory of a huge page.
#define SMALL_PAGE_PART (2 * MIB)

// Each stub follows its header, so the headers form a list that needs no other memory.
typedef struct StubHeader {
    const char *name;
    size_t size;
} StubHeader;

static Mutex cache_lock;
static _Atomic size_t stub_area_used;

// The method area is cut into granules of CODE_ALIGNMENT bytes. For each, this table says how many
// granules its block has from there on, or 0 if it is free. A block's last word is its owner.
static _Atomic(uint16_t *) granules_left;
static size_t next_granule; // Where the search for room goes on.
static _Atomic size_t used_granules;

_Static_assert(CODE_METHOD_MAX_SIZE / CODE_ALIGNMENT < UINT16_MAX, "a block's length fits in the table");

static void commit_or_exit(bool is_committed) {
    if (!is_committed) {
        exit_with_error("cannot map memory for generated code");
    }
}

static uint8_t *stub_start(size_t header_offset) {
    return meta_address(CODE_ZONE_START + align_up(header_offset + sizeof(StubHeader), CODE_ALIGNMENT));
}

static size_t stub_end_offset(size_t header_offset, size_t size) {
    return align_up(meta_offset(stub_start(header_offset)) - CODE_ZONE_START + size, sizeof(StubHeader));
}

static StubHeader *stub_header(size_t offset) {
    return meta_address(CODE_ZONE_START + offset);
}

uint8_t *code_cache_allocate_stub(const char *name, size_t size) {
    mutex_lock(&cache_lock);
    size_t offset = atomic_load_explicit(&stub_area_used, memory_order_relaxed);
    if (offset == 0) {
        commit_or_exit(memory_commit_executable(meta_address(CODE_ZONE_START), CODE_ZONE_SIZE));
    }
    size_t end = stub_end_offset(offset, size);
    if (end > CODE_STUB_AREA_SIZE) {
        exit_with_error("out of room for stubs (%zu MiB)", CODE_STUB_AREA_SIZE / MIB);
    }
    *stub_header(offset) = (StubHeader){name, size};
    // Release, paired with the acquire load in code_cache_visit_stubs.
    atomic_store_explicit(&stub_area_used, end, memory_order_release);
    mutex_unlock(&cache_lock);
    return stub_start(offset);
}

void code_cache_visit_stubs(void (*visit)(void *context, const char *name, const uint8_t *start, size_t size),
                            void *context) {
    // Acquire, paired with the release store in code_cache_allocate_stub.
    size_t used = atomic_load_explicit(&stub_area_used, memory_order_acquire);
    for (size_t offset = 0; offset < used; offset = stub_end_offset(offset, stub_header(offset)->size)) {
        visit(context, stub_header(offset)->name, stub_start(offset), stub_header(offset)->size);
    }
}

typedef struct StubSearch {
    const void *pc;
    const char *name;
} StubSearch;

static void match_stub(void *context, const char *name, const uint8_t *start, size_t size) {
    StubSearch *search = context;
    if ((uintptr_t)search->pc - (uintptr_t)start < size) {
        search->name = name;
    }
}

const char *code_cache_stub_name(const void *pc) {
    StubSearch search = {pc, NULL};
    code_cache_visit_stubs(match_stub, &search);
    return search.name;
}

static uint8_t *granule_address(size_t granule) {
    return meta_address(METHOD_AREA_START + granule * CODE_ALIGNMENT);
}

static size_t granule_of(const void *address) {
    return ((uintptr_t)address - (uintptr_t)granule_address(0)) / CODE_ALIGNMENT;
}

static CompiledCode **owner_slot(size_t end_granule) {
    return (CompiledCode **)granule_address(end_granule) - 1;
}

static uint16_t *granule_table(void) {
    uint16_t *table = atomic_load_explicit(&granules_left, memory_order_relaxed);
    if (table == NULL) {
        size_t size = METHOD_AREA_SIZE / CODE_ALIGNMENT * sizeof(uint16_t);
        table = memory_reserve(size, OS_PAGE_SIZE);
        commit_or_exit(table != NULL && memory_commit(table, size));
        commit_or_exit(memory_commit_executable(granule_address(0), METHOD_AREA_SIZE));
        memory_prefer_huge_pages(granule_address(0) + SMALL_PAGE_PART, METHOD_AREA_SIZE - SMALL_PAGE_PART);
        // Release, paired with the acquire load in code_cache_find.
        atomic_store_explicit(&granules_left, table, memory_order_release);
    }
    return table;
}

size_t code_cache_capacity(void) {
    return MIN(METHOD_AREA_SIZE, flags.reserved_code_cache_size);
}

// Next fit. Holes that it passes over are found again after the next block is freed.
static bool find_room(const uint16_t *table, size_t count, size_t limit, size_t *first) {
    size_t start = next_granule;
    size_t end = start;
    while (end - start < count) {
        if (end >= limit) {
            return false;
        }
        if (table[end] == 0) {
            end++;
        } else {
            end += table[end];
            start = end;
        }
    }
    *first = start;
    next_granule = end;
    return true;
}

uint8_t *code_cache_allocate(CompiledCode *owner, size_t size) {
    if (size > CODE_METHOD_MAX_SIZE) {
        return NULL;
    }
    size_t count = align_up(size + sizeof(CompiledCode *), CODE_ALIGNMENT) / CODE_ALIGNMENT;
    // A method can do without code, but not without its stubs.
    size_t limit = (owner == NULL ? METHOD_AREA_SIZE : code_cache_capacity()) / CODE_ALIGNMENT;
    size_t first = 0;
    mutex_lock(&cache_lock);
    uint16_t *table = granule_table();
    bool has_room = find_room(table, count, limit, &first);
    if (has_room) {
        *owner_slot(first + count) = owner;
        for (size_t i = 0; i < count; i++) {
            table[first + i] = (uint16_t)(count - i);
        }
        atomic_fetch_add_explicit(&used_granules, count, memory_order_relaxed);
    }
    mutex_unlock(&cache_lock);
    return has_room ? granule_address(first) : NULL;
}

void code_cache_free(uint8_t *start) {
    size_t first = granule_of(start);
    mutex_lock(&cache_lock);
    uint16_t *table = granule_table();
    size_t count = table[first];
    memset(&table[first], 0, count * sizeof(*table));
    atomic_fetch_sub_explicit(&used_granules, count, memory_order_relaxed);
    next_granule = MIN(next_granule, first);
    mutex_unlock(&cache_lock);
}

CompiledCode *code_cache_find(const void *pc) {
    size_t granule = granule_of(pc);
    if (granule >= METHOD_AREA_SIZE / CODE_ALIGNMENT) {
        return NULL;
    }
    // Acquire, paired with the release store in granule_table. The rows of a block that some thread
    // runs in were written before its entry point was published, and do not change.
    const uint16_t *table = atomic_load_explicit(&granules_left, memory_order_acquire);
    if (table == NULL || table[granule] == 0) {
        return NULL;
    }
    return *owner_slot(granule + table[granule]);
}

size_t code_cache_used_bytes(void) {
    size_t used = atomic_load_explicit(&used_granules, memory_order_relaxed) * CODE_ALIGNMENT;
    return MIN(used, code_cache_capacity());
}
