// A real heap with a few made-up classes, and with handles as its only strong roots.
#ifndef CORTADO_TESTS_UNIT_GC_TEST_HEAP_H
#define CORTADO_TESTS_UNIT_GC_TEST_HEAP_H

#include "gc/barrier.h"
#include "gc/heap.h"
#include "object/handle.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// A node has an id and two links, and beside each link the id that it should lead to.
enum { NODE_ID = 8, NODE_LINKS = 12, NODE_LINK_IDS = 20, NODE_SIZE = 32 };

// A weak root.
extern Ref test_weak_slot;

// Set any other flags first. Attaches the calling thread.
void test_heap_create(size_t max_size);
Thread *test_thread_attach(void);
void test_thread_detach(Thread *self);

// Null if the heap is exhausted.
Ref test_node(Thread *self, uint32_t id);
Ref test_references(Thread *self, int32_t length);
Ref test_bytes(Thread *self, int32_t length);
Ref test_reference(Thread *self, ClassKind kind, Handle referent);

static inline uint32_t node_id(Ref node) {
    return node == REF_NULL ? 0 : OBJECT_FIELD(uint32_t, node, NODE_ID);
}

static inline Ref node_link(Ref node, size_t side) {
    return object_load_ref(node, NODE_LINKS + (side * sizeof(Ref)));
}

void node_set_link(Thread *self, Ref node, size_t side, Ref target);
bool node_is_intact(Ref node);
Ref test_referent(Ref reference);

// Allocates garbage until there has been a young collection.
void test_collect_young(Thread *self);
// Whether heap_verify would end the process.
bool test_verification_fails(Thread *self);

// Threads rewire a random graph of nodes and arrays, and check it as they go. Returns how many links were wrong.
uint32_t test_churn(Thread *self, uint32_t thread_count, uint32_t steps);

#endif
