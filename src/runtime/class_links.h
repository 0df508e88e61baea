// What resolution remembers about a class beyond one word for each constant. Most classes need little of
// it, so it is made on first use. Nothing here reaches a safepoint.
#ifndef CORTADO_RUNTIME_CLASS_LINKS_H
#define CORTADO_RUNTIME_CLASS_LINKS_H

#include "base/hash_map.h"
#include "base/vector.h"
#include "object/method.h"
#include "os/mutex.h"

typedef struct ClassLinks {
    HashMap call_sites;       // The CallLink of each invokedynamic, by call_site_key.
    HashMap failures;         // A Failure, by constant index or call_site_key.
    VECTOR(MetaOffset) roots; // Each slot of the class's metadata that holds a reference.
    Ref initialization_error; // A root.
    char *nest_host_error;
    Class *newest_version;   // Null unless an agent has redefined the class.
    Class *previous_version; // Of a version: the one that it replaced, or the original.
} ClassLinks;

// Guards every ClassLinks. Lock order: classes_lock, this, Loader.lock, then those of symbols and the metaspace.
extern Mutex links_lock;

// With links_lock held.
ClassLinks *class_links(Class *class);
// With links_lock held, by an active thread: makes a slot in the metaspace, which is set, a root.
void class_links_add_root(Thread *self, Class *class, const Ref *slot);
// For a class that is being unloaded.
void class_links_release(Class *class);

static inline uint64_t call_site_key(const Method *method, uint32_t bci) {
    return (uint64_t)meta_offset(method) << 32 | bci;
}

// A resolution that failed with a LinkageError must always fail in the same way (JVMS 5.4.3).
// Each field holds a boot class or a message, so a failure keeps no object alive.
typedef struct Failure {
    Class *error;
    char *message; // May be null, as may the rest.
    Class *cause;
    char *cause_message;
} Failure;

// With links_lock held. Null if none is recorded.
const Failure *class_links_failure(const Class *class, uint64_t key);
// With links_lock held: records the pending exception if it is a LinkageError and the first.
void class_links_record_failure(Thread *self, Class *class, uint64_t key);
// Without the lock. This one may run Java code.
void failure_raise(Thread *self, const Failure *failure);

#endif
