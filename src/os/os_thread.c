#include "os/os_thread.h"

#include "os/memory.h"

#include <pthread.h>
#include <sys/prctl.h>

// Wide enough that few C frames can step over it.
enum { STACK_GUARD_SIZE = 4 * OS_PAGE_SIZE };

int os_thread_start(void *(*entry)(void *), void *argument, size_t stack_size) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setguardsize(&attributes, STACK_GUARD_SIZE);
    int error = pthread_attr_setstacksize(&attributes, align_up(stack_size, OS_PAGE_SIZE));
    if (error == 0) {
        pthread_t thread;
        error = pthread_create(&thread, &attributes, entry, argument);
    }
    pthread_attr_destroy(&attributes);
    return error;
}

void os_thread_set_name(const char *name) {
    prctl(PR_SET_NAME, name);
}

void os_thread_stack_bounds(char **low, char **high) {
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) {
        exit_with_error("Cannot find this thread's stack");
    }
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
    *low = start;
    *high = *low + size;
}
