// A .jfc file: settings of events, and *controls*. A control is a choice such as method-profiling=high, or a condition
// on such choices, and decides the settings that name it. On failure these functions append the reason to `error`.
#ifndef CORTADO_RECORDER_CONFIGURATION_H
#define CORTADO_RECORDER_CONFIGURATION_H

#include "recorder/settings.h"
#include "recorder/xml.h"

typedef struct Configuration {
    Arena *arena;
    const XmlElement *events;     // The first child of the root.
    const XmlElement *controls;   // The first, or null.
    VECTOR(XmlAttribute) choices; // By the name of the control: the value that has been chosen.
} Configuration;

// `name` is that of one of the JDK's files, or a path.
MUST_CHECK bool configuration_read(Configuration *configuration, Arena *arena, const char *name, Text *error);
bool configuration_offers(const Configuration *configuration, const char *choice);
// For a choice that it offers. Keeps the texts.
MUST_CHECK bool configuration_choose(Configuration *configuration, const char *choice, const char *value, Text *error);
MUST_CHECK bool configuration_apply(const Configuration *configuration, Settings *settings, Text *error);

#endif
