// The JDK's JMX agent, through which jconsole and its like read the platform's beans.
#ifndef CORTADO_JDK_DIAGNOSTICS_MANAGEMENT_AGENT_H
#define CORTADO_JDK_DIAGNOSTICS_MANAGEMENT_AGENT_H

#include "thread/thread.h"

// Calls a static method of jdk.internal.agent.Agent, with `settings` as its one argument unless that is null.
// False means an exception is pending.
MUST_CHECK bool management_agent_call(Thread *self, const char *method, const char *settings);

#endif
