// Unsafe's blocks of memory. The Java side has checked the arguments.
#include "jdk/entry.h"
#include "jdk/memory/unsafe_address.h"
#include "object/value_moving.h"
#include "runtime/exceptions.h"
#include "runtime/thread_control.h"

#include <stdlib.h>
#include <string.h>

// A poll may move the objects, and reports a fault on a mapped file (runtime/mapping_faults.h).
enum { BYTES_PER_POLL = 256 * 1024 };

static Value allocate_memory(Thread *self, Value *arguments) {
    (void)self;
    return value_from_long((intptr_t)malloc((size_t)arguments[1].as_long));
}

static Value reallocate_memory(Thread *self, Value *arguments) {
    (void)self;
    return value_from_long(
        (intptr_t)realloc(unsafe_address(REF_NULL, arguments[1].as_long), (size_t)arguments[3].as_long));
}

static Value free_memory(Thread *self, Value *arguments) {
    (void)self;
    free(unsafe_address(REF_NULL, arguments[1].as_long));
    return (Value){0};
}

// The place that a base in slot `slot` and the offset after it name, `distance` bytes on.
static char *place(const Value *arguments, size_t slot, int64_t distance) {
    return unsafe_address(arguments[slot].as_ref, arguments[slot + 1].as_long + distance);
}

// (Object base, long offset, long size, byte value)
static Value set_memory(Thread *self, Value *arguments) {
    int64_t size = arguments[4].as_long;
    for (int64_t done = 0; done < size && !exception_is_pending(self); done += BYTES_PER_POLL) {
        int64_t piece = MIN(size - done, BYTES_PER_POLL);
        memset(place(arguments, 1, done), arguments[6].as_int, (size_t)piece);
        thread_control_poll(self);
    }
    return (Value){0};
}

// Of each element in the word.
ALWAYS_INLINE uint64_t reverse_in_word(uint64_t word, int64_t element_size) {
    const uint64_t even_bytes = 0x00ff00ff00ff00ff;
    if (element_size == sizeof(uint16_t)) {
        return (word & even_bytes) << 8 | (word >> 8 & even_bytes);
    }
    word = __builtin_bswap64(word);
    return element_size == sizeof(uint32_t) ? word << 32 | word >> 32 : word;
}

ALWAYS_INLINE void reverse_part(char *bytes, size_t size, int64_t element_size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    word = reverse_in_word(word, element_size);
    memcpy(bytes, &word, size);
}

ALWAYS_INLINE void reverse_all(char *bytes, int64_t size, int64_t element_size) {
    int64_t at = 0;
#pragma GCC unroll 4
    for (; at + (int64_t)sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        reverse_part(bytes + at, sizeof(uint64_t), element_size);
    }
    for (; at < size; at += element_size) {
        reverse_part(bytes + at, element_size, element_size);
    }
}

// Each size gets a loop of its own.
static void reverse_elements(char *bytes, int64_t size, int64_t element_size) {
    if (element_size == sizeof(uint16_t)) {
        reverse_all(bytes, size, sizeof(uint16_t));
    } else if (element_size == sizeof(uint32_t)) {
        reverse_all(bytes, size, sizeof(uint32_t));
    } else {
        reverse_all(bytes, size, sizeof(uint64_t));
    }
}

// (Object source, long source_offset, Object target, long target_offset, long size)
static Value copy(Thread *self, const Value *arguments, int64_t swapped_size) {
    enum { SOURCE = 1, TARGET = 4, SIZE = 7 };
    int64_t size = arguments[SIZE].as_long;
    bool goes_backwards =
        (uintptr_t)place(arguments, TARGET, 0) - (uintptr_t)place(arguments, SOURCE, 0) < (size_t)size;
    for (int64_t done = 0; done < size && !exception_is_pending(self); done += BYTES_PER_POLL) {
        int64_t piece = MIN(size - done, BYTES_PER_POLL);
        int64_t start = goes_backwards ? size - done - piece : done;
        char *target = place(arguments, TARGET, start);
        values_move(target, place(arguments, SOURCE, start), (size_t)piece);
        if (swapped_size != 0) {
            reverse_elements(target, piece, swapped_size);
        }
        thread_control_poll(self);
    }
    return (Value){0};
}

static Value copy_memory(Thread *self, Value *arguments) {
    return copy(self, arguments, 0);
}

static Value copy_swap_memory(Thread *self, Value *arguments) {
    return copy(self, arguments, arguments[9].as_long);
}

static const VmNativeMethod methods[] = {
    {"allocateMemory0", NULL, allocate_memory}, {"reallocateMemory0", NULL, reallocate_memory},
    {"freeMemory0", NULL, free_memory},         {"setMemory0", NULL, set_memory},
    {"copyMemory0", NULL, copy_memory},         {"copySwapMemory0", NULL, copy_swap_memory},
};
VM_NATIVES("jdk/internal/misc/Unsafe", methods);
