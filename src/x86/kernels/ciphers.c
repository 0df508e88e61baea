// AES, its counter and chaining modes, and GCM's hash.
#include "x86/kernels/kernel.h"

#include "x86/kernels/vectors.h"

#define WITH_AES __attribute__((target("sse4.2,aes")))
#define WITH_CLMUL __attribute__((target("sse4.2,pclmul")))

enum { BLOCK = 16, MIN_ROUNDS = 10, MAX_ROUNDS = 14 };

// The library keeps round keys as big-endian words. For decryption they are those of the equivalent
// inverse cipher, and the last comes first.
typedef struct {
    const __m128i *keys;
    size_t rounds; // 0 if the cipher has no key.
} Schedule;

static Schedule schedule_of(Ref cipher) {
    static KernelField field = {"K", "[I", 0};
    Ref keys = kernel_field_ref(cipher, &field);
    int32_t rounds = keys == REF_NULL ? 0 : (array_length(keys) / 4) - 1;
    return rounds < MIN_ROUNDS || rounds > MAX_ROUNDS ? (Schedule){0} : (Schedule){array_elements(keys), rounds};
}

WITH_AES static __m128i round_key(Schedule schedule, size_t index) {
    return vector_swap_words(vector_load(&schedule.keys[index]));
}

WITH_AES static __m128i encrypt_block(Schedule schedule, __m128i block) {
    block ^= round_key(schedule, 0);
    for (size_t round = 1; round < schedule.rounds; round++) {
        block = _mm_aesenc_si128(block, round_key(schedule, round));
    }
    return _mm_aesenclast_si128(block, round_key(schedule, schedule.rounds));
}

WITH_AES static __m128i decrypt_block(Schedule schedule, __m128i block) {
    block ^= round_key(schedule, 1);
    for (size_t round = 2; round <= schedule.rounds; round++) {
        block = _mm_aesdec_si128(block, round_key(schedule, round));
    }
    return _mm_aesdeclast_si128(block, round_key(schedule, 0));
}

// (cipher, source, its start, target, its start)
static KernelResult transform_block(const Value *arguments, __m128i (*transform)(Schedule schedule, __m128i block)) {
    Schedule schedule = schedule_of(arguments[0].as_ref);
    const uint8_t *source = kernel_bytes(arguments[1].as_ref, arguments[2].as_int, BLOCK);
    uint8_t *target = kernel_bytes(arguments[3].as_ref, arguments[4].as_int, BLOCK);
    if (schedule.rounds == 0 || source == NULL || target == NULL) {
        return KERNEL_DECLINED;
    }
    vector_store(target, transform(schedule, vector_load(source)));
    return kernel_result(0);
}

KernelResult kernel_aes_encrypt(Thread *self, const Value *arguments) {
    (void)self;
    return transform_block(arguments, encrypt_block);
}

KernelResult kernel_aes_decrypt(Thread *self, const Value *arguments) {
    (void)self;
    return transform_block(arguments, decrypt_block);
}

// A schedule, copied out of the heap.
typedef struct {
    __m128i keys[MAX_ROUNDS + 1];
    Schedule schedule;
} OwnSchedule;

// False unless the mode's cipher is AES.
static bool copy_schedule(Ref mode, OwnSchedule *own) {
    static KernelField embedded = {"embeddedCipher", "Lcom/sun/crypto/provider/SymmetricCipher;", 0};
    Ref cipher = kernel_field_ref(mode, &embedded);
    if (cipher == REF_NULL || strcmp(class_name(object_class(cipher)), "com/sun/crypto/provider/AESCrypt") != 0) {
        return false;
    }
    Schedule schedule = schedule_of(cipher);
    if (schedule.rounds == 0) {
        return false;
    }
    own->schedule = (Schedule){memcpy(own->keys, schedule.keys, (schedule.rounds + 1) * BLOCK), schedule.rounds};
    return true;
}

// The operands of a mode: (mode, source, its start, size, target, its start).
typedef struct {
    const uint8_t *source;
    uint8_t *target;
    size_t size;
} Message;

