/* Types as they are compared between a function's module and a shader, and as messages name them. */
#include "substitute/parts.h"

#include <stdio.h>

enum {
    TYPE_TEXT_SIZE = 48
};

struct form form_of(const struct edit *edit, struct edit_node *type) {
    struct form form = {.columns = 1};
    if (type->opcode == SpvOpTypeMatrix) {
        form.columns = edit_word(edit, type, SPV_ELEMENT_COUNT);
        type = edit_operand(edit, type, SPV_ELEMENT_TYPE);
    }
    struct edit_node *scalar = edit_scalar_type(edit, type);
    if (scalar->opcode != SpvOpTypeBool && scalar->opcode != SpvOpTypeInt && scalar->opcode != SpvOpTypeFloat)
        return (struct form){0};
    form.opcode = scalar->opcode;
    form.lanes = edit_component_count(edit, type);
    form.width = scalar->opcode == SpvOpTypeBool ? 0 : edit_width(edit, scalar);
    if (scalar->opcode == SpvOpTypeInt)
        form.is_signed = edit_word(edit, scalar, SPV_INT_SIGNED);
    else if (scalar->operand_count > SPV_FLOAT_ENCODING)
        form.encoding = 1 + scalar->operands[SPV_FLOAT_ENCODING];
    return form;
}

bool forms_agree(struct form a, struct form b) {
    return a.opcode == b.opcode && a.width == b.width && a.encoding == b.encoding && a.lanes == b.lanes &&
           a.columns == b.columns;
}

void signature_set_result(struct signature *signature, const struct edit *edit, struct edit_node *type) {
    bool is_pair = type->opcode == SpvOpTypeStruct && type->operand_count == MAX_RESULTS;
    signature->result_count = is_pair ? MAX_RESULTS : 1;
    for (uint32_t i = 0; i < signature->result_count; i++) {
        signature->results[i] = form_of(edit, is_pair ? edit_operand(edit, type, i) : type);
        if (!signature->results[i].opcode)
            signature->result_count = 0;
    }
}

/* Appends the type's name in GLSL, after `separator`. */
static void append_form(char *text, const char *separator, struct form form) {
    bool is_float = form.opcode == SpvOpTypeFloat;
    const char *kind = form.opcode == SpvOpTypeBool ? "bool"
                       : is_float                   ? "float"
                       : form.is_signed             ? "int"
                                                    : "uint";
    bool is_plain = form.width == 32 || form.opcode == SpvOpTypeBool;
    char prefix[sizeof "f64"] = "";
    if (!is_plain || !is_float)
        (void)snprintf(prefix, sizeof prefix, is_plain ? "%c" : "%c%u", *kind, form.width);
    text += strlen(text);
    if (!form.opcode || form.encoding)
        (void)snprintf(text, TYPE_TEXT_SIZE, "%sanother type", separator);
    else if (form.columns > 1)
        (void)snprintf(text, TYPE_TEXT_SIZE, "%s%smat%ux%u", separator, prefix, form.columns, form.lanes);
    else if (form.lanes > 1)
        (void)snprintf(text, TYPE_TEXT_SIZE, "%s%svec%u", separator, prefix, form.lanes);
    else
        (void)snprintf(text, TYPE_TEXT_SIZE, is_plain ? "%s%s" : "%s%s%u_t", separator, kind, form.width);
}

const char *signature_text(struct job *job, const struct signature *signature) {
    char *text = JOB_NEW(job, char, (size_t)(MAX_RESULTS + MAX_PARAMETERS + 1) * TYPE_TEXT_SIZE);
    append_form(text, "", signature->results[0]);
    if (signature->result_count > 1)
        append_form(text, " and ", signature->results[1]);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        append_form(text, i ? ", " : " (", signature->parameters[i]);
    text[strlen(text)] = signature->parameter_count ? ')' : '\0';
    return text;
}
