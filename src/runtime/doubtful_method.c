#include "runtime/doubtful_method.h"

#include "object/class.h"
#include "object/metaspace.h"

static bool is_record(MetaOffset offset, size_t size) {
    struct iovec zone = metaspace_used_part(META_RECORD);
    uintptr_t distance = (uintptr_t)meta_address(offset) - (uintptr_t)zone.iov_base;
    return offset != 0 && offset % sizeof(Value) == 0 && distance < zone.iov_len && size <= zone.iov_len - distance;
}

const Method *doubtful_method_at(MetaOffset offset) {
    if (!is_record(offset, sizeof(Method)) || !is_record(method_at(offset)->holder, sizeof(Class))) {
        return NULL;
    }
    const Class *holder = method_holder(method_at(offset));
    uint32_t distance = offset - holder->methods;
    bool is_listed = distance % sizeof(Method) == 0 && distance / sizeof(Method) < holder->method_count;
    return is_listed && class_state(holder)->is_loaded ? method_at(offset) : NULL;
}
