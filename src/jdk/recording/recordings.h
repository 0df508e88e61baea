// Ties the recorder to this JDK, to the options and to jcmd.
#ifndef CORTADO_JDK_RECORDING_RECORDINGS_H
#define CORTADO_JDK_RECORDING_RECORDINGS_H

#include "jdk/diagnostics/commands.h"

// Reads the JDK's types and fills the recorder's host, unless that is done. Reaches no safepoint.
void recordings_prepare(void);
// The last step of boot: starts what the options ask for, or ends the process with the reason why it cannot.
void recordings_start_from_options(Thread *self);

CommandFunction recordings_run_start;
CommandFunction recordings_run_dump;
CommandFunction recordings_run_stop;
CommandFunction recordings_run_check;

#endif
