// A method's profile in a form that lasts. Saved code collects none, so without the earlier runs' profiles,
// whatever has to be compiled again would be compiled blind.
#ifndef CORTADO_CACHE_SAVED_PROFILE_H
#define CORTADO_CACHE_SAVED_PROFILE_H

#include "base/text.h"
#include "object/method.h"

// Neither reaches a safepoint. The first is for a pause.
void profile_save(const Method *method, Text *saved);
// Adds the saved counts to the method's own, at half their weight.
void profile_recall(const Method *method, const void *saved);

#endif
