// Modules and run-time packages. Nothing here reaches a safepoint.
#ifndef CORTADO_RUNTIME_MODULES_H
#define CORTADO_RUNTIME_MODULES_H

#include "runtime/loader.h"

struct Module {
    Ref object;            // For module_object. Null until the library has defined it.
    const Symbol *name;    // Null if it is unnamed.
    const Symbol *version; // May be null, as may the location.
    const Symbol *location;
    Loader *loader;
    bool is_open;
    bool reads_all_unnamed;
    HashMap reads; // A set of modules, by address.
    Module *next;
};

struct Package {
    const Symbol *name; // "java/lang", or empty.
    Module *module;
    bool has_classes;
    bool is_exported; // To everyone.
    bool is_exported_to_unnamed;
    HashMap exported_to; // A set of modules, by address.
};

// It exists from the start. Until it has its object, every class of the boot loader belongs to it.
extern Module *java_base_module;

Module *module_create(Loader *loader, const Symbol *name);
// Ties a record and its java.lang.Module, and gives the object to the mirrors that were made without it.
void module_set_object(Thread *self, Module *module, Ref object);
Ref module_object(const Module *module);
// The record of a java.lang.Module, named or not; null if it is named and has not been defined.
Module *module_of(Ref object);
Module *module_find(Loader *loader, const Symbol *name);
// A null `other` stands for all unnamed modules.
void module_add_reads(Module *module, Module *other);
bool module_reads(const Module *module, const Module *other);

// Fills in a package that has only its name, or returns false if the loader's named modules lack it. The loader's lock
// is held.
typedef bool PackageSource(const Loader *loader, Package *package);
// From now on the boot layer's packages come from there as they are needed. Before any other thread loads a class.
void packages_use_source(PackageSource *source);

Package *package_find(Loader *loader, const Symbol *name);
// The loader's package of that name. If it has none, one is made in `module`.
Package *package_find_or_create(Loader *loader, const Symbol *name, Module *module);
// With a hold.
const Symbol *package_name_of(const Symbol *class_name);
// The package of that name, in which the loader is defining a class.
Package *package_for_class(Loader *loader, const Symbol *name);
void package_export_to(Package *package, Module *module);
bool package_is_exported_to(const Package *package, const Module *module);

// For unloading: the loaders that survive stop reading and exporting to the modules of those that
// do not, and then each of those frees its own.
void modules_forget_dying(void);
void modules_release(Loader *loader);

static inline Module *class_module(const Class *class) {
    return class_state(class)->package->module;
}

#endif
