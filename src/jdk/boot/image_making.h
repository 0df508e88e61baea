// Makes the boot image's classes and code, in this process or in others.
#ifndef CORTADO_JDK_BOOT_IMAGE_MAKING_H
#define CORTADO_JDK_BOOT_IMAGE_MAKING_H

#include "cache/cache_file.h"
#include "thread/thread.h"

// Has fresh VMs write them into the user's cache, waits for those, and opens the classes. False if that fails.
MUST_CHECK bool image_making_ask(CacheFile *classes);
// For -Xshare:dump, once the VM has booted: writes the classes and ends the process.
_Noreturn void image_making_dump(Thread *self);

#endif
