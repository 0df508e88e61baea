#include "x86/signature.h"

#include "base/hash_map.h"
#include "os/mutex.h"
#include "x86/stubs.h"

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

// Does what argument_next describes, in one pass: every call from C comes through here.
void arguments_distribute(Thread *self, const Method *method, const Value *slots, ArgumentRegisters *registers) {
    ArgumentCursor cursor = {0};
    if (!method_is_static(method)) {
        registers->integers[cursor.integers++] = value_from_ref(slots++->as_ref);
    }
    for (const char *letter = method_descriptor(method) + 1; *letter != ')';) {
        JavaType type = argument_type(*letter);
        Value value = type == TYPE_REFERENCE ? value_from_ref(slots->as_ref) : *slots;
        if (type_is_floating(type) && cursor.floats < FLOAT_ARGUMENT_REGISTERS) {
            registers->floats[cursor.floats++] = value;
        } else if (!type_is_floating(type) && cursor.integers < INTEGER_ARGUMENT_REGISTERS) {
            registers->integers[cursor.integers++] = value;
        } else {
            self->overflow_arguments[cursor.overflows++] = (uint64_t)value.as_long;
        }
        slots += type_slot_count(type);
        letter = type == TYPE_REFERENCE ? descriptor_skip(letter) : letter + 1;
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

// Compared as bytes, up to the last argument.
typedef struct {
    StubGenerator *generate;
    uint64_t options;
    Signature signature;
} StubKey;

typedef struct SharedStub {
    struct SharedStub *same_hash;
    const void *code;
    size_t key_size;
    uint8_t key[];
} SharedStub;

static Mutex shared_stubs_lock;
static HashMap shared_stubs;

static SharedStub *create_stub(const char *name, const StubKey *key, size_t key_size) {
    Assembler assembler = {0};
    key->generate(&assembler, &key->signature, key->options);
    SharedStub *stub = allocate_zeroed(sizeof(SharedStub) + key_size);
    stub->code = stub_install(&assembler, name);
    stub->key_size = key_size;
    memcpy(stub->key, key, key_size);
    return stub;
}

const void *stub_for(const char *name, StubGenerator *generate, const Signature *signature, uint64_t options) {
    static const Signature none = {0};
    signature = signature == NULL ? &none : signature;
    size_t signature_size = offsetof(Signature, arguments) + signature->count;
    size_t key_size = offsetof(StubKey, signature) + signature_size;
    StubKey key;
    key.generate = generate;
    key.options = options;
    memcpy(&key.signature, signature, signature_size);
    uint64_t hash = (uint64_t)hash_bytes(&key, key_size) + 1;

    mutex_lock(&shared_stubs_lock);
    SharedStub *first = hash_map_get(&shared_stubs, hash);
    SharedStub *stub = first;
    while (stub != NULL && (stub->key_size != key_size || memcmp(stub->key, &key, key_size) != 0)) {
        stub = stub->same_hash;
    }
    if (stub == NULL) {
        stub = create_stub(name, &key, key_size);
        stub->same_hash = first;
        hash_map_put(&shared_stubs, hash, stub);
    }
    mutex_unlock(&shared_stubs_lock);
    return stub->code;
}
