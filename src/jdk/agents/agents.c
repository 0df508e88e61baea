#include "jdk/agents/agents.h"

#include "base/flags.h"
#include "jdk/agents/events.h"
#include "jdk/lookup.h"
#include "jdk/options/properties.h"
#include "jdk/values.h"
#include "runtime/exceptions.h"
#include "runtime/loading.h"
#include "runtime/strings.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef jint AgentEntry(JavaVM *vm, char *agent_options, void *reserved);

static JavaVM *java_vm;
static VECTOR(void *) libraries; // Under agents_lock, until the VM is dead.

static void add_library(void *handle) {
    mutex_lock(&agents_lock);
    if (jvmti_phase != JVMTI_PHASE_DEAD) {
        VECTOR_PUSH(NULL, &libraries, handle);
    }
    mutex_unlock(&agents_lock);
}

// Null past the last.
static void *library_at(uint32_t index) {
    mutex_lock(&agents_lock);
    void *handle = index < libraries.count ? libraries.items[index] : NULL;
    mutex_unlock(&agents_lock);
    return handle;
}

void *agents_find_symbol(Thread *self, const char *name) {
    void *address = NULL;
    void *handle = NULL;
    for (uint32_t i = 0; address == NULL && (handle = library_at(i)) != NULL; i++) {
        thread_enter_native(self);
        address = dlsym(handle, name);
        thread_leave_native(self);
    }
    return address;
}

static void *open_library(const char *library, bool is_path) {
    if (is_path) {
        return dlopen(library, RTLD_LAZY);
    }
    SCOPED_ARENA(arena);
    void *handle = dlopen(arena_format(&arena, "%s/lib/lib%s.so", jdk_home, library), RTLD_LAZY);
    return handle != NULL ? handle : dlopen(arena_format(&arena, "lib%s.so", library), RTLD_LAZY);
}

static void load_at_start(const AgentOption *agent) {
    void *handle = open_library(agent->library, agent->is_path);
    if (handle == NULL) {
        exit_during_initialization("Could not find agent library %s %s, with error: %s", agent->library,
                                   agent->is_path ? "in absolute path" : "on the library path", dlerror());
    }
    AgentEntry *on_load = (AgentEntry *)dlsym(handle, "Agent_OnLoad");
    if (on_load == NULL) {
        exit_during_initialization("Could not find Agent_OnLoad function in the agent library: %s", agent->library);
    }
    if (on_load(java_vm, (char *)agent->options, NULL) != JNI_OK) {
        exit_during_initialization("agent library failed to init: %s", agent->library);
    }
    add_library(handle);
}

void agents_load_at_start(JavaVM *vm) {
    java_vm = vm;
    for (uint32_t i = 0; i < options.agents.count; i++) {
        load_at_start(&options.agents.items[i]);
    }
    jvmti_phase = JVMTI_PHASE_PRIMORDIAL;
    if (options.agents.count != 0) {
        events_install();
    }
}

static bool load_instrument_module(Thread *self) {
    system_module_named(self, "java.instrument");
    return exception_take(self) == REF_NULL;
}

bool agents_load_now(Thread *self, const char *library, bool is_path, const char *agent_options, Text *out) {
    if (!flags.allow_late_agents) {
        text_append(out,
                    "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.\n");
        return false;
    }
    if (!is_path && strcmp(library, "instrument") == 0 && !load_instrument_module(self)) {
        text_append(out, "The module java.instrument cannot be loaded.\n");
        return false;
    }
    events_install();
    thread_enter_native(self);
    void *handle = open_library(library, is_path);
    AgentEntry *on_attach = handle == NULL ? NULL : (AgentEntry *)dlsym(handle, "Agent_OnAttach");
    if (on_attach == NULL) {
        text_format(out, "%s was not loaded.\n%s\n", library, dlerror());
    } else {
        text_format(out, "return code: %d\n", on_attach(java_vm, (char *)agent_options, NULL));
        add_library(handle);
    }
    thread_leave_native(self);
    exception_take(self);
    return on_attach != NULL;
}

void agents_announce_start(Thread *self) {
    jvmti_phase = JVMTI_PHASE_START;
    events_take_effect(self);
    event_post(self, JVMTI_EVENT_VM_START, NULL, 0);
}

static void post_with_thread(Thread *self, jvmtiEvent event) {
    event_post(self, event, (EventArgument[]){thread_argument(self)}, 1);
}

void agents_announce_init(Thread *self) {
    jvmti_phase = JVMTI_PHASE_LIVE;
    post_with_thread(self, JVMTI_EVENT_VM_INIT);
    agents_announce_thread_start(self);
}

void agents_announce_death(Thread *self) {
    static atomic_flag is_announced = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_announced)) {
        return;
    }
    event_post(self, JVMTI_EVENT_VM_DEATH, NULL, 0);
    mutex_lock(&agents_lock);
    jvmti_phase = JVMTI_PHASE_DEAD;
    mutex_unlock(&agents_lock);
    thread_enter_native(self);
    for (uint32_t i = 0; i < libraries.count; i++) {
        void (*on_unload)(JavaVM *) = (void (*)(JavaVM *))dlsym(libraries.items[i], "Agent_OnUnload");
        if (on_unload != NULL) {
            on_unload(java_vm);
        }
    }
    thread_leave_native(self);
}

void agents_announce_thread_start(Thread *self) {
    post_with_thread(self, JVMTI_EVENT_THREAD_START);
}

void agents_announce_thread_end(Thread *self) {
    post_with_thread(self, JVMTI_EVENT_THREAD_END);
    events_forget_thread(self);
}
