// Closing a shared scope of the foreign memory API must not free memory that another thread is using.
#include "base/vector.h"
#include "jdk/entry.h"
#include "runtime/compiled_code.h"
#include "runtime/frame.h"
#include "thread/handshake.h"
#include "thread/safepoint.h"
#include "thread/thread_list.h"

// An access checks its scope, and then touches the memory, within this many frames of a @Scoped method.
enum { MAX_ACCESS_DEPTH = 10 };

typedef struct Search {
    bool breaks_code;
    bool is_accessing;
    bool has_broken_code;
} Search;

static bool is_scoped(const Method *method) {
    return (method->annotations & ANNOTATION_SCOPED) != 0;
}

static bool inlines_an_access(const CompiledCode *code) {
    for (uint32_t i = 0; i < code->dependency_count; i++) {
        const Dependency *fact = &code->dependencies[i];
        if (fact->kind == DEPENDS_ON_BYTECODE && is_scoped(method_at(fact->subject))) {
            return true;
        }
    }
    return false;
}

static void look_for_access(Thread *target, void *context) {
    Search *search = context;
    FrameWalker walker = frame_walk(target);
    search->is_accessing = false;
    for (int depth = 0; depth < MAX_ACCESS_DEPTH && frame_next(&walker); depth++) {
        search->is_accessing |= is_scoped(walker.method);
        // A loop that makes no call may have checked the scope once and for all.
        if (search->breaks_code && depth == 0 && walker.is_compiled && inlines_an_access(walker.compiled.code)) {
            compiled_code_mark_broken((CompiledCode *)walker.compiled.code);
            search->has_broken_code = true;
        }
    }
}

// An access may need a safepoint before it can end, so the caller must not hold the thread list's lock.
static void await_end_of_access(Thread *self, Thread *target, Search *search) {
    do {
        safepoint_poll(self);
        handshake_one(self, target, look_for_access, search);
    } while (search->is_accessing);
}

// Waits until each other thread has been seen outside any access. Returns whether it broke any code.
static bool await_end_of_accesses(Thread *self, Search search) {
    SCOPED_ARENA(arena);
    VECTOR(Thread *) others = {0};
    thread_list_lock(self);
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        if (thread != self) {
            VECTOR_PUSH(&arena, &others, thread);
        }
    }
    thread_list_unlock();
    for (uint32_t i = 0; i < others.count; i++) {
        await_end_of_access(self, others.items[i], &search);
    }
    return search.has_broken_code;
}

// The scope is marked as closing already, so an access that checks it later fails.
static Value close_scope(Thread *self, Value *arguments) {
    (void)arguments;
    if (await_end_of_accesses(self, (Search){.breaks_code = true})) {
        compiled_code_overwrite_broken(self);
        // Until now broken code ran on its old check, and a thread may have left it in the middle of an access.
        await_end_of_accesses(self, (Search){.breaks_code = false});
    }
    return value_from_int(true);
}

static const VmNativeMethod methods[] = {{"closeScope0", NULL, close_scope}};
VM_NATIVES("jdk/internal/misc/ScopedMemoryAccess", methods);
