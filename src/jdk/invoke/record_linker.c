// ObjectMethods' sites: a record's toString, hashCode and equals, over its own fields.
#include "jdk/boxing.h"
#include "jdk/invoke/direct_linkage.h"
#include "runtime/resolution.h"

#include <string.h>

#define BUILDER "java/lang/StringBuilder"
#define STRING "Ljava/lang/String;"
#define OBJECT "Ljava/lang/Object;"

enum { FIRST_GETTER = 2, MAX_STACK = 4, HASH_MULTIPLIER = 31 };

typedef struct RecordMethod {
    const DirectSite *site;
    ClassWriter *writer;
    const char *record;
    const Field **fields;
    uint32_t field_count;
} RecordMethod;

static const Field *getter_field(const DirectSite *site, uint32_t position) {
    uint16_t index = site_argument(site, position, CONSTANT_METHOD_HANDLE);
    const uint8_t *handle = index == 0 ? NULL : constant_body(class_pool(site->caller), index);
    MemberQuery query;
    if (handle == NULL || handle[0] != REFERENCE_GET_FIELD ||
        !resolve_member_query(site->self, site->caller, read_u16(handle + 1), BC_GETFIELD, &query) ||
        query.named != site->caller || site_type(site, query.descriptor->text) == NULL) {
        return NULL;
    }
    const Field *field = class_declared_field(site->caller, query.name, query.descriptor);
    return field == NULL || field_is_static(field) ? NULL : field;
}

static bool read_fields(RecordMethod *job) {
    const DirectSite *site = job->site;
    const char *names = site_argument_text(site, 1, CONSTANT_STRING);
    if (names == NULL || site_argument(site, 0, CONSTANT_CLASS) != site->caller->this_index) {
        return false;
    }
    job->field_count = site->argument_count - FIRST_GETTER;
    job->fields = ARENA_NEW(site->arena, const Field *, job->field_count);
    SCOPED_TEXT(field_names);
    for (uint32_t i = 0; i < job->field_count; i++) {
        job->fields[i] = getter_field(site, FIRST_GETTER + i);
        if (job->fields[i] == NULL) {
            return false;
        }
        text_format(&field_names, "%s%s", i == 0 ? "" : ";", field_name(job->fields[i]));
    }
    return strcmp(names, text_string(&field_names)) == 0;
}

static void write_field(const RecordMethod *job, unsigned local, const Field *field) {
    write_load(job->writer, TYPE_REFERENCE, local);
    write_member(job->writer, BC_GETFIELD, job->record, field_name(field), field_descriptor(field));
}

static void write_append(const RecordMethod *job, const char *type) {
    write_member(job->writer, BC_INVOKEVIRTUAL, BUILDER, "append",
                 arena_format(job->site->arena, "(%s)L" BUILDER ";", type));
}

static void write_text(const RecordMethod *job, const char *text) {
    write_string(job->writer, text);
    write_append(job, STRING);
}

static void write_to_string(const RecordMethod *job) {
    ClassWriter *writer = job->writer;
    write_class_instruction(writer, BC_NEW, BUILDER);
    write_opcode(writer, BC_DUP);
    write_class_instruction(writer, BC_LDC_W, job->record);
    write_member(writer, BC_INVOKEVIRTUAL, "java/lang/Class", "getSimpleName", "()" STRING);
    write_member(writer, BC_INVOKESPECIAL, BUILDER, "<init>", "(" STRING ")V");
    for (uint32_t i = 0; i < job->field_count; i++) {
        const Field *field = job->fields[i];
        write_text(job, arena_format(job->site->arena, "%s%s=", i == 0 ? "[" : ", ", field_name(field)));
        write_field(job, 0, field);
        bool is_small = field->type == TYPE_BYTE || field->type == TYPE_SHORT;
        write_append(job, field->type == TYPE_REFERENCE ? OBJECT : is_small ? "I" : field_descriptor(field));
    }
    write_text(job, job->field_count == 0 ? "[]" : "]");
    write_member(writer, BC_INVOKEVIRTUAL, BUILDER, "toString", "()" STRING);
    write_return(writer, TYPE_REFERENCE);
}

