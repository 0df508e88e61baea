// Finds the C function behind a native method.
#ifndef CORTADO_JDK_JNI_NATIVE_LOOKUP_H
#define CORTADO_JDK_JNI_NATIVE_LOOKUP_H

#include "base/text.h"
#include "object/method.h"

// Opens the JDK's libjava.so at `path`. On failure, returns false and writes the reason to `error`.
MUST_CHECK bool native_lookup_open_java_library(const char *path, char *error, size_t error_size);

// The address of a symbol of libjava.so, or NULL.
void *native_lookup_in_java_library(const char *symbol);

// For JdkHooks.bind_native. Searches the VM's own tables and libjava.so for a boot class, then the libraries of the
// method's class loader. May run Java code. False means an exception, usually UnsatisfiedLinkError, is pending.
MUST_CHECK bool native_bind(Thread *self, Method *method);

// Binds the method to a JNI function, or unbinds it if that is null. The VM's own natives stay as they are.
void native_register(Method *method, void *function);

// Appends "java/lang/Object.hashCode" and so on, a line for each of the VM's own natives.
void native_lookup_append_own(Text *out);

#endif