// False if they are out of bounds, or if writing would overtake reading.
static bool read_message(const Value *arguments, Message *message) {
    int32_t size = arguments[3].as_int;
    const uint8_t *source = kernel_bytes(arguments[1].as_ref, arguments[2].as_int, size);
    uint8_t *target = kernel_bytes(arguments[4].as_ref, arguments[5].as_int, size);
    *message = (Message){source, target, size};
    return source != NULL && target != NULL && (target <= source || target >= source + size);
}

// A CounterMode's state, copied out of the heap.
typedef struct {
    OwnSchedule own;
    unsigned __int128 counter;
    uint8_t pad[BLOCK]; // The last counter's encryption.
    size_t used;        // How much of the pad.
} KeyStream;

typedef struct {
    uint8_t *counter;
    uint8_t *pad;
    int32_t *used;
} KeyStreamFields;

static KeyStreamFields key_stream_fields(Ref mode) {
    static KernelField counter = {"counter", "[B", 0};
    static KernelField pad = {"encryptedCounter", "[B", 0};
    static KernelField used = {"used", "I", 0};
    return (KeyStreamFields){kernel_bytes(kernel_field_ref(mode, &counter), 0, BLOCK),
                             kernel_bytes(kernel_field_ref(mode, &pad), 0, BLOCK), kernel_field_address(mode, &used)};
}

WITH_AES static bool key_stream_read(Ref mode, KeyStream *stream) {
    KeyStreamFields fields = key_stream_fields(mode);
    if (fields.counter == NULL || fields.pad == NULL || fields.used == NULL || !copy_schedule(mode, &stream->own)) {
        return false;
    }
    vector_store(&stream->counter, vector_reverse(vector_load(fields.counter)));
    memcpy(stream->pad, fields.pad, BLOCK);
    stream->used = MIN((uint32_t)*fields.used, BLOCK);
    return true;
}

WITH_AES static void key_stream_write(Ref mode, const KeyStream *stream) {
    KeyStreamFields fields = key_stream_fields(mode);
    vector_store(fields.counter, vector_reverse(vector_load(&stream->counter)));
    memcpy(fields.pad, stream->pad, BLOCK);
    *fields.used = (int32_t)stream->used;
}

WITH_AES static inline __m128i next_counter(KeyStream *stream) {
    unsigned __int128 counter = stream->counter++;
    return vector_reverse(_mm_set_epi64x((int64_t)(counter >> 64), (int64_t)counter));
}

// Several blocks at once keep the processor's AES units busy.
enum { PARALLEL_BLOCKS = 8, PARALLEL_BYTES = PARALLEL_BLOCKS * BLOCK };

WITH_AES static void apply_parallel_blocks(KeyStream *stream, const uint8_t *source, uint8_t *target) {
    Schedule schedule = stream->own.schedule;
    __m128i pads[PARALLEL_BLOCKS];
#pragma GCC unroll 8
    for (size_t i = 0; i < PARALLEL_BLOCKS; i++) {
        pads[i] = next_counter(stream) ^ round_key(schedule, 0);
    }
    for (size_t round = 1; round < schedule.rounds; round++) {
#pragma GCC unroll 8
        for (size_t i = 0; i < PARALLEL_BLOCKS; i++) {
            pads[i] = _mm_aesenc_si128(pads[i], round_key(schedule, round));
        }
    }
    __m128i last_key = round_key(schedule, schedule.rounds);
#pragma GCC unroll 8
    for (size_t i = 0; i < PARALLEL_BLOCKS; i++) {
        vector_store(target + (i * BLOCK), vector_load(source + (i * BLOCK)) ^ _mm_aesenclast_si128(pads[i], last_key));
    }
}

WITH_AES static void key_stream_apply(KeyStream *stream, const uint8_t *source, uint8_t *target, size_t size) {
    for (size_t at = 0; at < size;) {
        if (stream->used < BLOCK) {
            target[at] = source[at] ^ stream->pad[stream->used++];
            at++;
        } else if (at + PARALLEL_BYTES <= size) {
            apply_parallel_blocks(stream, source + at, target + at);
            at += PARALLEL_BYTES;
        } else if (at + BLOCK <= size) {
            vector_store(target + at,
                         vector_load(source + at) ^ encrypt_block(stream->own.schedule, next_counter(stream)));
            at += BLOCK;
        } else {
            vector_store(stream->pad, encrypt_block(stream->own.schedule, next_counter(stream)));
            stream->used = 0;
        }
    }
}

