#include "recorder/configuration.h"

#include "base/user_files.h"
#include "os/clock.h"
#include "recorder/host.h"

#include <errno.h>
#include <string.h>

bool configuration_read(Configuration *configuration, Arena *arena, const char *name, Text *error) {
    SCOPED_TEXT(contents);
    const char *suffix = strstr(name, ".jfc") == NULL ? ".jfc" : "";
    const char *text =
        user_file_read(arena_format(arena, "%s/%s%s", recorder_host.settings_folder, name, suffix), &contents);
    text = text != NULL ? text : user_file_read(name, &contents);
    if (text == NULL) {
        text_format(error, "Could not read the settings '%s': %s", name, strerror(errno));
        return false;
    }
    const XmlElement *root = xml_parse(arena, arena_copy_string(arena, text, strlen(text)));
    if (root == NULL || !xml_is(root, "configuration")) {
        text_format(error, "The settings '%s' are not a .jfc file", name);
        return false;
    }
    *configuration = (Configuration){.arena = arena, .events = root->children};
    for (const XmlElement *child = root->children; child != NULL; child = child->next) {
        configuration->controls = xml_is(child, "control") ? child->children : configuration->controls;
    }
    return true;
}

// From `element` on, the first with that name. Null if there is none.
static const XmlElement *find_named(const XmlElement *element, const char *name) {
    while (element != NULL && !xml_has_attribute(element, "name", name)) {
        element = element->next;
    }
    return element;
}

bool configuration_offers(const Configuration *configuration, const char *choice) {
    const XmlElement *control = find_named(configuration->controls, choice);
    return control != NULL && !xml_is(control, "condition");
}

bool configuration_choose(Configuration *configuration, const char *choice, const char *value, Text *error) {
    const XmlElement *control = find_named(configuration->controls, choice);
    const XmlElement *option = find_named(control->children, value);
    if (xml_is(control, "selection") && option == NULL) {
        text_format(error, "'%s' is no value for %s: write one of", value, choice);
        for (option = control->children; option != NULL; option = option->next) {
            text_format(error, " %s", xml_attribute(option, "name") == NULL ? "" : xml_attribute(option, "name"));
        }
        return false;
    }
    VECTOR_PUSH(configuration->arena, &configuration->choices,
                (XmlAttribute){choice, option != NULL ? option->text : value});
    return true;
}

// Null unless it has been chosen.
static const char *chosen_value(const Configuration *configuration, const char *choice) {
    for (uint32_t i = configuration->choices.count; i-- > 0 && choice != NULL;) {
        if (strcmp(configuration->choices.items[i].name, choice) == 0) {
            return configuration->choices.items[i].value;
        }
    }
    return NULL;
}

// Null if there is no such choice.
static const char *default_value(const Configuration *configuration, const char *choice) {
    const XmlElement *control = find_named(configuration->controls, choice);
    if (control != NULL && xml_is(control, "selection")) {
        control = find_named(control->children, xml_attribute(control, "default"));
    }
    return control == NULL ? NULL : control->text;
}

// Of a <test>, <or>, <and>, <not> or <condition>. Sets `is_affected` if it tests something that has been chosen.
static bool holds(const Configuration *configuration, const XmlElement *expression, bool *is_affected) {
    if (xml_is(expression, "test")) {
        const char *choice = xml_attribute(expression, "name");
        const char *value = chosen_value(configuration, choice);
        *is_affected |= value != NULL;
        return xml_has_attribute(expression, "value", value != NULL ? value : default_value(configuration, choice));
    }
    bool any = false;
    bool all = true;
    for (const XmlElement *operand = expression->children; operand != NULL; operand = operand->next) {
        bool truth = holds(configuration, operand, is_affected);
        any |= truth;
        all &= truth;
    }
    return xml_is(expression, "not") ? !any : xml_is(expression, "and") ? all : any;
}

// What the choices make of a control, or null if they leave its settings as the file has them. Conditions may share
// a name, and then the first that has a result counts.
static const char *controlled_value(const Configuration *configuration, const char *name) {
    const char *value = chosen_value(configuration, name);
    for (const XmlElement *control = find_named(configuration->controls, name); control != NULL && value == NULL;
         control = find_named(control->next, name)) {
        bool is_affected = false;
        bool truth = xml_is(control, "condition") && holds(configuration, control, &is_affected);
        value = is_affected ? xml_attribute(control, truth ? "true" : "false") : NULL;
    }
    return value;
}

static bool apply_event(const Configuration *configuration, const XmlElement *event, Settings *settings, Text *error) {
    for (const XmlElement *setting = event->children; setting != NULL; setting = setting->next) {
        const char *name = xml_attribute(setting, "name");
        const char *control = configuration->choices.count == 0 ? NULL : xml_attribute(setting, "control");
        const char *value = control == NULL ? NULL : controlled_value(configuration, control);
        if (name != NULL && !settings_change(settings, xml_attribute(event, "name"), name,
                                             value != NULL ? value : setting->text, error)) {
            return false;
        }
    }
    return true;
}

bool configuration_apply(const Configuration *configuration, Settings *settings, Text *error) {
    // No file of the JDK's knows of these two.
    settings->events[EVENT_SPIN_OUTCOMES] = (EventSetting){.is_enabled = true, .period = NANOS_PER_SECOND};
    settings->events[EVENT_FENCE_MODE_CHANGE].is_enabled = true;
    for (const XmlElement *event = configuration->events; event != NULL; event = event->next) {
        if (xml_is(event, "event") && xml_attribute(event, "name") != NULL &&
            !apply_event(configuration, event, settings, error)) {
            return false;
        }
    }
    return true;
}
