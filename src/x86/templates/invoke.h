// Calls made by interpreted code. An invoke jumps through its site to a stub for its shape, which
// moves the arguments to their registers, selects the method, calls it and goes on with the result.
// Until it is resolved, its stub is the slow path.
#ifndef CORTADO_X86_TEMPLATES_INVOKE_H
#define CORTADO_X86_TEMPLATES_INVOKE_H

#include "runtime/profile_sites.h"
#include "runtime/resolution.h"

// Sets the site's target, and returns the stub that goes with it.
const void *invoke_link_site(CallSite *site, const CallLink *link, const Method *caller, uint32_t bci);
// The interface that the receiver must implement, or null.
const Class *invoke_required_type(const CallLink *link);

#endif