KernelResult kernel_counter_mode(Thread *self, const Value *arguments) {
    Message message;
    KeyStream stream;
    if (!read_message(arguments, &message) || !key_stream_read(arguments[0].as_ref, &stream)) {
        return KERNEL_DECLINED;
    }
    {
        KERNEL_WORK(self, message.size, arguments[1].as_ref, arguments[4].as_ref);
        key_stream_apply(&stream, message.source, message.target, message.size);
    }
    key_stream_write(arguments[0].as_ref, &stream);
    explicit_bzero(&stream, sizeof(stream));
    return kernel_result((int64_t)message.size);
}

// These two take the block of ciphertext before the message, and return its last.
WITH_AES static __m128i encrypt_chain(Schedule schedule, Message message, __m128i previous) {
    for (size_t at = 0; at < message.size; at += BLOCK) {
        previous = encrypt_block(schedule, previous ^ vector_load(message.source + at));
        vector_store(message.target + at, previous);
    }
    return previous;
}

WITH_AES static __m128i decrypt_parallel_blocks(Schedule schedule, const uint8_t *source, uint8_t *target,
                                                __m128i previous) {
    __m128i blocks[PARALLEL_BLOCKS];
#pragma GCC unroll 8
    for (size_t i = 0; i < PARALLEL_BLOCKS; i++) {
        blocks[i] = vector_load(source + (i * BLOCK)) ^ round_key(schedule, 1);
    }
    for (size_t round = 2; round <= schedule.rounds; round++) {
#pragma GCC unroll 8
        for (size_t i = 0; i < PARALLEL_BLOCKS; i++) {
            blocks[i] = _mm_aesdec_si128(blocks[i], round_key(schedule, round));
        }
    }
    __m128i last_key = round_key(schedule, 0);
#pragma GCC unroll 8
    for (size_t i = 0; i < PARALLEL_BLOCKS; i++) {
        __m128i plain = previous ^ _mm_aesdeclast_si128(blocks[i], last_key);
        previous = vector_load(source + (i * BLOCK));
        vector_store(target + (i * BLOCK), plain);
    }
    return previous;
}

WITH_AES static __m128i decrypt_chain(Schedule schedule, Message message, __m128i previous) {
    size_t at = 0;
    for (; at + PARALLEL_BYTES <= message.size; at += PARALLEL_BYTES) {
        previous = decrypt_parallel_blocks(schedule, message.source + at, message.target + at, previous);
    }
    for (; at < message.size; at += BLOCK) {
        __m128i block = vector_load(message.source + at);
        vector_store(message.target + at, previous ^ decrypt_block(schedule, block));
        previous = block;
    }
    return previous;
}

static uint8_t *chained_block(Ref mode) {
    static KernelField field = {"r", "[B", 0};
    return kernel_bytes(kernel_field_ref(mode, &field), 0, BLOCK);
}

static KernelResult chain(Thread *self, const Value *arguments,
                          __m128i (*transform)(Schedule schedule, Message message, __m128i previous)) {
    Message message;
    OwnSchedule own;
    if (!read_message(arguments, &message) || message.size % BLOCK != 0 || chained_block(arguments[0].as_ref) == NULL ||
        !copy_schedule(arguments[0].as_ref, &own)) {
        return KERNEL_DECLINED;
    }
    __m128i block = vector_load(chained_block(arguments[0].as_ref));
    {
        KERNEL_WORK(self, message.size, arguments[1].as_ref, arguments[4].as_ref);
        block = transform(own.schedule, message, block);
    }
    vector_store(chained_block(arguments[0].as_ref), block);
    explicit_bzero(&own, sizeof(own));
    return kernel_result((int64_t)message.size);
}

KernelResult kernel_chain_encrypt(Thread *self, const Value *arguments) {
    return chain(self, arguments, encrypt_chain);
}

