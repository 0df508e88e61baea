// Prepares class files for the library's instrumentation of events.
#ifndef CORTADO_JDK_RECORDING_EVENT_BYTES_H
#define CORTADO_JDK_RECORDING_EVENT_BYTES_H

#include "base/text.h"
#include "runtime/jdk_hooks.h"

#define EVENT_HANDLER_FIELD "eventHandler"
#define EVENT_HANDLER_DESCRIPTOR "Ljdk/jfr/internal/handlers/EventHandler;"

// A copy of jdk.jfr.Event whose methods can be overridden.
void event_bytes_open_methods(Arena *arena, const ClassFile *file, ClassBytes *bytes);
// Appends the file with the fields and methods that the library fills in. False if one of their names is taken, or
// the file has no room for more.
MUST_CHECK bool event_bytes_add_members(const ClassFile *file, Text *out);

#endif
