#include "x86/signature.h"

#include "base/hash_map.h"
#include "os/mutex.h"
#include "runtime/code_cache.h"
#include "x86/code_copy.h"
#include "x86/stubs.h"

#include <stdlib.h>
#include <string.h>

static JavaType argument_type(char letter) {
    switch (letter) {
    case 'L':
    case '[':
        return TYPE_REFERENCE;
    case 'J':
        return TYPE_LONG;
    case 'F':
        return TYPE_FLOAT;
    case 'D':
        return TYPE_DOUBLE;
    default:
        return TYPE_INT;
    }
}

void signature_of(const Method *method, Signature *signature) {
    uint8_t count = 0;
    if (!method_is_static(method)) {
        signature->arguments[count++] = TYPE_REFERENCE;
    }
    for (const char *type = method_descriptor(method) + 1; *type != ')'; type = descriptor_skip(type)) {
        signature->arguments[count++] = argument_type(*type);
    }
    signature->count = count;
    signature->result = method->return_type;
}

void signature_erase(Signature *signature) {
    for (uint32_t i = 0; i < signature->count; i++) {
        if (signature->arguments[i] == TYPE_REFERENCE) {
            signature->arguments[i] = TYPE_INT;
        }
    }
    if (type_slot_count(signature->result) == 1 && signature->result != TYPE_FLOAT) {
        signature->result = TYPE_INT;
    }
}

Argument argument_next(ArgumentCursor *cursor, JavaType type) {
    Argument argument = {.slot = cursor->slots};
    cursor->slots += type_slot_count(type);
    if (type_is_floating(type) && cursor->floats < FLOAT_ARGUMENT_REGISTERS) {
        argument.place = in_register(XMM0 + cursor->floats++);
    } else if (!type_is_floating(type) && cursor->integers < INTEGER_ARGUMENT_REGISTERS) {
        argument.place = in_register(JAVA_ARGUMENT_REGISTERS[cursor->integers++]);
    } else {
        argument.place = thread_field(offsetof(Thread, overflow_arguments[cursor->overflows++]));
    }
    return argument;
}

void argument_load(Assembler *a, Operand place, Operand source) {
    if (place.kind == OPERAND_REGISTER) {
        asm_load(a, BITS_64, place.base, source);
        return;
    }
    asm_load(a, BITS_64, RAX, source);
    asm_store(a, BITS_64, place, RAX);
}

void argument_store(Assembler *a, Operand target, Operand place) {
    if (place.kind == OPERAND_REGISTER) {
        asm_store(a, BITS_64, target, place.base);
    } else {
        argument_load(a, target, place);
    }
}

static Register nth_argument_register(int n) {
    return n < INTEGER_ARGUMENT_REGISTERS ? JAVA_ARGUMENT_REGISTERS[n]
                                          : (Register)(XMM0 + n - INTEGER_ARGUMENT_REGISTERS);
}

void argument_registers_load(Assembler *a, Register base) {
    for (int n = 0; n < INTEGER_ARGUMENT_REGISTERS + FLOAT_ARGUMENT_REGISTERS; n++) {
        asm_load(a, BITS_64, nth_argument_register(n), memory_at(base, n * (int)sizeof(Value)));
    }
}

void argument_registers_save(Assembler *a, Register base) {
    for (int n = 0; n < INTEGER_ARGUMENT_REGISTERS + FLOAT_ARGUMENT_REGISTERS; n++) {
        asm_store(a, BITS_64, memory_at(base, n * (int)sizeof(Value)), nth_argument_register(n));
    }
}

// Hashed as bytes, up to the last argument.
typedef struct {
    uintptr_t generate; // From stub_for, so that it is the same in every run.
    uint64_t options;
    Signature signature;
} StubKey;

// A stub among the compiled methods, which goes with the last class that has used it.
typedef struct PassingStub {
    uint64_t key;
    uint8_t *code;
    uint32_t size;
    uint32_t holds;
    const MetaArena *last_holder; // Spares it most repeated holds.
} PassingStub;

// The first stubs last for ever, which needs no accounts. Only a program that generates signatures has more.
#define LASTING_STUB_BYTES MIB

static Mutex shared_stubs_lock;
static HashMap shared_stubs;
static HashMap adopted_stubs; // In the boot image, so its values are MetaOffsets.
static size_t lasting_bytes;
static HashMap passing_stubs;
static uint8_t *collecting_top; // Null unless stubs are being collected for the boot image.
static const uint8_t *collecting_end;
static AddressPlaces collected_addresses;

