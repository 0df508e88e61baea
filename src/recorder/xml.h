// As much of XML as .jfc files use: elements, attributes, text and comments, but no entities.
#ifndef CORTADO_RECORDER_XML_H
#define CORTADO_RECORDER_XML_H

#include "base/arena.h"
#include "base/vector.h"

enum { XML_MAX_DEPTH = 32 };

typedef struct XmlAttribute {
    const char *name;
    const char *value;
} XmlAttribute;

typedef struct XmlElement {
    const char *name;
    const char *text; // The first that it has, without the blanks around it. Never null.
    VECTOR(XmlAttribute) attributes;
    struct XmlElement *children;
    struct XmlElement *next;
} XmlElement;

// The root element, which points into `document` and cuts it up. Null if that is malformed or nested too deeply.
XmlElement *xml_parse(Arena *arena, char *document);
bool xml_is(const XmlElement *element, const char *name);
// Null if it is absent.
const char *xml_attribute(const XmlElement *element, const char *name);
bool xml_has_attribute(const XmlElement *element, const char *name, const char *value);

#endif
