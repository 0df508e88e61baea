// The system properties that the VM hands to the class library. They are fixed before it starts.
#ifndef CORTADO_JDK_OPTIONS_PROPERTIES_H
#define CORTADO_JDK_OPTIONS_PROPERTIES_H

#include "jdk/options/options.h"

#define VM_NAME "Cortado"
#define VM_VERSION "17-cortado-0.1"

// The folder that holds lib/modules, whatever an option makes java.home say.
extern const char *jdk_home;

// Keys and values in turn. Of two equal keys the later one counts.
extern StringList properties;

// Keeps both strings.
void property_set(const char *key, const char *value);
// For an option that may be repeated, whose values the library numbers from 0.
void property_add_numbered(const char *prefix, const char *value);
// Null if it is not set.
const char *property_get(const char *key);
// Those that an option may replace, and those that none may.
void properties_set_defaults(const char *java_home);
void properties_set_fixed(void);

#endif
