// StringConcatFactory's sites. The generated method measures the result, allocates it once and fills it
// from the end, with the helpers that the library's own method handles use.
#include "base/vector.h"
#include "jdk/invoke/direct_linkage.h"
#include "runtime/loading.h"

#include <string.h>

#define HELPER "java/lang/StringConcatHelper"
#define STRING "Ljava/lang/String;"
#define OBJECT "Ljava/lang/Object;"

enum { TAG_ARGUMENT = 1, TAG_CONSTANT = 2, MAX_ARGUMENT_SLOTS = 200, MAX_STACK = 6 };

typedef struct Piece {
    const char *prefix; // The constant text before the argument.
    JavaType type;
    unsigned local;
} Piece;

typedef struct Concatenation {
    const DirectSite *site;
    ClassWriter *writer;
    VECTOR(Piece) pieces;
    const char *suffix;
    unsigned slot_count;
    bool lacks_helper;
} Concatenation;

static bool add_piece(Concatenation *job, const char *parameter, Text *prefix) {
    if (*parameter == ')' || site_type(job->site, parameter) == NULL) {
        return false;
    }
    Piece piece = {arena_copy_string(job->site->arena, text_string(prefix), prefix->length),
                   type_from_letter(*parameter), job->slot_count};
    VECTOR_PUSH(job->site->arena, &job->pieces, piece);
    job->slot_count += type_slot_count(piece.type);
    text_release(prefix);
    return true;
}

static bool read_recipe(Concatenation *job, const char *recipe) {
    const DirectSite *site = job->site;
    const char *parameter = site->descriptor->text + 1;
    uint32_t next_constant = 1;
    SCOPED_TEXT(text);
    for (; *recipe != '\0'; recipe++) {
        const char *constant =
            *recipe == TAG_CONSTANT ? site_argument_text(site, next_constant++, CONSTANT_STRING) : NULL;
        if (constant != NULL) {
            text_append(&text, constant);
        } else if (*recipe != TAG_ARGUMENT && *recipe != TAG_CONSTANT) {
            text_append_bytes(&text, recipe, 1);
        } else if (*recipe == TAG_ARGUMENT && add_piece(job, parameter, &text)) {
            parameter = descriptor_skip(parameter);
        } else {
            return false;
        }
    }
    job->suffix = arena_copy_string(site->arena, text_string(&text), text.length);
    return strcmp(parameter, ")" STRING) == 0 && next_constant == site->argument_count &&
           job->slot_count <= MAX_ARGUMENT_SLOTS && job->pieces.count != 0;
}

// The helpers are the library's private affair, so an update may lack one.
static void call_helper(Concatenation *job, const char *name, const char *descriptor) {
    const Class *helper = loader_find_class(&boot_loader, symbol_from(HELPER));
    const Method *method = class_declared_method(helper, symbol_from(name), symbol_from(descriptor));
    job->lacks_helper |= method == NULL || (method->access & (ACCESS_STATIC | ACCESS_PRIVATE)) != ACCESS_STATIC;
    write_member(job->writer, BC_INVOKESTATIC, HELPER, name, descriptor);
}

// How the helpers take a piece, once objects and floating-point numbers have become strings.
static const char *helper_type(JavaType type) {
    static const char *const names[TYPE_COUNT] = {[TYPE_BOOLEAN] = "Z", [TYPE_CHAR] = "C", [TYPE_BYTE] = "I",
                                                  [TYPE_SHORT] = "I",   [TYPE_INT] = "I",  [TYPE_LONG] = "J"};
    return names[type] == NULL ? STRING : names[type];
}

