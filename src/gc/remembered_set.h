// The cards that may hold references into one region. A card may be listed twice, or be stale.
#ifndef CORTADO_GC_REMEMBERED_SET_H
#define CORTADO_GC_REMEMBERED_SET_H

#include "base/vector.h"

typedef VECTOR(uint32_t) RememberedSet;

// Notes that `card` refers into the region, if that is still tracked. A region that too many cards
// refer to stops being tracked, since evacuating it would take too long. For one thread at a time.
void remembered_set_add(uint32_t region, uint32_t card);
// Dirties the cards that are still in use.
void remembered_set_merge(const RememberedSet *set);
void remembered_set_release(RememberedSet *set);
// Releases the region's set and stops tracking it.
void remembered_set_drop(uint32_t region);

#endif
