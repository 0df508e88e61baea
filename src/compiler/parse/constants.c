#include "compiler/parse/constants.h"

#include "compiler/parse/emit.h"
#include "object/handle.h"
#include "object/value_access.h"
#include "runtime/dependencies.h"
#include "runtime/evidence.h"
#include "runtime/exceptions.h"
#include "runtime/folded_references.h"
#include "runtime/resolution.h"

#include <string.h>

NodeId constant_object(Parser *parser, Ref object, uint32_t stable_dimensions) {
    if (object == REF_NULL) {
        return value_null(parser->graph);
    }
    for (uint32_t i = parser->objects.count; i-- > 0;) {
        ObjectConstant *known = (ObjectConstant *)parser_node(parser, parser->objects.items[i])->object;
        if (*known->slot == object) {
            known->stable_dimensions = MAX(known->stable_dimensions, stable_dimensions);
            return parser->objects.items[i];
        }
    }
    ObjectConstant *constant = arena_allocate(parser->graph->arena, sizeof(ObjectConstant));
    *constant = (ObjectConstant){.slot = handle_new(parser->thread, object).slot,
                                 .mirrored = object_class(object) == well_known.class ? mirror_class(object) : NULL,
                                 .stable_dimensions = (uint8_t)stable_dimensions};
    NodeId id = value_object(parser->graph, constant, object_class(object));
    VECTOR_PUSH(parser->graph->arena, &parser->objects, id);
    return id;
}

NodeId constant_mirror(Parser *parser, const Class *class) {
    evidence_note_object(OBSERVED_MIRROR, class, 0, class_mirror(class));
    return constant_object(parser, class_mirror(class), 0);
}

Ref constant_peek(const Parser *parser, NodeId value) {
    const Node *node = parser_node(parser, value);
    return node->op == OP_CONSTANT_OBJECT ? *node->object->slot : REF_NULL;
}

NodeId constant_length(Parser *parser, NodeId array) {
    Ref object = constant_peek(parser, array);
    if (object == REF_NULL || !class_is_array(object_class(object))) {
        return NO_NODE;
    }
    evidence_note_number(object, ARRAY_LENGTH_OFFSET, TYPE_INT,
                         value_load(TYPE_INT, object_field(object, ARRAY_LENGTH_OFFSET)));
    return value_int(parser->graph, array_length(object));
}

static Ref read_reference(Ref holder, size_t offset) {
    Ref object = OBJECT_FIELD(volatile Ref, holder, offset);
    evidence_note_reference(holder, offset, object);
    folded_reference_add(holder, object);
    return object;
}

static Method *read_target(Ref member_name) {
    if (member_name == REF_NULL) {
        return NULL;
    }
    evidence_note_target(member_name);
    return member_name_method(member_name);
}

Method *constant_handle_entry(const Parser *parser, NodeId handle) {
    Ref object = constant_peek(parser, handle);
    Ref form = object == REF_NULL ? REF_NULL : read_reference(object, well_known_offsets.method_handle_form);
    return form == REF_NULL ? NULL : read_target(read_reference(form, well_known_offsets.lambda_form_entry));
}

Method *constant_member_target(const Parser *parser, NodeId member_name) {
    return read_target(constant_peek(parser, member_name));
}

// A field, or else an element, that is known not to change once it is set.
typedef struct {
    Ref holder;
    const Field *field;
    size_t offset;
    JavaType type;
    uint32_t stable_dimensions;
    bool may_be_unset;
} Settled;

static NodeId read_number(Parser *parser, Settled place, Value value) {
    // Warm code would gain little from it, and could then not be saved.
    if (!evidence_may_hold(place.holder, place.field)) {
        if (!parser_is_hot(parser) || (place.field != NULL && field_is_static(place.field) &&
                                       (field_holder(place.field)->flags & CLASS_FROM_JDK) != 0)) {
            return NO_NODE;
        }
        evidence_spoil();
    }
    evidence_note_number(place.holder, place.offset, place.type, value);
    return value_constant(parser->graph, java_value_type(place.type), value.as_long);
}

static NodeId read_constant(Parser *parser, Settled place) {
    Value value = value_load(place.type, object_field(place.holder, place.offset));
    if (value.as_long == 0 && place.may_be_unset) {
        return NO_NODE;
    }
    if (place.type != TYPE_REFERENCE) {
        return read_number(parser, place, value);
    }
    evidence_note_reference(place.holder, place.offset, value.as_ref);
    folded_reference_add(place.holder, value.as_ref);
    return constant_object(parser, value.as_ref, place.stable_dimensions);
}

// A call site's target is a constant until dependencies.c hears otherwise.
static NodeId constant_call_site_target(Parser *parser, const ObjectConstant *site) {
    NodeId target = read_constant(parser, (Settled){.holder = *site->slot,
                                                    .offset = well_known_offsets.call_site_target,
                                                    .type = TYPE_REFERENCE,
                                                    .may_be_unset = true});
    if (target != NO_NODE) {
        dependencies_add_call_site_target(parser->graph->dependencies, site->slot,
                                          parser_node(parser, target)->object->slot);
    }
    return target;
}

static bool is_settled_final(const Field *field) {
    const Class *holder = field_holder(field);
    if ((field->access & ACCESS_FINAL) == 0 || final_field_may_be_set_again(field)) {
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
        return parser->graph->is_cautious ? NO_NODE : constant_call_site_target(parser, node->object);
    }
    bool is_stable = (field->annotations & ANNOTATION_STABLE) != 0;
    bool is_final = is_settled_final(field);
    if (!is_final && !is_stable) {
        return NO_NODE;
    }
    uint32_t dimensions = is_stable ? (uint32_t)strspn(field_descriptor(field), "[") : 0;
    return read_constant(parser,
                         (Settled){*node->object->slot, field, field->offset, field->type, dimensions, !is_final});
}

NodeId constant_field_of_phi(Parser *parser, const Node *phi, const Field *field) {
    // A loop's phi may have inputs to come.
    if (phi->op != OP_PHI || !parser_is_hot(parser) || phi->block->header_state != NO_NODE) {
        return NO_NODE;
    }
    Node *values = NULL;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        NodeId value = constant_field(parser, phi->inputs[i], field);
        if (value == NO_NODE) {
            return NO_NODE;
        }
        values =
            values != NULL ? values : graph_add(parser->graph, OP_PHI, java_value_type(field->type), phi->input_count);
        values->inputs[i] = value;
    }
    block_add_phi(parser->graph, phi->block, values);
    facts_type_phi(&parser->facts, values);
    return parser_id(parser, values);
}

NodeId constant_element(Parser *parser, NodeId array, NodeId index) {
    const Node *base = parser_node(parser, array);
    const Node *position = parser_node(parser, index);
    if (base->op != OP_CONSTANT_OBJECT || base->object->stable_dimensions == 0 || position->op != OP_CONSTANT ||
        position->bits < 0 || position->bits >= array_length(*base->object->slot)) {
        return NO_NODE;
    }
    size_t offset = ARRAY_ELEMENTS_OFFSET + ((size_t)position->bits << base->klass->element_shift);
    return read_constant(parser, (Settled){*base->object->slot, NULL, offset, base->klass->element_type,
                                           base->object->stable_dimensions - 1U, true});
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
        evidence_note_object(OBSERVED_CONSTANT, holder, index, value.as_ref);
        parser_push(parser, constant_object(parser, value.as_ref, 0));
    } else {
        if (constant_tag(class_pool(holder), index) == CONSTANT_DYNAMIC) {
            evidence_spoil();
        }
        parser_push(parser, value_constant(parser->graph, java_value_type(type), value.as_long));
    }
}
