// Links the call sites that javac emits for lambdas, string concatenation and records by writing a small
// class, where the library would first build and compile many method handles. A linker takes only a site
// for which the library's bootstrap method would succeed with the same behaviour. It leaves every other
// to the library, which then also reports whatever is wrong with it.
#ifndef CORTADO_JDK_INVOKE_DIRECT_LINKAGE_H
#define CORTADO_JDK_INVOKE_DIRECT_LINKAGE_H

#include "classfile/writer.h"
#include "runtime/jdk_hooks.h"

typedef struct DirectSite {
    Thread *self;
    Arena *arena;
    Class *caller;
    uint64_t key; // Tells the class that is written from those of other sites, alike in every run.
    const Symbol *name;
    const Symbol *descriptor;
    const uint8_t *arguments; // The constant-pool indices of the static arguments.
    uint32_t argument_count;
} DirectSite;

// False leaves the site to the library, unless an exception is pending.
bool link_directly(Thread *self, Class *caller, uint16_t index, const uint8_t *bootstrap_row, Adapter *adapter);

// The linkers. They may leave an exception pending when they return false.
bool link_lambda(const DirectSite *site, bool has_flags, Adapter *adapter);
bool link_concatenation(const DirectSite *site, Adapter *adapter);
bool link_record_method(const DirectSite *site, Adapter *adapter);

// The index of a static argument; 0 unless there is one with that tag.
uint16_t site_argument(const DirectSite *site, uint32_t position, ConstantTag tag);
// The text of a string or the descriptor of a method type; null unless there is such an argument.
const char *site_argument_text(const DirectSite *site, uint32_t position, ConstantTag tag);
// The type whose descriptor starts there; null unless the caller can load and use it.
Class *site_type(const DirectSite *site, const char *descriptor);

// A writer for a class in the caller's package, named after it.
void site_start_nestmate(const DirectSite *site, ClassWriter *writer, const char *kind);
// Defines and initialises a hidden class: a member of the caller's nest, or else one of the boot loader's.
// Its last method, which reflection does not show, becomes the adapter.
Class *site_define(const DirectSite *site, ClassWriter *writer, bool is_nestmate, Adapter *adapter);

#endif
