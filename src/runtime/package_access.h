// A security manager decides which packages a protection domain may name. It is asked each time that a name is
// resolved, since a loader is asked for a class only once, perhaps for more trusted code.
#ifndef CORTADO_RUNTIME_PACKAGE_ACCESS_H
#define CORTADO_RUNTIME_PACKAGE_ACCESS_H

#include "object/class.h"
#include "object/handle.h"

// `loader` has found the class for code of that domain, which may be null. May run Java code, and false means an
// exception is pending.
MUST_CHECK bool package_access_check_domain(Thread *self, const Loader *loader, Ref domain, const Class *class);
// For a name in the class file of `user`. With a null thread, false if a manager may have to be asked.
MUST_CHECK bool package_access_check(Thread *self, const Class *user, const Class *class);

#endif
