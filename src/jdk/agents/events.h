// Turns events on and off, and delivers them.
#ifndef CORTADO_JDK_AGENTS_EVENTS_H
#define CORTADO_JDK_AGENTS_EVENTS_H

#include "jdk/agents/environment.h"

// A reference if the handle has a slot, and otherwise the word.
typedef struct EventArgument {
    Handle object;
    uintptr_t word;
} EventArgument;

static inline EventArgument word_argument(uintptr_t word) {
    return (EventArgument){.word = word};
}

static inline EventArgument pointer_argument(const void *pointer) {
    return (EventArgument){.word = (uintptr_t)pointer};
}

static inline EventArgument object_argument(Handle object) {
    return (EventArgument){.object = object};
}

static inline EventArgument thread_argument(Thread *self) {
    return object_argument((Handle){&self->java_thread});
}

// Connects the runtime to the agents, once the first is there.
void events_install(void);

// After events have been turned on or off. The caller is active, and may collect.
void events_take_effect(Thread *self);
// For an environment that is disposed of.
void events_disable_all(Environment *environment);
// For a thread that is ending.
void events_forget_thread(const Thread *self);

// Those that some environment has enabled for some thread.
extern _Atomic EventSet enabled_events;

static inline bool event_is_enabled(jvmtiEvent event) {
    return (enabled_events & event_bit(event)) != 0;
}

// The caller is active. The arguments are those after the JNIEnv. These keep any pending exception, and
// return only once the thread is not suspended.
void event_post(Thread *self, jvmtiEvent event, const EventArgument *arguments, size_t count);
void event_post_to(Environment *environment, Thread *self, jvmtiEvent event, const EventArgument *arguments,
                   size_t count);
// The environment's callback, if it wants the event on this thread; else null.
void *event_callback(Environment *environment, const Thread *thread, jvmtiEvent event);

// What the other files do for this one.
bool some_agent_debugs(void);
void transformation_install(void);
#endif
