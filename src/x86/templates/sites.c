#include "x86/templates/sites.h"

#include "classfile/bytecodes.h"
#include "runtime/resolution.h"

uint32_t site_constant_index(const uint8_t *instruction) {
    return *instruction == BC_LDC ? instruction[1] : read_u16(instruction + 1);
}

Form site_fill_constant(const Method *method, uint8_t *code, uint32_t bci, Value value) {
    const uint8_t *original = method_bytecode(method) + bci;
    uint32_t index = site_constant_index(original);
    bool is_reference = constant_type(method_holder(method), index) == TYPE_REFERENCE;
    if (is_reference) {
        value = value_from_long(meta_offset(resolved_constant_slot(method_holder(method), index)));
    }
    if (*original == BC_LDC) {
        *code_constant(code, bci) = (uint32_t)value.as_int;
        return is_reference ? FORM_LDC_REFERENCE : FORM_LDC_NUMBER;
    }
    ((ConstantSite *)code_site(code, bci))->value = value;
    if (*original == BC_LDC2_W) {
        return FORM_LDC2_W;
    }
    return is_reference ? FORM_LDC_W_REFERENCE : FORM_LDC_W_NUMBER;
}

typedef struct {
    uint8_t get;
    uint8_t put;
    uint8_t put_volatile;
    uint8_t get_static;
    uint8_t put_static;
} FieldForms;

// clang-format off
static const FieldForms FIELD_FORMS[TYPE_COUNT] = {
    [TYPE_BOOLEAN]   = {FORM_GETFIELD_BYTE,  FORM_PUTFIELD_BOOLEAN,   FORM_PUTVOLATILE_BOOLEAN,   FORM_GETSTATIC_BYTE,  FORM_PUTSTATIC_BOOLEAN},
    [TYPE_BYTE]      = {FORM_GETFIELD_BYTE,  FORM_PUTFIELD_BYTE,      FORM_SLOW,                  FORM_GETSTATIC_BYTE,  FORM_SLOW},
    [TYPE_CHAR]      = {FORM_GETFIELD_CHAR,  FORM_PUTFIELD_SHORT,     FORM_SLOW,                  FORM_GETSTATIC_CHAR,  FORM_SLOW},
    [TYPE_SHORT]     = {FORM_GETFIELD_SHORT, FORM_PUTFIELD_SHORT,     FORM_SLOW,                  FORM_GETSTATIC_SHORT, FORM_SLOW},
    [TYPE_INT]       = {FORM_GETFIELD,       FORM_PUTFIELD,           FORM_PUTVOLATILE,           FORM_GETSTATIC,       FORM_PUTSTATIC},
    [TYPE_FLOAT]     = {FORM_GETFIELD,       FORM_PUTFIELD,           FORM_PUTVOLATILE,           FORM_GETSTATIC,       FORM_PUTSTATIC},
    [TYPE_LONG]      = {FORM_GETFIELD_LONG,  FORM_PUTFIELD_LONG,      FORM_PUTVOLATILE_LONG,      FORM_GETSTATIC_LONG,  FORM_PUTSTATIC_LONG},
    [TYPE_DOUBLE]    = {FORM_GETFIELD_LONG,  FORM_PUTFIELD_LONG,      FORM_PUTVOLATILE_LONG,      FORM_GETSTATIC_LONG,  FORM_PUTSTATIC_LONG},
    [TYPE_REFERENCE] = {FORM_GETFIELD,       FORM_PUTFIELD_REFERENCE, FORM_PUTVOLATILE_REFERENCE, FORM_GETSTATIC,       FORM_PUTSTATIC_REFERENCE},
};
// clang-format on

static bool is_volatile(const Field *field) {
    return (field->access & ACCESS_VOLATILE) != 0;
}

Form site_field_form(const Field *field, bool is_store) {
    const FieldForms *forms = &FIELD_FORMS[field->type];
    if (field_is_static(field)) {
        return is_store ? forms->put_static : forms->get_static;
    }
    if (field->offset > UINT16_MAX) {
        return FORM_SLOW;
    }
    Form store = is_volatile(field) ? forms->put_volatile : forms->put;
    return is_store ? store : forms->get;
}

void site_fill_static(StaticSite *site, const Field *field) {
    *site = (StaticSite){field->holder, field->offset, is_volatile(field)};
}

void site_fill_class(ClassSite *site, const Class *class) {
    site->class = meta_offset(class);
    site->words = class->instance_size / OBJECT_ALIGNMENT;
}
