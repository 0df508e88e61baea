// Lists of the JDK's classes, from which the boot image is made. A line has a class's name, or
// "@method NAME DESCRIPTOR CALLS LOOPS" for a method of the class before it that has been interpreted. Other lines that
// start with "@" or "#" mean nothing.
#ifndef CORTADO_JDK_BOOT_CLASS_LIST_H
#define CORTADO_JDK_BOOT_CLASS_LIST_H

#include "cache/class_image.h"

// Loads the classes that there are. Adds them and their methods to `boot`, unless that is null. A list that is null or
// missing is empty.
void class_list_load(Thread *self, const char *path, BootSet *boot);
// For -XX:DumpLoadedClassList, with the world stopped.
void class_list_write(const char *path);

#endif
