// Unsafe's accesses. Their names say all: what they do, on which type, and in which order.
#include "compiler/parse/constants.h"
#include "compiler/parse/intrinsics.h"
#include "compiler/parse/objects.h"

#include <string.h>

typedef enum { ORDER_PLAIN, ORDER_ONE_WAY, ORDER_VOLATILE } Ordering;

typedef struct {
    Intrinsic kind;
    JavaType type;
    Ordering ordering;
} UnsafeAccess;

// The arguments start with the Unsafe itself.
enum { BASE = 1, OFFSET = 2, FIRST_VALUE = 3 };

static const char *skip_word(const char *name) {
    return name + 1 + strspn(name + 1, "abcdefghijklmnopqrstuvwxyz");
}

static bool is_word(const char *name, const char *word) {
    return (size_t)(skip_word(name) - name) == strlen(word) && strncmp(name, word, strlen(word)) == 0;
}

static bool decode(const Method *method, uint32_t argument_count, UnsafeAccess *access) {
    static const char type_words[TYPE_VOID][10] = {
        [TYPE_BOOLEAN] = "Boolean", [TYPE_CHAR] = "Char", [TYPE_FLOAT] = "Float",
        [TYPE_DOUBLE] = "Double",   [TYPE_BYTE] = "Byte", [TYPE_SHORT] = "Short",
        [TYPE_INT] = "Int",         [TYPE_LONG] = "Long", [TYPE_REFERENCE] = "Reference",
    };
    *access = (UnsafeAccess){.kind = method->intrinsic, .type = TYPE_BOOLEAN};
    bool is_atomic = access->kind != INTRINSIC_UNSAFE_GET && access->kind != INTRINSIC_UNSAFE_PUT;
    const char *word = skip_word(method_name(method));
    word = is_atomic ? skip_word(skip_word(word)) : word;
    while (access->type < TYPE_VOID && !is_word(word, type_words[access->type])) {
        access->type++;
    }
    if (access->type == TYPE_VOID) {
        return false;
    }
    if (is_atomic) {
        return access->type >= TYPE_INT;
    }
    const char *suffix = skip_word(word);
    if (*suffix != '\0' && strcmp(suffix, "Unaligned") != 0) {
        access->ordering = strcmp(suffix, "Volatile") == 0 ? ORDER_VOLATILE : ORDER_ONE_WAY;
    }
    // The unaligned accesses that also take a byte order call the others.
    return argument_count == (uint32_t)FIRST_VALUE + (access->kind == INTRINSIC_UNSAFE_PUT);
}

static const Field *find_field(const Class *class, bool is_static, int64_t offset) {
    for (; class != NULL; class = is_static ? NULL : class_super(class)) {
        for (uint32_t i = 0; i < class->field_count; i++) {
            const Field *field = class_field(class, i);
            if (field->offset == offset && field_is_static(field) == is_static) {
                return field;
            }
        }
    }
    return NULL;
}

// NULL unless the access is exactly that of a field.
static const Field *accessed_field(const Parser *parser, NodeId base, const Node *offset, JavaType type) {
    const Node *object = parser_node(parser, base);
    ReferenceType known = parser_type_of(parser, base);
    if (offset->op != OP_CONSTANT || !known.is_non_null) {
        return NULL;
    }
    const Field *field = find_field(known.klass, false, offset->bits);
    if (field == NULL && object->op == OP_CONSTANT_OBJECT && object->object->mirrored != NULL) {
        field = find_field(object->object->mirrored, true, offset->bits);
    }
    return field != NULL && field->type == type ? field : NULL;
}

// Moves what it can of the offset into the address itself.
static void split_offset(Graph *graph, Location *location, NodeId offset) {
    enum { MAX_DISPLACEMENT = 1 << 16 };
    const Node *node = graph_node(graph, offset);
    const Node *constant = node->op == OP_ADD ? graph_input(graph, node, 1) : node;
    location->index = offset;
    if (constant->op == OP_CONSTANT && constant->bits >= 0 && constant->bits < MAX_DISPLACEMENT) {
        location->access.offset = (int32_t)constant->bits;
        location->index = node->op == OP_ADD ? node->inputs[0] : NO_NODE;
    }
}

// A direct buffer adds an int to its address, perhaps scaled. As an index, that costs no instruction.
static void split_absolute_address(Parser *parser, Location *location, NodeId address) {
    enum { MAX_SCALE = 3 };
    const Graph *graph = parser->graph;
    const Node *sum = parser_node(parser, address);
    location->base = address;
    for (uint32_t side = 0; side < 2 && sum->op == OP_ADD; side++) {
        const Node *term = graph_input(graph, sum, side);
        const Node *count = term->op == OP_SHIFT_LEFT ? graph_input(graph, term, 1) : NULL;
        bool is_scaled = count != NULL && count->op == OP_CONSTANT && (uint64_t)count->bits <= MAX_SCALE;
        const Node *widened = is_scaled ? graph_input(graph, term, 0) : term;
        if ((widened->op != OP_CONVERT && widened->op != OP_ZERO_EXTEND) ||
            graph_input(graph, widened, 0)->type != VALUE_INT) {
            continue;
        }
        Comparison is_index = compare_with_int(parser, widened->inputs[0], TEST_GREATER_EQUAL, 0);
        if (facts_decide(&parser->facts, parser->block, &is_index) == VERDICT_TRUE) {
            location->base = sum->inputs[1 - side];
            location->index = widened->inputs[0];
            location->access.scale = is_scaled ? (uint8_t)count->bits : 0;
            return;
        }
    }
}

