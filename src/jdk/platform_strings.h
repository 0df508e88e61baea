// Options and the names of files are bytes in the locale's encoding, which only libjava knows. Objects may move in
// both conversions, and null means an exception is pending.
#ifndef CORTADO_JDK_PLATFORM_STRINGS_H
#define CORTADO_JDK_PLATFORM_STRINGS_H

#include "base/arena.h"
#include "object/object.h"
#include "thread/thread.h"

Ref string_from_platform(Thread *self, const char *text);
const char *string_to_platform(Thread *self, Arena *arena, Ref string);

#endif
