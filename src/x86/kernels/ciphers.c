// AES, alone and in the codebook, counter and chaining modes.
#include "thread/safepoint.h"
#include "x86/kernels/kernel.h"
#include "x86/kernels/vectors.h"

enum { MIN_ROUNDS = 10, MAX_ROUNDS = 14 };

// So many vectors at once keep the processor's AES units busy. What is left after the batches goes block by block.
enum { BATCH_VECTORS = 8, BATCH_BLOCKS = BATCH_VECTORS * VECTOR_BLOCKS, BATCH_BYTES = BATCH_BLOCKS * BLOCK_BYTES };

typedef enum { ENCRYPT, DECRYPT } Direction;

// The library keeps round keys as big-endian words. For decryption they are those of the equivalent
// inverse cipher, and the last comes first. No copy of them is left on the stack.
typedef struct {
    const Block *keys;
    size_t rounds; // 0 if the cipher has no key.
} Schedule;

static inline Schedule schedule_of(Ref cipher) {
    static KernelField field = {.name = "K", .descriptor = "[I"};
    Ref keys = kernel_field_ref(cipher, &field);
    int32_t rounds = keys == REF_NULL ? 0 : (array_length(keys) / 4) - 1;
    return rounds < MIN_ROUNDS || rounds > MAX_ROUNDS ? (Schedule){0} : (Schedule){array_elements(keys), rounds};
}

// For any round but the last.
ALWAYS_INLINE Block round_key(Schedule schedule, Direction direction, size_t round) {
    return block_swap_words(block_load(&schedule.keys[round + (direction == DECRYPT)]));
}

ALWAYS_INLINE Block last_key(Schedule schedule, Direction direction) {
    return block_swap_words(block_load(&schedule.keys[direction == DECRYPT ? 0 : schedule.rounds]));
}

ALWAYS_INLINE Block transform_block(Schedule schedule, Direction direction, Block block) {
    block ^= round_key(schedule, direction, 0);
#pragma GCC unroll 14
    for (size_t round = 1; round < MAX_ROUNDS; round++) {
        if (round < MIN_ROUNDS || round < schedule.rounds) {
            Block key = round_key(schedule, direction, round);
            block = direction == ENCRYPT ? _mm_aesenc_si128(block, key) : _mm_aesdec_si128(block, key);
        }
    }
    Block key = last_key(schedule, direction);
    return direction == ENCRYPT ? _mm_aesenclast_si128(block, key) : _mm_aesdeclast_si128(block, key);
}

ALWAYS_INLINE void transform_batch(Schedule schedule, Direction direction, Vector *batch) {
    Vector key = vector_repeat_block(round_key(schedule, direction, 0));
#pragma GCC unroll 8
    for (size_t i = 0; i < BATCH_VECTORS; i++) {
        batch[i] ^= key;
    }
    for (size_t round = 1; round < schedule.rounds; round++) {
        key = vector_repeat_block(round_key(schedule, direction, round));
#pragma GCC unroll 8
        for (size_t i = 0; i < BATCH_VECTORS; i++) {
            batch[i] = direction == ENCRYPT ? vector_aes(aesenc)(batch[i], key) : vector_aes(aesdec)(batch[i], key);
        }
    }
    key = vector_repeat_block(last_key(schedule, direction));
#pragma GCC unroll 8
    for (size_t i = 0; i < BATCH_VECTORS; i++) {
        batch[i] = direction == ENCRYPT ? vector_aes(aesenclast)(batch[i], key) : vector_aes(aesdeclast)(batch[i], key);
    }
}

ALWAYS_INLINE void load_batch(Vector *batch, const uint8_t *source) {
#pragma GCC unroll 8
    for (size_t i = 0; i < BATCH_VECTORS; i++) {
        batch[i] = vector_load(source + (i * VECTOR_BYTES));
    }
}

