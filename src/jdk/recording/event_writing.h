// The natives of jdk.jfr.internal.JVM by which Java code writes an event.
#ifndef CORTADO_JDK_RECORDING_EVENT_WRITING_H
#define CORTADO_JDK_RECORDING_EVENT_WRITING_H

// An event class has been registered: the description of the types must be renewed before the next event.
void event_writing_note_new_type(void);

#endif
