// Spells classes and members as messages do. Results are in the arena. Nothing reaches a safepoint,
// but those that name a loader or a module read the heap.
#ifndef CORTADO_RUNTIME_NAMES_H
#define CORTADO_RUNTIME_NAMES_H

#include "object/field.h"
#include "object/method.h"

// "java.lang.String", "[Ljava.lang.String;", "Host$$Lambda$1/0x0000000800c01000": as Class.getName.
const char *external_class_name(Arena *arena, const Class *class);
// Any name, with dots for slashes.
const char *external_name(Arena *arena, const char *internal_name);
// "int", "java.lang.String[]", from the field descriptor that starts there.
const char *external_type(Arena *arena, const char *descriptor);
// "void java.lang.Object.wait(long, int)"; without the class if `holder` is null.
const char *external_signature(Arena *arena, const Class *holder, const char *name, const char *descriptor);
const char *external_method_name(Arena *arena, const Method *method);
// "class", "abstract class" or "interface".
const char *external_class_kind(const Class *class);
// "'app'", "'bootstrap'", "my.Loader @1b6d3586"
const char *external_loader_name(Arena *arena, const Loader *loader);
// "Main is in unnamed module of loader 'app'", with the loader's parent if asked.
const char *class_whereabouts(Arena *arena, const Class *class, bool with_parent);
// "A and B are in module m of loader 'app'", or both classes' whereabouts.
const char *classes_whereabouts(Arena *arena, const Class *first, const Class *second, bool with_parent);

#endif
