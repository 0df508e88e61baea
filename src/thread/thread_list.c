#include "thread/thread_list.h"

#include "thread/transition.h"

static Mutex list_lock;
static Thread *first_thread;
static Thread *last_thread;
static uint32_t thread_count;

void thread_list_lock(Thread *self) {
    if (self == NULL) {
        mutex_lock(&list_lock);
    } else if (!mutex_try_lock(&list_lock)) {
        thread_enter_blocked(self);
        mutex_lock(&list_lock);
        // No safepoint can be in progress, so this does not sleep with the lock held.
        thread_leave_blocked(self);
    }
}

void thread_list_unlock(void) {
    mutex_unlock(&list_lock);
}

Thread *thread_list_first(void) {
    return first_thread;
}

uint32_t thread_list_count(void) {
    return thread_count;
}

void thread_list_add(Thread *thread) {
    thread->previous = last_thread;
    thread->next = NULL;
    *(last_thread == NULL ? &first_thread : &last_thread->next) = thread;
    last_thread = thread;
    thread_count++;
}

void thread_list_remove(Thread *thread) {
    *(thread->previous == NULL ? &first_thread : &thread->previous->next) = thread->next;
    *(thread->next == NULL ? &last_thread : &thread->next->previous) = thread->previous;
    thread_count--;
}
