// Verification by type inference, for class files without stack maps. The JDK's libverify does it.
#ifndef CORTADO_JDK_OLD_VERIFIER_H
#define CORTADO_JDK_OLD_VERIFIER_H

#include "object/class.h"

// For JdkHooks.verify_by_inference.
MUST_CHECK bool old_verifier_check(Thread *self, Class *class);

#endif
