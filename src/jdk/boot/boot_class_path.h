// Where the boot loader's classes come from: module patches, the JDK's image and -Xbootclasspath/a.
#ifndef CORTADO_JDK_BOOT_BOOT_CLASS_PATH_H
#define CORTADO_JDK_BOOT_BOOT_CLASS_PATH_H

#include "runtime/definition.h"

// These end the process if the JDK's image cannot be read, or is not that of the supported release.
void boot_class_path_open_image(void);
void boot_class_path_check_release(void);
// Opens what the options add. Jar files need libjava.so to be loaded.
void boot_class_path_open_additions(void);
// For agents, once the VM runs. False if the file cannot be read.
bool boot_class_path_append(const char *path);
// `path` is in the image, like "/java.base/java/lang/Object.class".
MUST_CHECK bool boot_class_path_read_resource(Arena *arena, const char *path, ClassBytes *found);
// JdkHooks.find_boot_class
bool boot_class_path_find(Arena *arena, const Symbol *name, ClassBytes *found);
// JdkHooks.find_saved_class.
Class *boot_class_path_find_saved(const Symbol *name);
// Definition.saved, for a class that the platform or application loader has found in the JDK's image.
Class *boot_class_path_find_saved_copy(const Definition *definition);

#endif
