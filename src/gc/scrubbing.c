#include "gc/scrubbing.h"

#include "gc/card_table.h"
#include "gc/object_walk.h"
#include "gc/space.h"

void region_scrub(uint32_t index) {
    Ref limit = regions[index].scrub_top;
    for (Ref live = region_bottom(index); live < limit;) {
        Ref dead = mark_bitmap_next_clear(live, limit);
        live = mark_bitmap_next(dead, limit);
        span_make_hole((Span){dead, live});
    }
    regions[index].scrub_top = REF_NULL;
}

void region_record_objects(uint32_t index) {
    for (Ref object = region_bottom(index); object < regions[index].top;) {
        size_t words = object_is_hole(object) ? hole_words(object) : object_words(object, object_class(object));
        card_record_object(object, words);
        object += (Ref)words;
    }
}
