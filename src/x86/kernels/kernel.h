// Kernels: C functions with vector instructions that stand in for loops of the class library.
//   K1. A kernel gives exactly the results of the method's own code.
//   K2. Where that code would throw, the kernel declines before it has changed anything, and the code runs.
//   K3. It runs in the method's frame, as an active thread. `arguments` are the frame's locals.
#ifndef CORTADO_X86_KERNELS_KERNEL_H
#define CORTADO_X86_KERNELS_KERNEL_H

#include "object/method.h"
#include "thread/thread.h"

// C returns this in RAX and RDX.
typedef struct {
    int64_t value;
    uint64_t is_done;
} KernelResult;

typedef KernelResult Kernel(Thread *self, const Value *arguments);

static const KernelResult KERNEL_DECLINED = {0};

static inline KernelResult kernel_result(int64_t value) {
    return (KernelResult){value, true};
}

// Null if the method has none on this processor.
Kernel *kernel_for(const Method *method);

// Items [start, start + count) of a primitive array that is taken to hold items of `size` bytes, each
// made of `elements` of its elements. Null if the array is null or too short.
static inline void *kernel_items(Ref array, int64_t start, int64_t count, size_t size, int32_t elements) {
    if (array == REF_NULL || start < 0 || count < 0 || (start + count) * elements > array_length(array)) {
        return NULL;
    }
    return (char *)array_elements(array) + ((size_t)start * size);
}

static inline uint8_t *kernel_bytes(Ref array, int64_t start, int64_t count) {
    return kernel_items(array, start, count, 1, 1);
}

// A field that a kernel needs. It is looked up once, in the object's class and its superclasses.
typedef struct {
    const char *name;
    const char *descriptor;
    _Atomic uint32_t offset;
} KernelField;

// Null if this release of the library has no such field.
void *kernel_field_address(Ref object, KernelField *field);
// Null in that case too.
Ref kernel_field_ref(Ref object, KernelField *field);

// Long work must not delay safepoints, so it pins its arrays and runs as native code does.
enum { KERNEL_LONG_BYTES = 64 * 1024 };

typedef struct {
    Thread *thread; // Null if the work is short.
    Ref first;
    Ref second;
} KernelWork;

void kernel_work_leave_heap(const KernelWork *work);
void kernel_work_regain_heap(const KernelWork *work);

static inline KernelWork kernel_work_begin(Thread *self, size_t bytes, Ref first, Ref second) {
    if (LIKELY(bytes < KERNEL_LONG_BYTES)) {
        return (KernelWork){0};
    }
    KernelWork work = {self, first, second};
    kernel_work_leave_heap(&work);
    return work;
}

static inline void kernel_work_end(const KernelWork *work) {
    if (UNLIKELY(work->thread != NULL)) {
        KernelWork copy = *work;
        kernel_work_regain_heap(&copy);
    }
}

// To the end of the block, the kernel touches no objects but these two, which may be null. Others may move.
#define KERNEL_WORK(self, bytes, first, second)                                      \
    const KernelWork kernel_work __attribute__((cleanup(kernel_work_end), unused)) = \
        kernel_work_begin(self, bytes, first, second)

// X(intrinsic, function, the CpuFeature bits that it needs)
// clang-format off
#define KERNELS(X) \
    X(LATIN1_EQUALS,         equal_strings,       0) \
    X(UTF16_EQUALS,          equal_strings,       0) \
    X(LATIN1_COMPARE,        compare_latin1,      0) \
    X(UTF16_COMPARE,         compare_utf16,       0) \
    X(LATIN1_HASH,           hash_latin1,         0) \
    X(UTF16_HASH,            hash_utf16,          0) \
    X(LATIN1_FIND,           find_latin1,         0) \
    X(UTF16_FIND,            find_utf16,          0) \
    X(LATIN1_FIND_CHARACTER, find_latin1_character, 0) \
    X(UTF16_FIND_CHARACTER,  find_utf16_character, 0) \
    X(INFLATE_TO_CHARS,      inflate,             0) \
    X(INFLATE_TO_BYTES,      inflate,             0) \
    X(COMPRESS_CHARS,        compress,            0) \
    X(COMPRESS_BYTES,        compress,            0) \
    X(UTF16_GET_CHARS,       copy_utf16,          0) \
    X(HAS_NEGATIVES,         has_negatives,       0) \
    X(ENCODE_LATIN1_STRING,  encode_latin1,       0) \
    X(ENCODE_LATIN1_CHARS,   encode_latin1,       0) \
    X(ENCODE_ASCII,          encode_ascii,        0) \
    X(MISMATCH,              mismatch,            0) \
    X(FILL,                  fill,                0) \
    X(CRC32_ARRAY,           crc32_array,         1 << CPU_CLMUL) \
    X(CRC32_MEMORY,          crc32_memory,        1 << CPU_CLMUL) \
    X(CRC32C_ARRAY,          crc32c_array,        1 << CPU_CLMUL) \
    X(CRC32C_MEMORY,         crc32c_memory,       1 << CPU_CLMUL) \
    X(ADLER32_ARRAY,         adler32_array,       0) \
    X(ADLER32_MEMORY,        adler32_memory,      0) \
    X(BASE64_ENCODE,         base64_encode,       0) \
    X(BASE64_DECODE,         base64_decode,       0) \
    X(MD5,                   md5,                 0) \
    X(SHA1,                  sha1,                1 << CPU_SHA) \
    X(SHA256,                sha256,              1 << CPU_SHA) \
    X(SHA512,                sha512,              1 << CPU_BMI2) \
    X(AES_ENCRYPT,           aes_encrypt,         1 << CPU_AES) \
    X(AES_DECRYPT,           aes_decrypt,         1 << CPU_AES) \
    X(COUNTER_MODE,          counter_mode,        1 << CPU_AES) \
    X(CHAIN_ENCRYPT,         chain_encrypt,       1 << CPU_AES) \
    X(CHAIN_DECRYPT,         chain_decrypt,       1 << CPU_AES) \
    X(GHASH,                 ghash,               1 << CPU_CLMUL) \
    X(BIG_MULTIPLY,          big_multiply,        0) \
    X(BIG_SQUARE,            big_square,          0) \
    X(MONTGOMERY_MULTIPLY,   montgomery_multiply, 0) \
    X(MONTGOMERY_SQUARE,     montgomery_square,   0)
// clang-format on

#define AS_DECLARATION(intrinsic, function, features) Kernel kernel_##function;
KERNELS(AS_DECLARATION) // NOLINT(readability-redundant-declaration): methods share kernels.
#undef AS_DECLARATION

// SSE4.2 is what Cortado asks of any processor. A function that uses more says so itself.
#define WITH_SSE4 __attribute__((target("sse4.2")))

#endif
