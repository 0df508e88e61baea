#include "object/well_known.h"

WellKnownClasses well_known;
WellKnownOffsets well_known_offsets;
