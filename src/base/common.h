// What every file needs: fixed-width types, assertions, alignment and checked allocation.
#ifndef CORTADO_BASE_COMMON_H
#define CORTADO_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
// Each operand is evaluated once, so one that another thread changes cannot give a result outside the bound.
#define CHOOSE_OPERAND(a, comparison, b)                                          \
    ({                                                                            \
        __typeof__(1 ? (a) : (b)) first_operand = (a);                            \
        __typeof__(first_operand) second_operand = (b);                           \
        first_operand comparison second_operand ? first_operand : second_operand; \
    })
#define MIN(a, b) CHOOSE_OPERAND(a, <, b)
#define MAX(a, b) CHOOSE_OPERAND(a, >, b)

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

// A broken invariant: prints the message and aborts, which writes the crash report.
_Noreturn void fatal_at(const char *file, int line, const char *format, ...) PRINTF_LIKE(3) __attribute__((cold));
#define FATAL(...) fatal_at(__FILE__, __LINE__, __VA_ARGS__)
#define VERIFY(condition, ...) (LIKELY(condition) ? (void)0 : FATAL(__VA_ARGS__))
#ifdef CORTADO_DEBUG
#define ASSERT(condition, ...) VERIFY(condition, __VA_ARGS__)
#else
#define ASSERT(condition, ...) ((void)sizeof(!(condition)))
#endif

// Something that the user must put right: prints one line on stderr and exits with status 1.
_Noreturn void exit_with_error(const char *format, ...) PRINTF_LIKE(1) __attribute__((cold));
// The same while the VM starts, where HotSpot has a message too: on stdout and under HotSpot's heading.
_Noreturn void exit_during_initialization(const char *format, ...) PRINTF_LIKE(1) __attribute__((cold));

// The C heap. These end the process when it is exhausted; release with free().
void *allocate_zeroed(size_t size) __attribute__((returns_nonnull));
void *reallocate(void *block, size_t size) __attribute__((returns_nonnull));
char *duplicate_string(const char *text) __attribute__((returns_nonnull));

// `alignment` is a power of two.
static inline size_t align_up(size_t value, size_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline size_t align_down(size_t value, size_t alignment) {
    return value & ~(alignment - 1);
}

// The least power of two that is at least `value`.
static inline size_t round_up_to_power_of_two(size_t value) {
    return value <= 1 ? 1 : (size_t)1 << (64 - __builtin_clzl(value - 1));
}

#endif
