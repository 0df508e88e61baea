#include "gc/test_heap.h"

#include "base/counters.h"
#include "base/flags.h"
#include "gc/allocation.h"
#include "gc/roots.h"
#include "gc/verification.h"
#include "object/well_known.h"
#include "os/os_thread.h"
#include "thread/fence_mode.h"
#include "thread/safepoint.h"
#include "thread/thread_list.h"
#include "thread/transition.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REFERENT = 8, NEXT = 12, DISCOVERED = 16, TIMESTAMP = 24, REFERENCE_SIZE = 32 };

Ref test_weak_slot;

static Class *classes[CLASS_PRIMITIVE];

static void define_class(ClassKind kind, Class layout) {
    static MetaArena arena;
    Class *class = meta_allocate(&arena, META_RECORD, sizeof(Class));
    *class = layout;
    class->kind = kind;
    class->name = meta_offset(symbol_from("Test"));
    class->super = meta_offset_or_none(classes[CLASS_INSTANCE]);
    classes[kind] = class;
}

static uint64_t slot_bit(size_t offset) {
    return (uint64_t)1 << (offset / sizeof(Ref));
}

static void define_classes(void) {
    uint64_t links = slot_bit(NODE_LINKS) | slot_bit(NODE_LINKS + sizeof(Ref));
    define_class(CLASS_INSTANCE, (Class){.instance_size = NODE_SIZE, .reference_bits = links});
    define_class(CLASS_REFERENCE_ARRAY, (Class){.element_shift = 2, .dimensions = 1});
    define_class(CLASS_PRIMITIVE_ARRAY, (Class){.dimensions = 1});
    for (ClassKind kind = CLASS_SOFT_REFERENCE; kind <= CLASS_PHANTOM_REFERENCE; kind++) {
        define_class(kind,
                     (Class){.instance_size = REFERENCE_SIZE, .reference_bits = slot_bit(NEXT) | slot_bit(DISCOVERED)});
    }
    well_known_offsets.reference_referent = REFERENT;
    well_known_offsets.reference_next = NEXT;
    well_known_offsets.reference_discovered = DISCOVERED;
    well_known_offsets.soft_reference_timestamp = TIMESTAMP;
}

static void visit_thread(Thread *thread, RootVisitor *visitor, RootScope scope) {
    (void)scope;
    handle_stack_visit(&thread->handles, visitor);
}

static void visit_nothing(RootVisitor *visitor, RootScope scope) {
    (void)visitor;
    (void)scope;
}

static void visit_weak(RootVisitor *visitor, RootScope scope) {
    (void)scope;
    visitor->visit(visitor, &test_weak_slot);
}

static bool imply_nothing(RootVisitor *liveness UNUSED, RootVisitor *keep UNUSED) {
    return false;
}

static void unload_nothing(RootVisitor *liveness) {
    (void)liveness;
}

Thread *test_thread_attach(void) {
    Thread *self = thread_record_new();
    handle_stack_create(&self->handles);
    thread_list_lock(NULL);
    thread_list_add(self);
    thread_list_unlock();
    thread_bind(self);
    thread_leave_blocked(self);
    heap_attach_thread(self);
    return self;
}

void test_thread_detach(Thread *self) {
    thread_list_lock(self);
    heap_detach_thread(self);
    thread_list_remove(self);
    thread_enter_blocked(self);
    thread_list_unlock();
    thread_unbind(self);
    handle_stack_destroy(&self->handles);
    thread_record_free(self);
}

static void (*background_entry)(Thread *self);

static void *run_background(void *argument) {
    (void)argument;
    background_entry(test_thread_attach());
    return NULL;
}

static bool start_thread(const char *name, size_t stack_size, void (*entry)(Thread *self)) {
    (void)name;
    background_entry = entry;
    return os_thread_start(run_background, NULL, thread_stack_size_for(stack_size)) == 0;
}

void test_heap_create(size_t max_size) {
    flags.max_heap_size = max_size;
    heap_initialize();
    VERIFY(fence_mode_select("auto") == NULL, "the default fence mode is refused");
    heap_roots =
        (HeapRoots){visit_thread, visit_nothing, visit_weak, NULL, imply_nothing, unload_nothing, start_thread};
    define_classes();
    test_thread_attach();
}

Ref test_node(Thread *self, uint32_t id) {
    Ref node = heap_allocate(self, classes[CLASS_INSTANCE], NODE_SIZE);
    if (node != REF_NULL) {
        OBJECT_FIELD(uint32_t, node, NODE_ID) = id;
    }
    return node;
}

static Ref new_array(Thread *self, const Class *class, int32_t length) {
    Ref array = heap_allocate(self, class, array_size(length, class->element_shift));
    if (array != REF_NULL) {
        OBJECT_FIELD(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    }
    return array;
}

Ref test_references(Thread *self, int32_t length) {
    return new_array(self, classes[CLASS_REFERENCE_ARRAY], length);
}

Ref test_bytes(Thread *self, int32_t length) {
    return new_array(self, classes[CLASS_PRIMITIVE_ARRAY], length);
}

Ref test_reference(Thread *self, ClassKind kind, Handle referent) {
    Ref reference = heap_allocate(self, classes[kind], REFERENCE_SIZE);
    object_store_ref(self, reference, REFERENT, handle_get(referent));
    return reference;
}

Ref test_referent(Ref reference) {
    return object_load_ref(reference, REFERENT);
}

void node_set_link(Thread *self, Ref node, size_t side, Ref target) {
    object_store_ref(self, node, NODE_LINKS + (side * sizeof(Ref)), target);
    OBJECT_FIELD(uint32_t, node, NODE_LINK_IDS + (side * sizeof(uint32_t))) = node_id(target);
}

bool node_is_intact(Ref node) {
    const uint32_t *ids = object_field(node, NODE_LINK_IDS);
    return object_class(node) == classes[CLASS_INSTANCE] && node_id(node_link(node, 0)) == ids[0] &&
           node_id(node_link(node, 1)) == ids[1];
}

void test_collect_young(Thread *self) {
    uint64_t before = counter_value(COUNTER_YOUNG_COLLECTIONS);
    while (counter_value(COUNTER_YOUNG_COLLECTIONS) == before) {
        test_bytes(self, 1000);
    }
}

bool test_verification_fails(Thread *self) {
    safepoint_begin(self);
    allocation_retire_buffers();
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        close(STDERR_FILENO);
        heap_verify();
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    safepoint_end(self);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}
