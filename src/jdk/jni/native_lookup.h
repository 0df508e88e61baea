// Finds the C function behind a native method.
#ifndef CORTADO_JDK_JNI_NATIVE_LOOKUP_H
#define CORTADO_JDK_JNI_NATIVE_LOOKUP_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Method Method;
typedef struct Thread Thread;

// Opens the JDK's libjava.so at `path`. On failure, returns false and writes the reason to `error`.
bool native_lookup_open_java_library(const char *path, char *error, size_t error_size);

// The address of a symbol of libjava.so, or NULL.
void *native_lookup_in_java_library(const char *symbol);

// Searches the VM's own tables, then libjava.so for a boot class, then the libraries of the method's class loader.
// May run Java code. Returns NULL exactly when an exception, usually UnsatisfiedLinkError, is pending.
void *native_lookup(Thread *self, Method *method);

#endif
