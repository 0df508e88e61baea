// Kernels: C functions with vector instructions that stand in for loops of the class library.
//   K1. A kernel gives exactly the results of the method's own code.
//   K2. Where that code would throw, the kernel declines before it has changed anything, and the code runs.
//   K3. No kernel works on much more than KERNEL_LONG_BYTES between two chances of a safepoint.
// Each file of this folder is compiled twice, for SSE4.2 and for AVX2 (see vectors.h).
#ifndef CORTADO_X86_KERNELS_KERNEL_H
#define CORTADO_X86_KERNELS_KERNEL_H

#include "object/intrinsics.h"
#include "runtime/engine.h"
#include "thread/thread.h"
#include "x86/cpu.h"

// The method's result as 32 unsigned bits, or one of the two refusals.
typedef int64_t KernelResult;
enum { KERNEL_DECLINED = -1, KERNEL_TOO_LONG = -2 };

static inline KernelResult kernel_result(int64_t value) {
    return (uint32_t)value;
}

// Runs in the method's frame, whose locals are `arguments`, and may reach safepoints. It may leave an exception
// pending only if the method returns a reference.
typedef KernelResult FramedKernel(Thread *self, const Value *arguments, LeafFunction *leaf);

// A method has a leaf (runtime/engine.h), a framed kernel, or both. Then the second does what the first finds too long.
typedef struct {
    Intrinsic intrinsic; // INTRINSIC_NONE ends a table.
    LeafFunction *leaf;
    FramedKernel *framed;
    JavaType written;  // As in LeafKernel.
    uint32_t features; // A bit for each CpuFeature that it needs, beyond those of its variant.
} Kernel;

#define LEAF(function) ((LeafFunction *)(function))

// Defines a leaf whose value is `body`, compiled twice. Where `is_short` holds the compiler can drop the loops, and
// with them the saving of registers, which would take longer than the work.
#define SPLIT_LEAF(name, parameters, arguments, is_short, body)                  \
    __attribute__((noinline)) static KernelResult name##_in_general parameters { \
        return body;                                                             \
    }                                                                            \
    static KernelResult name parameters {                                        \
        return LIKELY(is_short) ? (body) : name##_in_general arguments;          \
    }

// Null if the method has none on this processor.
const Kernel *kernel_for(Intrinsic intrinsic);

// Items [start, start + count) of a primitive array that is taken to hold items of `size` bytes, each
// made of `elements` of its elements. Null if the array is null or too short.
ALWAYS_INLINE void *kernel_items(Ref array, int64_t start, int64_t count, size_t size, uint32_t elements) {
    if (UNLIKELY(array == REF_NULL)) {
        return NULL;
    }
    uint64_t length = (uint32_t)array_length(array) / elements;
    if (UNLIKELY((uint64_t)start > length || (uint64_t)count > length - start)) {
        return NULL;
    }
    return (char *)array_elements(array) + ((size_t)start * size);
}

static inline uint8_t *kernel_bytes(Ref array, int64_t start, int64_t count) {
    return kernel_items(array, start, count, 1, 1);
}

static inline uint8_t *kernel_unsafe_address(Ref base, int64_t offset) {
    return base == REF_NULL ? (uint8_t *)offset : object_field(base, offset);
}

// ---- What a kernel knows of the library's classes. Each is looked up once, by threads that all find the same.

// In the object's class or its superclasses.
typedef struct {
    const char *name;
    const char *descriptor;
    _Atomic uint32_t offset;
} KernelField;

typedef struct {
    const char *name;
    _Atomic MetaOffset symbol;
} KernelClass;

uint32_t kernel_find_field(Ref object, KernelField *field) __attribute__((cold));
MetaOffset kernel_find_class_name(KernelClass *class) __attribute__((cold));

// Null if this release of the library has no such field.
static inline void *kernel_field_address(Ref object, KernelField *field) {
    uint32_t offset = atomic_load_explicit(&field->offset, memory_order_relaxed);
    offset = offset != 0 ? offset : kernel_find_field(object, field);
    return offset == 0 ? NULL : object_field(object, offset);
}

// Null in that case too.
static inline Ref kernel_field_ref(Ref object, KernelField *field) {
    const Ref *slot = kernel_field_address(object, field);
    return slot == NULL ? REF_NULL : *slot;
}

static inline bool kernel_class_is(const Class *class, KernelClass *wanted) {
    MetaOffset symbol = atomic_load_explicit(&wanted->symbol, memory_order_relaxed);
    return class->name == (symbol != 0 ? symbol : kernel_find_class_name(wanted));
}

// ---- Long work is done in pieces, or with its arrays pinned and the thread in the native state.

enum { KERNEL_LONG_BYTES = 64 * 1024 };

// For a leaf that touches nothing but the lengths and elements of its arguments. Its framed kernel is
// kernel_run_pinned.
static inline bool kernel_is_too_long(size_t bytes) {
    return UNLIKELY(bytes > KERNEL_LONG_BYTES) && thread_current()->state == THREAD_ACTIVE;
}

FramedKernel kernel_run_pinned;

enum { KERNEL_MAX_PINNED = 3 };

typedef struct {
    Thread *thread; // Null if the work is short.
    Ref arrays[KERNEL_MAX_PINNED];
} KernelWork;

void kernel_work_leave_heap(const KernelWork *work);
void kernel_work_regain_heap(const KernelWork *work);

static inline KernelWork kernel_work_begin(Thread *self, size_t bytes, Ref first, Ref second) {
    if (LIKELY(bytes <= KERNEL_LONG_BYTES)) {
        return (KernelWork){0};
    }
    KernelWork work = {self, {first, second}};
    kernel_work_leave_heap(&work);
    return work;
}

static inline void kernel_work_end(const KernelWork *work) {
    if (UNLIKELY(work->thread != NULL)) {
        KernelWork copy = *work;
        kernel_work_regain_heap(&copy);
    }
}

// To the end of the block, a framed kernel touches no objects but these two, which may be null. Others may move.
#define KERNEL_WORK(self, bytes, first, second)                                      \
    const KernelWork kernel_work __attribute__((cleanup(kernel_work_end), unused)) = \
        kernel_work_begin(self, bytes, first, second)

// The tables, one for each file.
// clang-format off
#define KERNEL_TABLES(X) \
    X(comparison) X(search) X(conversion) X(block) X(crc) X(adler32) X(base64) X(digest) X(cipher) X(ghash) \
    X(big_integer)
// Those with a widest variant too. CMakeLists.txt names their files.
#define WIDEST_KERNEL_TABLES(X) X(crc) X(base64) X(cipher)
// clang-format on

#define AS_DECLARATION(name) \
    extern const Kernel name##_kernels_narrow[], name##_kernels_wide[], name##_kernels_widest[];
KERNEL_TABLES(AS_DECLARATION)
#undef AS_DECLARATION

#endif