ALWAYS_INLINE void store_batch(uint8_t *target, const Vector *batch) {
#pragma GCC unroll 8
    for (size_t i = 0; i < BATCH_VECTORS; i++) {
        vector_store(target + (i * VECTOR_BYTES), batch[i]);
    }
}

ALWAYS_INLINE KernelResult transform_one(Direction direction, Ref cipher, const uint8_t *source, uint8_t *target) {
    Schedule schedule = schedule_of(cipher);
    if (schedule.rounds == 0 || source == NULL || target == NULL) {
        return KERNEL_DECLINED;
    }
    block_store(target, transform_block(schedule, direction, block_load(source)));
    return 0;
}

static KernelResult encrypt_one(Ref cipher, Ref source, int32_t source_start, Ref target, int32_t target_start) {
    return transform_one(ENCRYPT, cipher, kernel_bytes(source, source_start, BLOCK_BYTES),
                         kernel_bytes(target, target_start, BLOCK_BYTES));
}

static KernelResult decrypt_one(Ref cipher, Ref source, int32_t source_start, Ref target, int32_t target_start) {
    return transform_one(DECRYPT, cipher, kernel_bytes(source, source_start, BLOCK_BYTES),
                         kernel_bytes(target, target_start, BLOCK_BYTES));
}

typedef struct {
    Schedule schedule;
    const uint8_t *source;
    uint8_t *target; // Writing never overtakes reading.
    size_t size;
} Message;

// Returns false, having changed nothing, if it cannot take the message or the mode's state.
typedef bool Mode(Ref mode, Message message);

ALWAYS_INLINE bool codebook(Direction direction, Message message) {
    if (message.size % BLOCK_BYTES != 0) {
        return false;
    }
    size_t at = 0;
    for (; at + BATCH_BYTES <= message.size; at += BATCH_BYTES) {
        Vector batch[BATCH_VECTORS];
        load_batch(batch, message.source + at);
        transform_batch(message.schedule, direction, batch);
        store_batch(message.target + at, batch);
    }
    for (; at < message.size; at += BLOCK_BYTES) {
        block_store(message.target + at, transform_block(message.schedule, direction, block_load(message.source + at)));
    }
    return true;
}

ALWAYS_INLINE bool encrypt_codebook(Ref mode UNUSED, Message message) {
    return codebook(ENCRYPT, message);
}

ALWAYS_INLINE bool decrypt_codebook(Ref mode UNUSED, Message message) {
    return codebook(DECRYPT, message);
}

typedef unsigned __int128 Counter;

// With its least significant byte first.
static inline Block counter_block(Counter counter) {
    return _mm_set_epi64x((int64_t)(counter >> 64), (int64_t)counter);
}

// The counter's low half does not wrap around within the batch.
ALWAYS_INLINE void apply_counters(Schedule schedule, Counter counter, const uint8_t *source, uint8_t *target) {
    static const int64_t FIRST_OFFSETS[] = {0, 0, 1, 0, 2, 0, 3, 0};
    Vector next = LANES(add_epi64)(vector_repeat_block(counter_block(counter)), vector_load(FIRST_OFFSETS));
    Vector batch[BATCH_VECTORS];
#pragma GCC unroll 8
    for (size_t i = 0; i < BATCH_VECTORS; i++) {
        batch[i] = vector_reverse_blocks(next);
        next = LANES(add_epi64)(next, vector_repeat_block(counter_block(VECTOR_BLOCKS)));
    }
    transform_batch(schedule, ENCRYPT, batch);
#pragma GCC unroll 8
    for (size_t i = 0; i < BATCH_VECTORS; i++) {
        vector_store(target + (i * VECTOR_BYTES), batch[i] ^ vector_load(source + (i * VECTOR_BYTES)));
    }
}

