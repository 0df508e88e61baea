#include "runtime/metadata_room.h"

#include "gc/heap.h"
#include "runtime/exceptions.h"

bool metadata_make_room(Thread *self, size_t size) {
    heap_review_metadata(self);
    if (metaspace_has_room(size)) {
        return true;
    }
    heap_collect_for_metadata(self);
    if (metaspace_has_room(size)) {
        return true;
    }
    exception_raise_out_of_memory(self, "Metaspace");
    return false;
}
