// Closing a shared scope of the foreign memory API must not free memory that another thread is using.
#include "jdk/entry.h"
#include "runtime/frame.h"
#include "thread/handshake.h"
#include "thread/thread_list.h"

// An access checks its scope, and then touches the memory, within this many frames of a @Scoped method.
enum { MAX_ACCESS_DEPTH = 10 };

static void look_for_access(Thread *target, void *context) {
    bool *is_accessing = context;
    FrameWalker walker = frame_walk(target);
    *is_accessing = false;
    for (int depth = 0; depth < MAX_ACCESS_DEPTH && frame_next(&walker); depth++) {
        *is_accessing |= (walker.method->annotations & ANNOTATION_SCOPED) != 0;
    }
}

// The scope is marked as closing already, so an access that starts later fails its check. This waits
// until each thread has been seen outside any access.
static Value close_scope(Thread *self, Value *arguments) {
    (void)arguments;
    thread_list_lock(self);
    for (Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
        for (bool is_accessing = thread != self; is_accessing;) {
            handshake_one(self, thread, look_for_access, &is_accessing);
        }
    }
    thread_list_unlock();
    return value_from_int(true);
}

static const VmNativeMethod methods[] = {{"closeScope0", NULL, close_scope}};
VM_NATIVES("jdk/internal/misc/ScopedMemoryAccess", methods);