static uint64_t stub_key(StubGenerator *generate, const Signature *signature, uint64_t options) {
    size_t signature_size = offsetof(Signature, arguments) + signature->count;
    StubKey key;
    key.generate = (uintptr_t)generate - (uintptr_t)stub_for;
    key.options = options;
    memcpy(&key.signature, signature, signature_size);
    return hash_bytes_64(&key, offsetof(StubKey, signature) + signature_size, 0) | 1;
}

static const void *install_lasting(Assembler *a, const char *name, uint64_t key) {
    lasting_bytes += a->size;
    uint8_t *code = collecting_top;
    if (code == NULL) {
        code = code_cache_allocate_stub(name, a->size);
    } else {
        collecting_top += align_up(a->size, CODE_ALIGNMENT / 2);
        VERIFY(collecting_top <= collecting_end, "the boot image's stubs fit their area");
        address_places_add(&collected_addresses, a, code);
    }
    hash_map_put(&shared_stubs, key, code);
    return stub_install_at(a, name, code);
}

// Null if the code cache is full.
static PassingStub *install_passing(Assembler *a, const char *name, uint64_t key) {
    uint8_t *code = code_cache_allocate(NULL, a->size);
    if (code == NULL) {
        return NULL;
    }
    PassingStub *stub = allocate_zeroed(sizeof(PassingStub));
    *stub = (PassingStub){.key = key, .code = code, .size = a->size};
    stub_install_at(a, name, code);
    hash_map_put(&passing_stubs, key, stub);
    metaspace_count_outside(stub->size);
    return stub;
}

static void release_passing(void *context) {
    PassingStub *stub = context;
    mutex_lock(&shared_stubs_lock);
    stub->last_holder = NULL;
    if (--stub->holds == 0) {
        hash_map_remove(&passing_stubs, stub->key);
        metaspace_count_outside(-(ptrdiff_t)stub->size);
        code_cache_free(stub->code);
        free(stub);
    }
    mutex_unlock(&shared_stubs_lock);
}

static const void *hold_passing(PassingStub *stub, MetaArena *holder) {
    if (stub->last_holder != holder) {
        stub->last_holder = holder;
        stub->holds++;
        meta_arena_on_release(holder, release_passing, stub);
    }
    return stub->code;
}

// With a null `user` the stub lasts for ever.
const void *stub_for_method(const Method *user, const char *name, StubGenerator *generate, const Signature *signature,
                            uint64_t options) {
    static const Signature none = {0};
    signature = signature == NULL ? &none : signature;
    uint64_t key = stub_key(generate, signature, options);
    MetaOffset adopted = (MetaOffset)(uintptr_t)hash_map_get(&adopted_stubs, key);
    if (adopted != 0) {
        return meta_address(adopted);
    }
    mutex_lock(&shared_stubs_lock);
    const void *code = hash_map_get(&shared_stubs, key);
    bool may_pass = code == NULL && user != NULL && lasting_bytes >= LASTING_STUB_BYTES;
    PassingStub *stub = may_pass ? hash_map_get(&passing_stubs, key) : NULL;
    if (code == NULL && stub == NULL) {
        Assembler assembler = {0};
        generate(&assembler, signature, options);
        stub = may_pass ? install_passing(&assembler, name, key) : NULL;
        code = stub == NULL ? install_lasting(&assembler, name, key) : NULL;
    }
    if (stub != NULL) {
        code = hold_passing(stub, class_state(method_holder(user))->arena);
    }
    mutex_unlock(&shared_stubs_lock);
    return code;
}

const void *stub_for(const char *name, StubGenerator *generate, const Signature *signature, uint64_t options) {
    return stub_for_method(NULL, name, generate, signature, options);
}

void shared_stubs_collect(uint8_t *area, size_t size) {
    hash_map_release(&shared_stubs);
    collecting_top = area;
    collecting_end = area + size;
}

SavedStubs shared_stubs_save(const uint8_t *area, MetaArena *arena) {
    const CodeCopy *code = code_copy_make(arena, area, (size_t)(collecting_top - area), &collected_addresses);
    HashMapEntry *entries = meta_allocate(arena, META_FIXED, shared_stubs.capacity * sizeof(HashMapEntry));
    for (uint32_t i = 0; i < shared_stubs.capacity; i++) {
        entries[i].key = shared_stubs.entries[i].key;
        entries[i].value = (void *)(uintptr_t)meta_offset_or_none(shared_stubs.entries[i].value);
    }
    return (SavedStubs){meta_offset(code), meta_offset(entries), shared_stubs.capacity, shared_stubs.count};
}

void shared_stubs_adopt(uint8_t *area, const SavedStubs *saved) {
    code_copy_restore(meta_address(saved->code), area);
    adopted_stubs = (HashMap){meta_address(saved->entries), saved->capacity, saved->count};
}
