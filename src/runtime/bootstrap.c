#include "runtime/bootstrap.h"

#include "object/well_known.h"
#include "runtime/array_class.h"
#include "runtime/class_roots.h"
#include "runtime/exceptions.h"
#include "runtime/linking.h"
#include "runtime/loading.h"
#include "runtime/mirror.h"
#include "runtime/modules.h"

// Any failure here has ended the process: exceptions cannot be made yet.

static void give_early_classes_mirrors(Thread *self) {
    for (MetaOffset next = boot_loader.first_class; next != 0; next = class_state(class_at(next))->next_in_loader) {
        Class *class = class_at(next);
        class_state(class)->mirror = mirror_create(self, class);
        class_root_added(self, class, class_mirror(class));
    }
}

static void create_primitive_classes(Thread *self) {
    for (JavaType type = TYPE_BOOLEAN; type <= TYPE_LONG; type++) {
        well_known.primitives[type] = class_create_primitive(self, type);
        well_known.primitive_arrays[type] = class_array_of(self, well_known.primitives[type]);
    }
    well_known.primitives[TYPE_VOID] = class_create_primitive(self, TYPE_VOID);
    well_known.object_array = class_array_of(self, well_known.object);
}

void bootstrap_first_classes(Thread *self) {
    java_base_module = module_create(&boot_loader, symbol_from("java.base"));
    boot_loader.unnamed_module = module_create(&boot_loader, NULL);
    well_known.object = class_load_boot(self, "java/lang/Object");
    well_known.cloneable = class_load_boot(self, "java/lang/Cloneable");
    well_known.serializable = class_load_boot(self, "java/io/Serializable");
    well_known.class = class_load_boot(self, "java/lang/Class");
    give_early_classes_mirrors(self);
    create_primitive_classes(self);
    well_known.string = class_load_boot(self, "java/lang/String");
    well_known.reference = class_load_boot(self, "java/lang/ref/Reference");
    well_known.class_loader = class_load_boot(self, "java/lang/ClassLoader");
    well_known.system = class_load_boot(self, "java/lang/System");
    well_known.thread = class_load_boot(self, "java/lang/Thread");
    well_known.throwable = class_load_boot(self, "java/lang/Throwable");
    well_known.error = class_load_boot(self, "java/lang/Error");
    // The VM makes instances of these before anything initialises them.
    VERIFY(class_link(self, well_known.class) && class_link(self, well_known.string), "the first classes do not link");
}
