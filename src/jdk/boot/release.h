// What the runtime must be told about this release of the class library.
#ifndef CORTADO_JDK_BOOT_RELEASE_H
#define CORTADO_JDK_BOOT_RELEASE_H

enum { SUPPORTED_RELEASE = 17 };

// Fills the members of jdk_hooks that say what is special about some of the library's classes and fields.
void release_install_hooks(void);

#endif
