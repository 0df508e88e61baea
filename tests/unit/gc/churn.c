#include "gc/test_heap.h"
#include "thread/safepoint.h"
#include "thread/transition.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// The table is a large object.
enum { TABLE_LENGTH = 140000, USED_SLOTS = 20000, BALLAST_LENGTH = 64, MAX_THREADS = 8 };

typedef struct Churn {
    Thread *thread;
    unsigned seed;
    uint32_t steps;
    uint32_t wrong_links;
    Handle table;
    Handle ballast;
    Handle carried;
    Handle weak;
} Churn;

static uint32_t pick(Churn *churn, uint32_t bound) {
    return (uint32_t)rand_r(&churn->seed) % bound;
}

static int32_t pick_slot(Churn *churn) {
    return (int32_t)pick(churn, USED_SLOTS) * (TABLE_LENGTH / USED_SLOTS);
}

static Ref pick_node(Churn *churn) {
    Ref node = array_load_ref(handle_get(churn->table), pick_slot(churn));
    if (node != REF_NULL && !node_is_intact(node)) {
        churn->wrong_links++;
    }
    return node;
}

// Swaps the only reference to a node between the heap and a root, which would hide it from a marker
// that had no pre-barrier.
static void swap_with_root(Churn *churn) {
    Ref holder = pick_node(churn);
    if (holder != REF_NULL) {
        Ref taken = node_link(holder, 0);
        node_set_link(churn->thread, holder, 0, handle_get(churn->carried));
        handle_set(churn->carried, taken);
    }
}

static void replace_node(Churn *churn, uint32_t id) {
    Thread *self = churn->thread;
    handle_set(churn->carried, test_node(self, id));
    swap_with_root(churn);
    Ref node = test_node(self, ~id);
    Ref target = pick_node(churn);
    if (target != REF_NULL) {
        // Chains stay short, so the live data is bounded.
        node_set_link(self, target, 1, REF_NULL);
        node_set_link(self, node, 1, target);
    }
    array_store_ref(self, handle_get(churn->table), pick_slot(churn), node);
}

static void replace_ballast(Churn *churn) {
    int32_t length = (int32_t)pick(churn, pick(churn, 100) == 0 ? 1200000 : 20000) + 1;
    Ref bytes = test_bytes(churn->thread, length);
    uint8_t *elements = array_elements(bytes);
    churn->wrong_links += elements[0] != 0 || elements[length - 1] != 0;
    memset(elements, 0xff, (size_t)length);
    array_store_ref(churn->thread, handle_get(churn->ballast), (int32_t)pick(churn, BALLAST_LENGTH), bytes);
}

static void renew_weak_reference(Churn *churn) {
    Ref referent = handle_get(churn->weak) == REF_NULL ? REF_NULL : test_referent(handle_get(churn->weak));
    barrier_keep_alive(churn->thread, referent);
    churn->wrong_links += referent != REF_NULL && !node_is_intact(referent);
    handle_set(churn->weak, test_reference(churn->thread, CLASS_WEAK_REFERENCE, churn->carried));
}

static void *run(void *argument) {
    Churn *churn = argument;
    Thread *self = test_thread_attach();
    churn->thread = self;
    churn->table = handle_new(self, test_references(self, TABLE_LENGTH));
    churn->ballast = handle_new(self, test_references(self, BALLAST_LENGTH));
    churn->carried = handle_new(self, REF_NULL);
    churn->weak = handle_new(self, REF_NULL);
    for (uint32_t step = 1; step <= churn->steps; step++) {
        swap_with_root(churn);
        replace_node(churn, step);
        if (step % 32 == 0) {
            replace_ballast(churn);
        }
        if (step % 4096 == 0) {
            renew_weak_reference(churn);
        }
        safepoint_poll(self);
    }
    test_thread_detach(self);
    return NULL;
}

uint32_t test_churn(Thread *self, uint32_t thread_count, uint32_t steps) {
    pthread_t threads[MAX_THREADS];
    Churn churns[MAX_THREADS];
    thread_enter_blocked(self);
    for (uint32_t i = 0; i < thread_count; i++) {
        churns[i] = (Churn){.seed = i + 1, .steps = steps};
        VERIFY(pthread_create(&threads[i], NULL, run, &churns[i]) == 0, "cannot start a thread");
    }
    uint32_t wrong_links = 0;
    for (uint32_t i = 0; i < thread_count; i++) {
        pthread_join(threads[i], NULL);
        wrong_links += churns[i].wrong_links;
    }
    thread_leave_blocked(self);
    return wrong_links;
}
