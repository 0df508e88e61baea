#include "compiler/parse/constants.h"

#include "compiler/parse/emit.h"
#include "object/handle.h"
#include "runtime/dependencies.h"
#include "runtime/exceptions.h"
#include "runtime/resolution.h"

#include <string.h>

NodeId constant_object(Parser *parser, Ref object, ObjectConstant origin) {
    if (object == REF_NULL) {
        return value_null(parser->graph);
    }
    for (uint32_t i = parser->objects.count; i-- > 0;) {
        ObjectConstant *known = (ObjectConstant *)parser_node(parser, parser->objects.items[i])->object;
        if (*known->slot == object) {
            known->stable_dimensions = MAX(known->stable_dimensions, origin.stable_dimensions);
            return parser->objects.items[i];
        }
    }
    ObjectConstant *constant = arena_allocate(parser->graph->arena, sizeof(ObjectConstant));
    *constant = object_class(object) == well_known.class ? (ObjectConstant){.origin = ORIGIN_MIRROR,
                                                                            .klass = mirror_class(object)}
                                                         : origin;
    constant->slot = handle_new(parser->thread, object).slot;
    NodeId id = value_object(parser->graph, constant, object_class(object));
    VECTOR_PUSH(parser->graph->arena, &parser->objects, id);
    return id;
}

NodeId constant_mirror(Parser *parser, const Class *class) {
    return constant_object(parser, class_mirror(class), (ObjectConstant){0});
}

Ref constant_ref(const Parser *parser, NodeId value) {
    const Node *node = parser_node(parser, value);
    return node->op == OP_CONSTANT_OBJECT ? *node->object->slot : REF_NULL;
}

static int64_t read_bits(Ref object, size_t offset, Storage storage) {
    switch (storage) {
    case STORAGE_INT8:
        return OBJECT_FIELD(volatile int8_t, object, offset);
    case STORAGE_UINT8:
        return OBJECT_FIELD(volatile uint8_t, object, offset);
    case STORAGE_INT16:
        return OBJECT_FIELD(volatile int16_t, object, offset);
    case STORAGE_UINT16:
        return OBJECT_FIELD(volatile uint16_t, object, offset);
    case STORAGE_LONG:
    case STORAGE_DOUBLE:
        return OBJECT_FIELD(volatile int64_t, object, offset);
    default:
        return OBJECT_FIELD(volatile uint32_t, object, offset);
    }
}

// With `only_if_set`, NO_NODE for a zero.
static NodeId read_constant(Parser *parser, const ObjectConstant *holder, size_t offset, JavaType type,
                            uint32_t stable_dimensions, bool only_if_set) {
    int64_t bits = read_bits(*holder->slot, offset, java_storage(type));
    if (bits == 0 && only_if_set) {
        return NO_NODE;
    }
    if (type != TYPE_REFERENCE) {
        return value_constant(parser->graph, java_value_type(type), bits);
    }
    return constant_object(parser, (Ref)bits,
                           (ObjectConstant){.origin = ORIGIN_FIELD,
                                            .parent = holder,
                                            .index = (uint32_t)offset,
                                            .stable_dimensions = (uint8_t)stable_dimensions});
}

// A call site's target is a constant until dependencies.c hears otherwise.
static NodeId constant_call_site_target(Parser *parser, const ObjectConstant *site) {
    NodeId target = read_constant(parser, site, well_known_offsets.call_site_target, TYPE_REFERENCE, 0, true);
    if (target != NO_NODE) {
        dependencies_add_call_site_target(parser->graph->dependencies, site->slot,
                                          parser_node(parser, target)->object->slot);
    }
    return target;
}

static bool is_settled_final(const Field *field) {
    const Class *holder = field_holder(field);
    if ((field->access & ACCESS_FINAL) == 0) {
        return false;
    }
    if (!field_is_static(field)) {
        return (holder->flags & CLASS_TRUSTS_FINALS) != 0;
    }
    // System.setOut and its siblings write final fields.
    return class_is_initialized(holder) &&
           !(holder == well_known.system && strncmp(field_descriptor(field), "Ljava/io/", 9) == 0);
}

NodeId constant_field(Parser *parser, NodeId base, const Field *field) {
    const Node *node = parser_node(parser, base);
    if (node->op != OP_CONSTANT_OBJECT ||
        !(field_is_static(field) || class_is_subtype(node->klass, field_holder(field)))) {
        return NO_NODE;
    }
    if (field_holder(field) == well_known.call_site && field->offset == well_known_offsets.call_site_target &&
        !field_is_static(field)) {
        return parser->options.is_cautious ? NO_NODE : constant_call_site_target(parser, node->object);
    }
    bool is_stable = (field->annotations & ANNOTATION_STABLE) != 0;
    bool is_final = is_settled_final(field);
    if (!is_final && !is_stable) {
        return NO_NODE;
    }
    uint32_t dimensions = is_stable ? (uint32_t)strspn(field_descriptor(field), "[") : 0;
    return read_constant(parser, node->object, field->offset, field->type, dimensions, !is_final);
}

NodeId constant_element(Parser *parser, NodeId array, NodeId index) {
    const Node *base = parser_node(parser, array);
    const Node *position = parser_node(parser, index);
    if (base->op != OP_CONSTANT_OBJECT || base->object->stable_dimensions == 0 || position->op != OP_CONSTANT ||
        position->bits < 0 || position->bits >= array_length(*base->object->slot)) {
        return NO_NODE;
    }
    size_t offset = ARRAY_ELEMENTS_OFFSET + ((size_t)position->bits << base->klass->element_shift);
    return read_constant(parser, base->object, offset, base->klass->element_type, base->object->stable_dimensions - 1U,
                         true);
}

void parse_load_constant(Parser *parser, uint32_t index) {
    Class *holder = parser->scope->holder;
    // Interning a string runs no Java code and shows nowhere, so the compiler may be the first to do it.
    Thread *resolver = constant_tag(class_pool(holder), index) == CONSTANT_STRING ? parser->thread : NULL;
    Value value;
    if (!resolve_constant(resolver, holder, index, &value)) {
        exception_take(parser->thread);
        emit_trap(parser, TRAP_UNRESOLVED);
        return;
    }
    JavaType type = constant_type(holder, index);
    if (type == TYPE_REFERENCE) {
        ObjectConstant origin = {.origin = ORIGIN_POOL_ENTRY, .klass = holder, .index = index};
        parser_push(parser, constant_object(parser, value.as_ref, origin));
    } else {
        parser_push(parser, value_constant(parser->graph, java_value_type(type), value.as_long));
    }
}