// The mode's pad is the last counter's encryption, of which some bytes may be left.
ALWAYS_INLINE bool apply_key_stream(Ref mode, Message message) {
    static KernelField counter_field = {.name = "counter", .descriptor = "[B"};
    static KernelField pad_field = {.name = "encryptedCounter", .descriptor = "[B"};
    static KernelField used_field = {.name = "used", .descriptor = "I"};
    uint8_t *counter_bytes = kernel_bytes(kernel_field_ref(mode, &counter_field), 0, BLOCK_BYTES);
    uint8_t *pad = kernel_bytes(kernel_field_ref(mode, &pad_field), 0, BLOCK_BYTES);
    uint32_t *used_place = kernel_field_address(mode, &used_field);
    if (counter_bytes == NULL || pad == NULL || used_place == NULL) {
        return false;
    }
    Counter counter = (Counter)__builtin_bswap64(load_u64(counter_bytes)) << 64 |
                      __builtin_bswap64(load_u64(counter_bytes + sizeof(uint64_t)));
    uint32_t used = MIN(*used_place, BLOCK_BYTES);
    for (size_t at = 0; at < message.size;) {
        if (used < BLOCK_BYTES) {
            message.target[at] = message.source[at] ^ pad[used++];
            at++;
        } else if (at + BATCH_BYTES <= message.size && (uint64_t)counter <= UINT64_MAX - BATCH_BLOCKS) {
            apply_counters(message.schedule, counter, message.source + at, message.target + at);
            counter += BATCH_BLOCKS;
            at += BATCH_BYTES;
        } else {
            Block next_pad = transform_block(message.schedule, ENCRYPT, block_reverse(counter_block(counter++)));
            if (at + BLOCK_BYTES <= message.size) {
                block_store(message.target + at, block_load(message.source + at) ^ next_pad);
                at += BLOCK_BYTES;
            } else {
                block_store(pad, next_pad);
                used = 0;
            }
        }
    }
    block_store(counter_bytes, block_reverse(counter_block(counter)));
    *used_place = used;
    return true;
}

// The block of ciphertext before the message. Null if the mode cannot take the message.
static inline uint8_t *chained_block(Ref mode, Message message) {
    static KernelField field = {.name = "r", .descriptor = "[B"};
    return message.size % BLOCK_BYTES != 0 ? NULL : kernel_bytes(kernel_field_ref(mode, &field), 0, BLOCK_BYTES);
}

ALWAYS_INLINE bool encrypt_chain(Ref mode, Message message) {
    uint8_t *chained = chained_block(mode, message);
    if (chained == NULL) {
        return false;
    }
    Block previous = block_load(chained);
    for (size_t at = 0; at < message.size; at += BLOCK_BYTES) {
        previous = transform_block(message.schedule, ENCRYPT, previous ^ block_load(message.source + at));
        block_store(message.target + at, previous);
    }
    block_store(chained, previous);
    return true;
}

// Returns the last block of ciphertext. All of it is read before any plaintext is written, perhaps over it.
ALWAYS_INLINE Block decrypt_chained_batch(Schedule schedule, const uint8_t *source, uint8_t *target, Block previous) {
    Vector batch[BATCH_VECTORS];
    load_batch(batch, source);
    transform_batch(schedule, DECRYPT, batch);
    batch[0] ^= vector_prepend_block(previous, vector_load(source));
#pragma GCC unroll 8
    for (size_t i = 1; i < BATCH_VECTORS; i++) {
        batch[i] ^= vector_load(source + (i * VECTOR_BYTES) - BLOCK_BYTES);
    }
    Block last = block_load(source + BATCH_BYTES - BLOCK_BYTES);
    store_batch(target, batch);
    return last;
}

ALWAYS_INLINE bool decrypt_chain(Ref mode, Message message) {
    uint8_t *chained = chained_block(mode, message);
    if (chained == NULL) {
        return false;
    }
    Block previous = block_load(chained);
    size_t at = 0;
    for (; at + BATCH_BYTES <= message.size; at += BATCH_BYTES) {
        previous = decrypt_chained_batch(message.schedule, message.source + at, message.target + at, previous);
    }
    for (; at < message.size; at += BLOCK_BYTES) {
        Block block = block_load(message.source + at);
        block_store(message.target + at, previous ^ transform_block(message.schedule, DECRYPT, block));
        previous = block;
    }
    block_store(chained, previous);
    return true;
}

