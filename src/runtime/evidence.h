// What a compilation has learnt by looking at this run, in a form that another run can check before it
// uses the code. Together with the keys of the classes and the code's dependencies, it must cover all
// that the code relies on. Profiles are not part of it: whatever is made of them is guarded.
//   E1. The runtime notes each entry that a compiler thread resolves. The compiler notes what it reads
//       from the heap.
//   E2. A number that the run computed may be a secret. Code that holds one must spoil its evidence.
// All of these do nothing on a thread that is not gathering evidence, and none reaches a safepoint.
#ifndef CORTADO_RUNTIME_EVIDENCE_H
#define CORTADO_RUNTIME_EVIDENCE_H

#include "base/hash_map.h"
#include "base/vector.h"
#include "object/field.h"
#include "object/method.h"

// What `subject`, `index` and `result` hold. An object is its number in Evidence.objects; 0 is null.
typedef enum ObservationKind {
    OBSERVED_CLASS,     // A class; a class entry; the class.
    OBSERVED_FIELD,     // A method; a field entry, with the opcode as `detail`; the field's holder.
    OBSERVED_CALL,      // A method; a bci; the method called.
    OBSERVED_APPENDIX,  // A method; a bci; the object.
    OBSERVED_NAME,      // A class; nothing; the class that its loader means by that class's name.
    OBSERVED_CONSTANT,  // A class; an entry; the object.
    OBSERVED_MIRROR,    // A class; nothing; the object.
    OBSERVED_REFERENCE, // An object; an offset; the object there.
    OBSERVED_NUMBER,    // An object; an offset, with the JavaType as `detail`; the bits there.
    OBSERVED_TARGET,    // A MemberName; nothing; its method.
} ObservationKind;

typedef struct Observation {
    uint8_t kind;
    uint8_t detail;
    uint32_t subject;
    uint32_t index;
    uint64_t result;
} Observation;

typedef struct ObservedObject {
    const Ref *slot;
    bool is_public; // What it holds is in a class file.
} ObservedObject;

typedef struct Evidence {
    Thread *thread;
    Arena *arena;
    VECTOR(Observation) observations;
    VECTOR(ObservedObject) objects;
    HashMap seen;
    Ref *roots_top;
    bool is_spoiled;
} Evidence;

// The thread is active at both, and whenever it notes an object.
void evidence_begin(Evidence *evidence, Thread *self, Arena *arena);
void evidence_end(Evidence *evidence);
// Null unless this thread is gathering evidence that is not spoiled.
Evidence *evidence_current(void);
void evidence_spoil(void);

// For the kinds whose subject and result are metadata.
void evidence_note(ObservationKind kind, const void *subject, uint32_t index, uint8_t detail, const void *result);
// For the kinds whose subject is metadata and whose result is an object.
void evidence_note_object(ObservationKind kind, const void *subject, uint32_t index, Ref result);
// `holder` has been noted. A field that is static needs its class initialised, unless it is @Stable.
void evidence_note_reference(Ref holder, size_t offset, Ref result);
void evidence_note_number(Ref holder, size_t offset, JavaType type, Value result);
void evidence_note_target(Ref member_name);

// Whether the number in a field, or in an element if that is null, can be written to disk.
bool evidence_may_hold(Ref holder, const Field *field);
// 0 if it has not been noted.
uint32_t evidence_object_number(const Evidence *evidence, Ref object);

#endif