// From left to right, as toString may have effects.
static void write_conversions(Concatenation *job) {
    for (uint32_t i = 0; i < job->pieces.count; i++) {
        Piece *piece = &job->pieces.items[i];
        if (piece->type != TYPE_REFERENCE && piece->type != TYPE_FLOAT && piece->type != TYPE_DOUBLE) {
            continue;
        }
        write_load(job->writer, piece->type, piece->local);
        if (piece->type == TYPE_REFERENCE) {
            call_helper(job, "stringOf", "(" OBJECT ")" STRING);
        } else {
            write_member(job->writer, BC_INVOKESTATIC, "java/lang/String", "valueOf",
                         piece->type == TYPE_FLOAT ? "(F)" STRING : "(D)" STRING);
        }
        piece->type = TYPE_REFERENCE;
        write_store(job->writer, TYPE_REFERENCE, piece->local);
    }
}

static void write_constant_length(Concatenation *job, const char *text) {
    if (*text != '\0') {
        write_string(job->writer, text);
        call_helper(job, "mix", "(J" STRING ")J");
    }
}

// Leaves the length and the coder on the stack, in one long.
static void write_measurement(Concatenation *job) {
    call_helper(job, "initialCoder", "()J");
    for (uint32_t i = 0; i < job->pieces.count; i++) {
        const Piece *piece = &job->pieces.items[i];
        write_constant_length(job, piece->prefix);
        write_load(job->writer, piece->type, piece->local);
        call_helper(job, "mix", arena_format(job->site->arena, "(J%s)J", helper_type(piece->type)));
    }
    write_constant_length(job, job->suffix);
}

static void write_prepend(Concatenation *job, JavaType type, const char *prefix) {
    if (*prefix == '\0') {
        write_opcode(job->writer, BC_ACONST_NULL);
    } else {
        write_string(job->writer, prefix);
    }
    call_helper(job, "prepend", arena_format(job->site->arena, "(J[B%s" STRING ")J", helper_type(type)));
}

static void write_filling(Concatenation *job) {
    ClassWriter *writer = job->writer;
    unsigned buffer = job->slot_count;
    write_opcode(writer, BC_DUP2);
    call_helper(job, "newArray", "(J)[B");
    write_store(writer, TYPE_REFERENCE, buffer);
    if (*job->suffix != '\0') {
        write_load(writer, TYPE_REFERENCE, buffer);
        write_string(writer, job->suffix);
        write_prepend(job, TYPE_REFERENCE, "");
    }
    for (uint32_t i = job->pieces.count; i-- > 0;) {
        const Piece *piece = &job->pieces.items[i];
        write_load(writer, TYPE_REFERENCE, buffer);
        write_load(writer, piece->type, piece->local);
        write_prepend(job, piece->type, piece->prefix);
    }
    // The buffer goes under the long.
    write_load(writer, TYPE_REFERENCE, buffer);
    write_opcode(writer, BC_DUP_X2);
    write_opcode(writer, BC_POP);
    call_helper(job, "newString", "([BJ)" STRING);
}

// The class is the boot loader's, so it must not name the caller's types.
static const char *erased_descriptor(const Concatenation *job) {
    SCOPED_TEXT(parameters);
    for (uint32_t i = 0; i < job->pieces.count; i++) {
        JavaType type = job->pieces.items[i].type;
        text_append(&parameters, type == TYPE_REFERENCE ? OBJECT : (char[]){type_letter(type), '\0'});
    }
    return arena_format(job->site->arena, "(%s)" STRING, text_string(&parameters));
}

bool link_concatenation(const DirectSite *site, Adapter *adapter) {
    SCOPED_WRITER(writer);
    Concatenation job = {.site = site, .writer = &writer};
    const char *recipe = site_argument_text(site, 0, CONSTANT_STRING);
    if (recipe == NULL || !read_recipe(&job, recipe) || class_load_boot(site->self, HELPER) == NULL) {
        return false;
    }
    writer_start(&writer, "java/lang/String$$Concatenation");
    writer_open_method(&writer, ACCESS_STATIC, "concatenate", erased_descriptor(&job));
    write_conversions(&job);
    write_measurement(&job);
    write_filling(&job);
    write_return(&writer, TYPE_REFERENCE);
    writer_close_method(&writer, MAX_STACK, job.slot_count + 1);
    return !job.lacks_helper && site_define(site, &writer, false, adapter) != NULL;
}
