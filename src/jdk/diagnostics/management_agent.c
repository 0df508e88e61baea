#include "jdk/diagnostics/management_agent.h"

#include "jdk/lookup.h"
#include "jdk/values.h"
#include "runtime/exceptions.h"
#include "runtime/loading.h"
#include "runtime/modules.h"
#include "runtime/strings.h"

#define AGENT_CLASS "jdk/internal/agent/Agent"

static Class *load_agent(Thread *self) {
    Ref module = system_module_named(self, "jdk.management.agent");
    return module == REF_NULL ? NULL : class_load(self, module_of(module)->loader, symbol_from(AGENT_CLASS));
}

bool management_agent_call(Thread *self, const char *method, const char *settings) {
    Class *class = load_agent(self);
    HANDLE_SCOPE(self);
    Handle argument = handle_new(self, class == NULL || settings == NULL ? REF_NULL : string_from(self, settings));
    if (!exception_is_pending(self)) {
        JdkClass agent = {.name = AGENT_CLASS, .class = class};
        jdk_call(self,
                 &(JdkMethod){
                     .class = &agent, .name = method, .descriptor = settings == NULL ? "()V" : "(Ljava/lang/String;)V"},
                 argument);
    }
    return !exception_is_pending(self);
}
