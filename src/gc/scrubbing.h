// Turns the objects that marking found dead into holes, so that a region can be walked without the marks.
#ifndef CORTADO_GC_SCRUBBING_H
#define CORTADO_GC_SCRUBBING_H

#include "base/common.h"

// For the part of the region below its scrub_top, which becomes null.
void region_scrub(uint32_t index);
// Records each object and hole in the card table, for a region that becomes old where it is.
void region_record_objects(uint32_t index);

#endif
