// Saves the boot layer that the library has built, and hands it back in later runs through the hooks that
// the library has for that. A layer follows from the JDK and the choice of modules alone.
#ifndef CORTADO_JDK_BOOT_SAVED_LAYER_H
#define CORTADO_JDK_BOOT_SAVED_LAYER_H

#include "thread/thread.h"

// Comes straight after System.initPhase2, before any code of the user's has run.
// If the layer was restored, applies the options that add to it; otherwise saves it if it may be.
// False means an exception is pending.
MUST_CHECK bool saved_layer_finish(Thread *self);

#endif
