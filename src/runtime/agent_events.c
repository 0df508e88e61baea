#include "runtime/agent_events.h"

_Atomic(const AgentEvents *) agent_events;
