// What the recorder asks of the room that knows the JDK. It fills `recorder_host` before anything is recorded.
#ifndef CORTADO_RECORDER_HOST_H
#define CORTADO_RECORDER_HOST_H

#include "base/arena.h"
#include "object/object.h"

typedef struct ThreadFacts {
    const char *name;
    int64_t id;
    Ref group;
    Ref park_blocker;
} ThreadFacts;

// The functions read the heap and reach no safepoint. Names may be null. Without an arena they are.
typedef struct RecorderHost {
    ThreadFacts (*describe_thread)(Arena *arena, Ref thread);
    const char *(*describe_group)(Arena *arena, Ref group, Ref *parent);
    const char *(*loader_name)(Arena *arena, Ref loader);
    const char *settings_folder; // Holds default.jfc and profile.jfc.
    const char *vm_name;
    const char *vm_version;
    const char *vm_arguments;
    const char *command;
} RecorderHost;

extern RecorderHost recorder_host;

#endif
