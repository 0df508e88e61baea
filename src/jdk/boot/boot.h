// Starts the VM and the class library.
#ifndef CORTADO_JDK_BOOT_BOOT_H
#define CORTADO_JDK_BOOT_BOOT_H

#include "thread/thread.h"

#include <jni.h>

// Makes the caller the main thread, and leaves it active. Returns a JNI status if the options are wrong.
// Any later failure ends the process.
jint boot_vm(JavaVM *vm, const JavaVMInitArgs *arguments);

#endif
