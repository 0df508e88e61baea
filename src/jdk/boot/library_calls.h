// The runtime's calls into the class library: to class loaders, the security manager and the finalizer.
#ifndef CORTADO_JDK_BOOT_LIBRARY_CALLS_H
#define CORTADO_JDK_BOOT_LIBRARY_CALLS_H

void library_calls_install_hooks(void);

#endif
