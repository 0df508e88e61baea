#include "runtime/mirror.h"

#include "gc/barrier.h"
#include "gc/heap.h"
#include "object/field.h"
#include "object/well_known.h"
#include "runtime/exceptions.h"
#include "runtime/modules.h"

Ref mirror_create(Thread *self, Class *class) {
    const WellKnownOffsets *offsets = &well_known_offsets;
    uint32_t statics_start = well_known.class->instance_size;
    uint32_t size = statics_start + class->static_size;
    Ref mirror = heap_allocate(self, well_known.class, size);
    if (mirror == REF_NULL) {
        exception_raise_out_of_memory(self, "Java heap space");
        return REF_NULL;
    }
    OBJECT_FIELD(MetaOffset, mirror, offsets->mirror_class) = meta_offset(class);
    OBJECT_FIELD(uint32_t, mirror, offsets->mirror_size) = size;
    OBJECT_FIELD(uint32_t, mirror, offsets->mirror_static_reference_count) = class->static_reference_count;
    object_store_ref(self, mirror, offsets->mirror_loader, class_loader(class)->object);
    object_store_ref(self, mirror, offsets->mirror_module, module_object(class_module(class)));
    if (class_is_array(class)) {
        object_store_ref(self, mirror, offsets->mirror_component, class_mirror(class_component(class)));
    }
    for (uint32_t i = 0; i < class->field_count && !meta_is_mapped(class); i++) {
        Field *field = class_field(class, i);
        field->offset += field_is_static(field) ? statics_start : 0;
    }
    return mirror;
}
