// Loads agents, and tells them of the VM's life and of its threads'.
#ifndef CORTADO_JDK_AGENTS_AGENTS_H
#define CORTADO_JDK_AGENTS_AGENTS_H

#include "base/text.h"
#include "object/handle.h"

#include <jni.h>

// Calls Agent_OnLoad for each agent in the options, before the VM has a heap. A failure ends the process.
void agents_load_at_start(JavaVM *vm);
// The attach operation "load". Returns whether it found the agent; its own result is then in `out`.
bool agents_load_now(Thread *self, const char *library, bool is_path, const char *agent_options, Text *out);

// An agent's library may have the native methods of any class. Null if none has the symbol. Objects may move.
void *agents_find_symbol(Thread *self, const char *name);

// The caller is active. Each does nothing without agents, and may run Java code.
void agents_announce_start(Thread *self); // JNI works, and the modules are there.
void agents_announce_init(Thread *self);  // The program is about to begin.
void agents_announce_death(Thread *self);
void agents_announce_thread_start(Thread *self);
void agents_announce_thread_end(Thread *self);
// Runs the function of a thread that RunAgentThread has started. False for any other thread.
bool agents_run_own_thread(Thread *self);

// For GetEnv.
bool jvmti_is_asked_for(jint version);
jint jvmti_create_environment(void **result, jint version);

#endif