KernelResult kernel_chain_decrypt(Thread *self, const Value *arguments) {
    return chain(self, arguments, decrypt_chain);
}

// GHASH works in POLYVAL's field, as RFC 8452 (appendix A) shows it can: on reversed blocks, with the key times x.
typedef struct {
    __m128i low;
    __m128i middle;
    __m128i high;
} Product;

static const uint64_t REDUCTION = 0xc200000000000000;

WITH_CLMUL static inline void add_product(Product *sum, __m128i left, __m128i right) {
    sum->low ^= _mm_clmulepi64_si128(left, right, 0x00);
    sum->middle ^= _mm_clmulepi64_si128(left, right, 0x01) ^ _mm_clmulepi64_si128(left, right, 0x10);
    sum->high ^= _mm_clmulepi64_si128(left, right, 0x11);
}

static inline __m128i swap_halves(__m128i value) {
    return _mm_shuffle_epi32(value, _MM_SHUFFLE(1, 0, 3, 2));
}

// Montgomery's reduction, 64 bits at a time.
WITH_CLMUL static inline __m128i reduce(Product product) {
    const __m128i polynomial = _mm_cvtsi64_si128((int64_t)REDUCTION);
    __m128i middle = product.middle ^ swap_halves(product.low) ^ _mm_clmulepi64_si128(product.low, polynomial, 0x00);
    return product.high ^ swap_halves(middle) ^ _mm_clmulepi64_si128(middle, polynomial, 0x00);
}

WITH_CLMUL static __m128i multiply(__m128i left, __m128i right) {
    Product product = {0};
    add_product(&product, left, right);
    return reduce(product);
}

static __m128i times_x(uint64_t high, uint64_t low) {
    uint64_t carry = -(high >> 63);
    return _mm_set_epi64x((int64_t)((high << 1 | low >> 63) ^ (carry & REDUCTION)), (int64_t)(low << 1 ^ (carry & 1)));
}

WITH_CLMUL static __m128i hash_blocks(__m128i hash, __m128i key, const uint8_t *bytes, size_t blocks) {
    if (blocks >= (size_t)2 * PARALLEL_BLOCKS) {
        __m128i powers[PARALLEL_BLOCKS] = {key};
        for (size_t i = 1; i < PARALLEL_BLOCKS; i++) {
            powers[i] = multiply(powers[i - 1], key);
        }
        for (; blocks >= PARALLEL_BLOCKS; blocks -= PARALLEL_BLOCKS, bytes += PARALLEL_BYTES) {
            Product sum = {0};
#pragma GCC unroll 8
            for (size_t i = 1; i < PARALLEL_BLOCKS; i++) {
                add_product(&sum, vector_reverse(vector_load(bytes + (i * BLOCK))), powers[PARALLEL_BLOCKS - 1 - i]);
            }
            add_product(&sum, hash ^ vector_reverse(vector_load(bytes)), powers[PARALLEL_BLOCKS - 1]);
            hash = reduce(sum);
        }
    }
    for (size_t i = 0; i < blocks; i++) {
        hash = multiply(hash ^ vector_reverse(vector_load(bytes + (i * BLOCK))), key);
    }
    return hash;
}

// (array, start, blocks, state, key). The last two are pairs of longs, the high one first.
KernelResult kernel_ghash(Thread *self, const Value *arguments) {
    int64_t blocks = arguments[2].as_int;
    const uint8_t *bytes = kernel_bytes(arguments[0].as_ref, arguments[1].as_int, blocks * BLOCK);
    uint64_t *state = kernel_items(arguments[3].as_ref, 0, 2, sizeof(uint64_t), 1);
    const uint64_t *halves = kernel_items(arguments[4].as_ref, 0, 2, sizeof(uint64_t), 1);
    if (bytes == NULL || state == NULL || halves == NULL) {
        return KERNEL_DECLINED;
    }
    __m128i key = times_x(halves[0], halves[1]);
    KERNEL_WORK(self, blocks * BLOCK, arguments[0].as_ref, arguments[3].as_ref);
    vector_store(state, swap_halves(hash_blocks(swap_halves(vector_load(state)), key, bytes, blocks)));
    return kernel_result(0);
}
