// Runs an operation for one thread while that thread is at a poll, and stops no other.
//   H1. The target runs it at its next poll; if the target is not active, the requester runs it and
//       holds the target back meanwhile. Either way the one that runs it is active, so objects stay put.
//   H2. An operation reaches no safepoint: it neither allocates objects nor blocks.
//   H3. Records outlive their threads, so the target may have ended, or be another thread by now.
#ifndef CORTADO_THREAD_HANDSHAKE_H
#define CORTADO_THREAD_HANDSHAKE_H

#include "thread/thread.h"

typedef void HandshakeOperation(Thread *target, void *context);

// Returns when the operation has run. The target may be the caller. Objects may move while it waits.
void handshake_one(Thread *self, Thread *target, HandshakeOperation *operation, void *context);
// The same for each listed thread, the caller included, in parallel. The operation may be null.
// Takes the thread list's lock, so no thread starts or ends and no safepoint happens meanwhile.
void handshake_all(Thread *self, HandshakeOperation *operation, void *context);

// For safepoint_poll: runs what has been asked of this thread.
void handshake_serve(Thread *self);

#endif
