#include "jdk/reflection/nested_classes.h"

#include "base/vector.h"
#include "jdk/entry.h"
#include "jdk/values.h"
#include "runtime/access.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/names.h"
#include "runtime/nests.h"
#include "runtime/resolution.h"

// The first class-file versions in which these attributes mean anything.
enum { ENCLOSING_METHOD_VERSION = 49, NESTS_VERSION = 55, SEALING_VERSION = 61 };

#define INNER_CLASS_FLAGS                                                                                  \
    (ACCESS_PUBLIC | ACCESS_PRIVATE | ACCESS_PROTECTED | ACCESS_STATIC | ACCESS_FINAL | ACCESS_INTERFACE | \
     ACCESS_ABSTRACT | ACCESS_SYNTHETIC | ACCESS_ANNOTATION | ACCESS_ENUM)

// A row of InnerClasses. Each but `access` is a constant-pool index, and may be 0.
typedef struct InnerClass {
    uint16_t inner;
    uint16_t outer;
    uint16_t simple_name;
    uint16_t access;
} InnerClass;

// The body of an attribute that is a count and then rows.
typedef struct Rows {
    const uint8_t *first;
    size_t count;
} Rows;

typedef VECTOR(Class *) ClassList;

static Rows attribute_rows(const Class *class, const char *name) {
    Attribute attribute = class_attribute(class, name);
    return attribute.body == NULL ? (Rows){0} : (Rows){attribute.body + 2, read_u16(attribute.body)};
}

static InnerClass inner_class(Rows rows, size_t index) {
    const uint8_t *row = rows.first + 8 * index;
    return (InnerClass){read_u16(row), read_u16(row + 2), read_u16(row + 4), read_u16(row + 6)};
}

// Whether entry `index` of `user` has the name of `class`.
static bool names(const Class *user, uint16_t index, const Class *class) {
    return index != 0 && ((user == class && index == class->this_index) ||
                          class_referenced_name(user, index) == symbol_at(class->name));
}

// All zero unless the class says that it is nested.
static InnerClass own_row(const Class *class) {
    Rows rows = attribute_rows(class, "InnerClasses");
    for (size_t i = 0; i < rows.count; i++) {
        if (names(class, inner_class(rows, i).inner, class)) {
            return inner_class(rows, i);
        }
    }
    return (InnerClass){0};
}

uint16_t class_source_access(const Class *class) {
    InnerClass row = own_row(class);
    if (row.inner == 0) {
        return class->access;
    }
    // Old compilers left ACCESS_ABSTRACT off interfaces.
    return (row.access & INNER_CLASS_FLAGS) | ((row.access & ACCESS_INTERFACE) != 0 ? ACCESS_ABSTRACT : 0);
}

// A class cannot make itself a member of another: that one must list it too.
static bool check_membership(Thread *self, Class *outer, const Class *inner) {
    Rows rows = attribute_rows(outer, "InnerClasses");
    for (size_t i = 0; i < rows.count; i++) {
        InnerClass row = inner_class(rows, i);
        if (names(outer, row.outer, outer) && names(outer, row.inner, inner)) {
            const Class *listed = resolve_class(self, outer, row.inner);
            if (listed == NULL || listed == inner) {
                return listed != NULL;
            }
        }
    }
    SCOPED_ARENA(arena);
    exception_raise(self, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "%s and %s disagree on InnerClasses attribute",
                    external_class_name(&arena, outer), external_class_name(&arena, inner));
    return false;
}

JNIEXPORT jclass JVM_GetDeclaringClass(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    Class *class = jni_class(mirror);
    InnerClass row = own_row(class);
    Class *outer = row.outer == 0 ? NULL : resolve_class(self, class, row.outer);
    return outer != NULL && check_membership(self, outer, class) ? jni_local(self, class_mirror(outer)) : NULL;
}

JNIEXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    Class *class = jni_class(mirror);
    ClassList members = {0};
    Rows rows = attribute_rows(class, "InnerClasses");
    for (size_t i = 0; i < rows.count && (class->flags & CLASS_HIDDEN) == 0; i++) {
        InnerClass row = inner_class(rows, i);
        if (row.inner != 0 && names(class, row.outer, class)) {
            Class *member = resolve_class(self, class, row.inner);
            if (member == NULL) {
                return NULL;
            }
            VECTOR_PUSH(&arena, &members, member);
        }
    }
    return jni_local(self, class_array_from(self, members.items, members.count));
}

JNIEXPORT jstring JVM_GetSimpleBinaryName(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    const Class *class = jni_class(mirror);
    uint16_t index = own_row(class).simple_name;
    return index == 0 ? NULL : jni_local(self, string_from_constant(self, class, index));
}

// The enclosing class, then the method's name and descriptor unless the class is in an initialiser.
JNIEXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    Class *class = jni_class(mirror);
    const uint8_t *body = class_attribute(class, "EnclosingMethod").body;
    if (body == NULL || class->major_version < ENCLOSING_METHOD_VERSION) {
        return NULL;
    }
    Handle info = handle_new(self, array_new(self, well_known.object_array, 3));
    if (handle_get(info) == REF_NULL ||
        !fill_element(self, info, 0, mirror_or_null(resolve_class(self, class, read_u16(body))))) {
        return NULL;
    }
    uint16_t method = read_u16(body + 2);
    ConstantPool pool = class_pool(class);
    bool is_filled =
        method == 0 || (fill_element(self, info, 1, string_from_constant(self, class, constant_first(pool, method))) &&
                        fill_element(self, info, 2, string_from_constant(self, class, constant_second(pool, method))));
    return is_filled ? jni_local(self, handle_get(info)) : NULL;
}

JNIEXPORT jclass JVM_GetNestHost(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    return jni_local(self, mirror_or_null(class_nest_host(self, jni_class(mirror))));
}

JNIEXPORT jboolean JVM_AreNestMates(JNIEnv *env, jclass first, jclass second) {
    VM_ENTRY(self, env);
    const Class *host = class_nest_host(self, jni_class(first));
    return host != NULL && host == class_nest_host(self, jni_class(second));
}

// Adds the classes of an attribute that lists some, skipping those that cannot be loaded.
static bool add_listed_classes(Thread *self, Arena *arena, Class *class, Rows rows, ClassList *list) {
    for (size_t i = 0; i < rows.count; i++) {
        Class *listed = resolve_class(self, class, read_u16(rows.first + 2 * i));
        if (listed == NULL && exception_is_kind(self, EXCEPTION_VIRTUAL_MACHINE)) {
            return false;
        }
        exception_take(self);
        if (listed != NULL && !class_is_array(listed)) {
            VECTOR_PUSH(arena, list, listed);
        }
    }
    return true;
}

JNIEXPORT jobjectArray JVM_GetNestMembers(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    Class *host = class_nest_host(self, jni_class(mirror));
    ClassList listed = {0};
    if (host == NULL || (host->major_version >= NESTS_VERSION && (host->flags & CLASS_HIDDEN) == 0 &&
                         !add_listed_classes(self, &arena, host, attribute_rows(host, "NestMembers"), &listed))) {
        return NULL;
    }
    ClassList members = {0};
    VECTOR_PUSH(&arena, &members, host);
    for (uint32_t i = 0; i < listed.count; i++) {
        const Class *claimed_host = class_nest_host(self, listed.items[i]);
        if (claimed_host == NULL) {
            return NULL;
        }
        if (claimed_host == host) {
            VECTOR_PUSH(&arena, &members, listed.items[i]);
        }
    }
    return jni_local(self, class_array_from(self, members.items, members.count));
}

JNIEXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv *env, jclass mirror) {
    VM_ENTRY(self, env);
    SCOPED_ARENA(arena);
    Class *class = jni_class(mirror);
    Rows rows = class->major_version >= SEALING_VERSION ? attribute_rows(class, "PermittedSubclasses") : (Rows){0};
    ClassList permitted = {0};
    if (rows.first == NULL || !add_listed_classes(self, &arena, class, rows, &permitted)) {
        return NULL;
    }
    return jni_local(self, class_array_from(self, permitted.items, permitted.count));
}
