// The codelets and their dispatch tables: generated from the table of forms, or copied from the boot image.
#ifndef CORTADO_X86_TEMPLATES_CODELETS_H
#define CORTADO_X86_TEMPLATES_CODELETS_H

#include "object/metaspace.h"

typedef struct SavedCodelets SavedCodelets;

// The routines must be there. `saved` is null, or comes from this build with the same flags and processor.
void codelets_install(const SavedCodelets *saved);
// Null if none are installed.
const SavedCodelets *codelets_save(MetaArena *arena);
bool codelets_contain(const void *pc);

#endif
