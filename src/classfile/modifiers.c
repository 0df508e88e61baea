#include "classfile/modifiers.h"

enum { VISIBILITY = ACCESS_PUBLIC | ACCESS_PROTECTED | ACCESS_PRIVATE };

static bool has_all(unsigned access, unsigned flags) {
    return (access & flags) == flags;
}

static bool has_none(unsigned access, unsigned flags) {
    return (access & flags) == 0;
}

static bool has_one_visibility(unsigned access) {
    unsigned visibility = access & VISIBILITY;
    return (visibility & (visibility - 1)) == 0;
}

static unsigned since_java_5(unsigned major_version, unsigned flags) {
    return major_version >= VERSION_JAVA_5 ? flags : 0;
}

uint16_t modifiers_of_class(unsigned access, unsigned major_version) {
    if (has_all(access, ACCESS_INTERFACE) && major_version < VERSION_JAVA_6) {
        access |= ACCESS_ABSTRACT;
    }
    return (uint16_t)(access & (CLASS_MODIFIERS | (major_version >= VERSION_JAVA_9 ? ACCESS_MODULE : 0)));
}

bool modifiers_suit_class(unsigned access, unsigned major_version) {
    if (has_all(access, ACCESS_INTERFACE)) {
        return has_all(access, ACCESS_ABSTRACT) &&
               has_none(access, ACCESS_FINAL | since_java_5(major_version, ACCESS_SUPER | ACCESS_ENUM));
    }
    return !has_all(access, ACCESS_ABSTRACT | ACCESS_FINAL) &&
           has_none(access, since_java_5(major_version, ACCESS_ANNOTATION));
}

bool modifiers_suit_field(unsigned access, const ClassFile *holder) {
    if (has_all(holder->access, ACCESS_INTERFACE) &&
        (!has_all(access, ACCESS_PUBLIC | ACCESS_STATIC | ACCESS_FINAL) ||
         !has_none(access, ACCESS_TRANSIENT | since_java_5(holder->major_version, ACCESS_ENUM)))) {
        return false;
    }
    return has_one_visibility(access) && !has_all(access, ACCESS_FINAL | ACCESS_VOLATILE);
}

static bool suit_abstract_method(unsigned access, unsigned major_version) {
    unsigned strict = major_version < VERSION_JAVA_17 ? ACCESS_STRICT : 0;
    return has_none(access, ACCESS_FINAL | ACCESS_NATIVE | ACCESS_STATIC |
                                since_java_5(major_version, ACCESS_SYNCHRONIZED | strict));
}

static bool suit_interface_method(unsigned access, unsigned major_version) {
    bool is_public_abstract = has_all(access, ACCESS_PUBLIC | ACCESS_ABSTRACT) &&
                              suit_abstract_method(access, major_version) &&
                              has_none(access, since_java_5(major_version, ACCESS_PRIVATE | ACCESS_PROTECTED));
    if (major_version < VERSION_JAVA_8 || has_all(access, ACCESS_ABSTRACT)) {
        return is_public_abstract;
    }
    return has_one_visibility(access) && !has_none(access, ACCESS_PUBLIC | ACCESS_PRIVATE) &&
           has_none(access, ACCESS_NATIVE | ACCESS_FINAL | ACCESS_SYNCHRONIZED);
}

bool modifiers_suit_method(unsigned access, const ClassFile *holder, bool is_constructor) {
    if (has_all(holder->access, ACCESS_INTERFACE)) {
        return suit_interface_method(access, holder->major_version);
    }
    if (!has_one_visibility(access)) {
        return false;
    }
    if (is_constructor) {
        return has_none(access, ACCESS_STATIC | ACCESS_FINAL | ACCESS_SYNCHRONIZED | ACCESS_NATIVE | ACCESS_ABSTRACT |
                                    since_java_5(holder->major_version, ACCESS_BRIDGE));
    }
    return has_none(access, ACCESS_ABSTRACT) ||
           (has_none(access, ACCESS_PRIVATE) && suit_abstract_method(access, holder->major_version));
}