static Location raw_location(Parser *parser, NodeId base, NodeId offset, JavaType type) {
    Graph *graph = parser->graph;
    ReferenceType known = parser_type_of(parser, base);
    Location location = {
        .base = base, .access = {.alias = ALIAS_ANY, .storage = java_storage(type)}, .flags = NODE_UNSAFE};
    if (known.is_null && type != TYPE_REFERENCE) {
        split_absolute_address(parser, &location, offset);
        location.access.alias = ALIAS_UNTRACKED;
        return location;
    }
    if (known.klass != NULL && class_is_array(known.klass)) {
        location.access.alias = ALIAS_ELEMENTS + element_storage(known.klass->element_type);
    }
    split_offset(graph, &location, offset);
    if (!known.is_non_null && type != TYPE_REFERENCE) {
        // A null base stands for the heap base, which an absolute address must undo.
        NodeId undo = value_unary(graph, OP_NEGATE, VALUE_LONG, value_register(graph, OP_HEAP_BASE));
        NodeId correction = value_select(graph, is_null(parser, base), undo, value_long(graph, 0));
        location.index =
            location.index == NO_NODE ? correction : value_binary(graph, OP_ADD, location.index, correction);
    }
    return location;
}

static bool may_be_referent(const Parser *parser, NodeId base, const Node *offset) {
    return (offset->op != OP_CONSTANT || offset->bits == well_known_offsets.reference_referent) &&
           !reference_type_excludes(parser_type_of(parser, base), well_known.reference);
}

static NodeId get(Parser *parser, const UnsafeAccess *access, Location location, const Field *field) {
    NodeId value = field == NULL ? NO_NODE : constant_field(parser, location.base, field);
    if (value == NO_NODE) {
        location.flags |= access->ordering != ORDER_PLAIN ? NODE_ORDERED : 0;
        value =
            emit_load(parser, location,
                      field == NULL ? (ReferenceType){0} : declared_type(field_holder(field), field_descriptor(field)));
    }
    return access->type == TYPE_BOOLEAN ? value_truth(parser->graph, compare_with_int(parser, value, TEST_NOT_EQUAL, 0))
                                        : value;
}

static void put(Parser *parser, const UnsafeAccess *access, Location location, NodeId value) {
    location.flags |= access->ordering != ORDER_PLAIN ? NODE_ORDERED : 0;
    emit_store(parser, location,
               access->type == TYPE_BOOLEAN ? value_with_constant(parser->graph, OP_AND, value, 1) : value);
    if (access->ordering == ORDER_VOLATILE) {
        emit_volatile_fence(parser, location.base);
    }
}

static NodeId update(Parser *parser, const UnsafeAccess *access, Location location, const Invocation *invocation) {
    static const uint8_t operations[INTRINSIC_COUNT] = {
        [INTRINSIC_UNSAFE_GET_AND_ADD] = OP_FETCH_AND_ADD,
        [INTRINSIC_UNSAFE_GET_AND_SET] = OP_EXCHANGE,
        [INTRINSIC_UNSAFE_COMPARE_AND_SET] = OP_COMPARE_AND_SET,
        [INTRINSIC_UNSAFE_COMPARE_AND_EXCHANGE] = OP_COMPARE_AND_EXCHANGE,
    };
    Operation op = operations[access->kind];
    uint32_t value_count = invocation->argument_count - FIRST_VALUE;
    Node *node = access_node(parser, op, op == OP_COMPARE_AND_SET ? VALUE_INT : java_value_type(access->type), location,
                             2 + value_count);
    for (uint32_t i = 0; i < value_count; i++) {
        node->inputs[2 + i] = invocation->arguments[FIRST_VALUE + i];
    }
    if (op == OP_COMPARE_AND_SET) {
        node->range = (IntRange){0, 1};
    }
    node_mark_barriers(node);
    return emit(parser, node);
}

bool intrinsic_unsafe_access(Parser *parser, Invocation *invocation, const Method *method) {
    UnsafeAccess access;
    if (!decode(method, invocation->argument_count, &access)) {
        return false;
    }
    NodeId base = invocation->arguments[BASE];
    const Node *offset = parser_node(parser, invocation->arguments[OFFSET]);
    const Field *field = accessed_field(parser, base, offset, access.type);
    Location location = field != NULL ? field_location(base, field)
                                      : raw_location(parser, base, invocation->arguments[OFFSET], access.type);
    switch (access.kind) {
    case INTRINSIC_UNSAFE_GET:
        location.flags |= access.type == TYPE_REFERENCE && may_be_referent(parser, base, offset) ? NODE_REFERENT : 0;
        return intrinsic_return(parser, invocation, get(parser, &access, location, field));
    case INTRINSIC_UNSAFE_PUT:
        put(parser, &access, location, invocation->arguments[FIRST_VALUE]);
        return intrinsic_return(parser, invocation, NO_NODE);
    default:
        return intrinsic_return(parser, invocation, update(parser, &access, location, invocation));
    }
}
