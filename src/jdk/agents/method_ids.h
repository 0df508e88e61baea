// The jmethodID of a redefined method. It stays the original's Method, and stands for the newest code. A frame that
// is still in older code, whose instructions lie elsewhere, has an *obsolete* id, which stands for that code.
#ifndef CORTADO_JDK_AGENTS_METHOD_IDS_H
#define CORTADO_JDK_AGENTS_METHOD_IDS_H

#include "object/method.h"

#include <jni.h>

// For the method of a frame.
jmethodID jvmti_method_id(const Method *running);
// False for null, and once the method has been unloaded. Profilers keep ids for longer than that.
bool method_id_is_valid(jmethodID id);
bool method_id_is_obsolete(jmethodID id);
// The method whose code the id stands for.
const Method *method_id_code(jmethodID id);
// Whether they have the same instructions at the same places, whatever their operands.
bool methods_have_same_shape(const Method *first, const Method *second);

#endif