static void write_hash_code(const RecordMethod *job) {
    ClassWriter *writer = job->writer;
    write_int(writer, 0);
    for (uint32_t i = 0; i < job->field_count; i++) {
        const Field *field = job->fields[i];
        write_int(writer, HASH_MULTIPLIER);
        write_opcode(writer, BC_IMUL);
        write_field(job, 0, field);
        if (field->type == TYPE_REFERENCE) {
            write_member(writer, BC_INVOKESTATIC, "java/util/Objects", "hashCode", "(" OBJECT ")I");
        } else {
            write_member(writer, BC_INVOKESTATIC, wrapper_class_name(field->type), "hashCode",
                         arena_format(job->site->arena, "(%s)I", field_descriptor(field)));
        }
        write_opcode(writer, BC_IADD);
    }
    write_return(writer, TYPE_INT);
}

static void write_return_unless(ClassWriter *writer, Bytecode branch, bool result) {
    size_t goes_on = write_branch(writer, branch);
    write_int(writer, result);
    write_return(writer, TYPE_INT);
    write_branch_target(writer, goes_on);
}

static void write_comparison(const RecordMethod *job, const Field *field) {
    ClassWriter *writer = job->writer;
    write_field(job, 0, field);
    write_field(job, 1, field);
    if (field->type == TYPE_REFERENCE) {
        write_member(writer, BC_INVOKESTATIC, "java/util/Objects", "equals", "(" OBJECT OBJECT ")Z");
        write_return_unless(writer, BC_IFNE, false);
    } else if (field->type == TYPE_FLOAT || field->type == TYPE_DOUBLE) {
        write_member(writer, BC_INVOKESTATIC, wrapper_class_name(field->type), "compare",
                     field->type == TYPE_FLOAT ? "(FF)I" : "(DD)I");
        write_return_unless(writer, BC_IFEQ, false);
    } else if (field->type == TYPE_LONG) {
        write_opcode(writer, BC_LCMP);
        write_return_unless(writer, BC_IFEQ, false);
    } else {
        write_return_unless(writer, BC_IF_ICMPEQ, false);
    }
}

static void write_equals(const RecordMethod *job) {
    ClassWriter *writer = job->writer;
    write_load(writer, TYPE_REFERENCE, 0);
    write_load(writer, TYPE_REFERENCE, 1);
    write_return_unless(writer, BC_IF_ACMPNE, true);
    write_load(writer, TYPE_REFERENCE, 1);
    write_class_instruction(writer, BC_INSTANCEOF, job->record);
    write_return_unless(writer, BC_IFNE, false);
    write_load(writer, TYPE_REFERENCE, 1);
    write_class_instruction(writer, BC_CHECKCAST, job->record);
    write_store(writer, TYPE_REFERENCE, 1);
    // The library compares the last component first.
    for (uint32_t i = job->field_count; i-- > 0;) {
        write_comparison(job, job->fields[i]);
    }
    write_int(writer, true);
    write_return(writer, TYPE_INT);
}

static const struct {
    const char *name;
    const char *descriptor_end;
    void (*write)(const RecordMethod *job);
} methods[] = {
    {"toString", ")" STRING, write_to_string},
    {"hashCode", ")I", write_hash_code},
    {"equals", OBJECT ")Z", write_equals},
};

bool link_record_method(const DirectSite *site, Adapter *adapter) {
    SCOPED_WRITER(writer);
    RecordMethod job = {.site = site, .writer = &writer, .record = class_name(site->caller)};
    for (size_t i = 0; i < COUNT_OF(methods) && (site->caller->flags & CLASS_HIDDEN) == 0; i++) {
        const char *descriptor = arena_format(site->arena, "(L%s;%s", job.record, methods[i].descriptor_end);
        if (strcmp(site->name->text, methods[i].name) == 0 && strcmp(site->descriptor->text, descriptor) == 0 &&
            read_fields(&job)) {
            site_start_nestmate(site, &writer, "Record");
            writer_open_method(&writer, ACCESS_STATIC, methods[i].name, descriptor);
            methods[i].write(&job);
            writer_close_method(&writer, MAX_STACK, 2);
            return site_define(site, &writer, true, adapter) != NULL;
        }
    }
    return false;
}