ALWAYS_INLINE KernelResult run_mode(Mode *run, Ref mode, Ref source, int32_t source_start, int32_t size, Ref target,
                                    int32_t target_start) {
    static KernelField embedded = {.name = "embeddedCipher", .descriptor = "Lcom/sun/crypto/provider/SymmetricCipher;"};
    static KernelClass aes = {.name = "com/sun/crypto/provider/AESCrypt"};
    Ref cipher = kernel_field_ref(mode, &embedded);
    if (cipher == REF_NULL || !kernel_class_is(object_class(cipher), &aes)) {
        return KERNEL_DECLINED;
    }
    Message message = {schedule_of(cipher), kernel_bytes(source, source_start, size),
                       kernel_bytes(target, target_start, size), size};
    if (message.schedule.rounds == 0 || message.source == NULL || message.target == NULL ||
        (message.target > message.source && message.target < message.source + size)) {
        return KERNEL_DECLINED;
    }
    if (size > KERNEL_LONG_BYTES) {
        return KERNEL_TOO_LONG;
    }
    return run(mode, message) ? size : KERNEL_DECLINED;
}

typedef KernelResult ModeLeaf(Ref mode, Ref source, int32_t source_start, int32_t size, Ref target,
                              int32_t target_start);

#define MODE_LEAF(run)                                                                                   \
    static KernelResult run##_leaf(Ref mode, Ref source, int32_t source_start, int32_t size, Ref target, \
                                   int32_t target_start) {                                               \
        return run_mode(run, mode, source, source_start, size, target, target_start);                    \
    }

MODE_LEAF(encrypt_codebook)
MODE_LEAF(decrypt_codebook)
MODE_LEAF(apply_key_stream)
MODE_LEAF(encrypt_chain)
MODE_LEAF(decrypt_chain)

// The odd piece comes first, so that a size that the mode cannot take is declined before anything has changed.
static KernelResult run_in_pieces(Thread *self, const Value *arguments, LeafFunction *leaf) {
    int32_t size = arguments[3].as_int;
    for (int32_t done = 0, piece = size % KERNEL_LONG_BYTES; done < size; done += piece, piece = KERNEL_LONG_BYTES) {
        safepoint_poll(self);
        if (((ModeLeaf *)leaf)(arguments[0].as_ref, arguments[1].as_ref, arguments[2].as_int + done, piece,
                               arguments[4].as_ref, arguments[5].as_int + done) < 0) {
            return KERNEL_DECLINED;
        }
    }
    return size;
}

const Kernel VARIANT(cipher_kernels)[] = {
    {INTRINSIC_AES_ENCRYPT, LEAF(encrypt_one), NULL, TYPE_BYTE, NEEDS_AES},
    {INTRINSIC_AES_DECRYPT, LEAF(decrypt_one), NULL, TYPE_BYTE, NEEDS_AES},
    {INTRINSIC_CODEBOOK_ENCRYPT, LEAF(encrypt_codebook_leaf), run_in_pieces, TYPE_BYTE, NEEDS_AES},
    {INTRINSIC_CODEBOOK_DECRYPT, LEAF(decrypt_codebook_leaf), run_in_pieces, TYPE_BYTE, NEEDS_AES},
    {INTRINSIC_COUNTER_MODE, LEAF(apply_key_stream_leaf), run_in_pieces, TYPE_REFERENCE, NEEDS_AES},
    {INTRINSIC_CHAIN_ENCRYPT, LEAF(encrypt_chain_leaf), run_in_pieces, TYPE_BYTE, NEEDS_AES},
    {INTRINSIC_CHAIN_DECRYPT, LEAF(decrypt_chain_leaf), run_in_pieces, TYPE_BYTE, NEEDS_AES},
    {0},
};
