// Calls made by interpreted code. A resolved invoke jumps through its site to a stub for its shape, which
// moves the arguments to their registers, selects the method, calls it and goes on with the result.
#ifndef CORTADO_X86_TEMPLATES_INVOKE_H
#define CORTADO_X86_TEMPLATES_INVOKE_H

#include "runtime/profile_sites.h"
#include "runtime/resolution.h"

void invoke_link_site(CallSite *site, const CallLink *link, const Method *caller, uint32_t bci);
// The interface that the receiver must implement, or null.
const Class *invoke_required_type(const CallLink *link);

#endif
