/* GLSL's types, literals and expressions. */
#include "generator/glsl/printer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static void print_expression(struct printer *printer, const struct type *type, uint32_t depth);

void append(struct printer *printer, const char *text) {
    VECTOR_APPEND(printer->model->job, printer->text, text, strlen(text));
}

static void append_number(struct printer *printer, const char *format, uint64_t number) {
    char digits[32];
    (void)snprintf(digits, sizeof digits, format, number);
    append(printer, digits);
}

static void append_type(struct printer *printer, const struct type *type) {
    const struct type *base = type;
    while (base->opcode == SpvOpTypeArray)
        base = base->element;
    const struct type *scalar = base->scalar;
    if (!scalar) {
        append_number(printer, "Struct%" PRIu64, base->number);
    } else if (scalar->opcode == SpvOpTypeBool) {
        append(printer, "bool");
    } else {
        const char *word = scalar->opcode == SpvOpTypeFloat ? "float" : scalar->is_signed ? "int" : "uint";
        append(printer, base == scalar ? word : (char[]){word[0], '\0'});
        append_number(printer, "%" PRIu64, scalar->width);
        if (base == scalar)
            append(printer, "_t");
        else
            append_number(printer, base->element == scalar ? "vec%" PRIu64 : "mat%" PRIu64, base->length);
        if (base->opcode == SpvOpTypeMatrix)
            append_number(printer, "x%" PRIu64, base->element->length);
    }
    for (; type != base; type = type->element)
        append_number(printer, "[%" PRIu64 "]", type->length);
}

void print(struct printer *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *c = format; *c; c++) {
        if (*c != '#') {
            VECTOR_PUSH(printer->model->job, printer->text, *c);
            for (uint32_t i = 0; *c == '\n' && i < printer->indent; i++)
                append(printer, "    ");
        } else if (*++c == 't') {
            append_type(printer, va_arg(arguments, const struct type *));
        } else if (*c == 'd') {
            append_number(printer, "%" PRIu64, va_arg(arguments, uint32_t));
        } else if (*c == 's') {
            append(printer, va_arg(arguments, const char *));
        } else {
            const struct type *type = va_arg(arguments, const struct type *);
            print_expression(printer, type, va_arg(arguments, uint32_t));
        }
    }
    va_end(arguments);
}

void print_integer(struct printer *printer, const struct type *type, uint64_t bits) {
    print(printer, "#t(", type);
    append_number(printer, type->width > 32 ? "%" PRIu64 "ul)" : "%" PRIu64 "u)", bits);
}

void print_literal(struct printer *printer, const struct type *type) {
    static const char *const floats[] = {"0.0", "-0.0", "1.0", "1.0",   "-1.0", "2.0",
                                         "0.5", "0.1",  "3.0", "-7.25", "1e4"};
    struct model *model = printer->model;
    if (type->opcode == SpvOpTypeBool) {
        append(printer, chance(model, 50) ? "true" : "false");
    } else if (type->opcode == SpvOpTypeInt) {
        print_integer(printer, type, choose_bits(model, type));
    } else if (type->opcode == SpvOpTypeFloat) {
        print(printer, "#t(#s)", type, ONE_OF(model, floats));
    } else {
        print(printer, "#t(", type);
        for (uint32_t i = 0; i < type->length; i++) {
            append(printer, i ? ", " : "");
            print_literal(printer, part_of(type, i));
        }
        append(printer, ")");
    }
}

/* An index may itself be an element of several dimensions, so unchecked they could multiply without end. */
enum {
    MAX_NESTED_SUBSCRIPTS = 8
};

static void subscript(struct printer *printer, uint32_t length) {
    struct model *model = printer->model;
    const struct value *counter = choose_value(model, (struct wanted){.pointer = true, .max_bound = length});
    printer->subscripts++;
    if (counter && chance(model, 60))
        print(printer, chance(model, 80) ? "[uint(v#d)]" : "[-int(v#d) + #d]", counter->id, length - 1);
    else if (chance(model, 55) || !is_kept(model) || printer->subscripts > MAX_NESTED_SUBSCRIPTS)
        print(printer, "[#d]", below(model, length));
    else
        print(printer, "[#e % #du]", model->word, 0, length);
    printer->subscripts--;
}

void print_place_in(struct printer *printer, const struct value *variable, const struct type *part) {
    print(printer, "v#d", variable->id);
    for (const struct type *type = variable->type; type != part;) {
        uint32_t member = type->element ? 0 : choose_member(printer->model, type, part);
        if (type->element)
            subscript(printer, type->length);
        else
            print(printer, ".m#d", member);
        type = part_of(type, member);
    }
}

static void leaf(struct printer *printer, const struct type *type) {
    struct model *model = printer->model;
    const struct value *variable = choose_value(model, (struct wanted){.pointer = true, .containing = type});
    if (chance(model, model->constant_percent) || (!variable && type->length))
        print_literal(printer, type);
    else if (variable)
        print_place_in(printer, variable, type);
    else if (type == model->boolean)
        print(printer, "((#e & 1u) != 0u)", model->word, 0);
    else
        print(printer, "#t(#e)", type, model->word, 0);
}

/* A writable parameter is `inout`, and a scratch variable stands in where nothing in scope fits it. */
void print_call(struct printer *printer, const struct function *function) {
    print(printer, "f#d(", function->id);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const struct value *parameter = &function->parameters[i];
        const struct value *variable =
            choose_value(printer->model,
                         (struct wanted){.pointer = true, .writable = true, .containing = parameter->type});
        append(printer, i ? ", " : "");
        if (!parameter->is_writable)
            print_expression(printer, parameter->type, 0);
        else if (variable)
            print_place_in(printer, variable, parameter->type);
        else
            print(printer, "scratch#d", parameter->id);
    }
    append(printer, ")");
}

static void integer_operation(struct printer *printer, const struct type *type, uint32_t depth) {
    static const char *const operators[] = {"+", "+", "-", "*", "&", "|", "^"};
    struct model *model = printer->model;
    const struct type *other =
        shaped_like(model, type, choose_scalar(model, chance(model, 70) ? SpvOpTypeInt : SpvOpTypeFloat));
    switch (below(model, 12)) {
    case 0:
        print(printer, "(#e / (#e & #t(63) | #t(1)))", type, depth, type, depth, type, type);
        break;
    case 1:
        print(printer, "(#e #s (#e & #du))", type, depth, chance(model, 50) ? "<<" : ">>", model->word, depth,
              type->scalar->width - 1);
        break;
    case 2:
        print(printer, "(#s#e)", chance(model, 50) ? "~" : "- ", type, depth);
        break;
    case 3:
        print(printer, "#s(#e, #e)", chance(model, 50) ? "min" : "max", type, depth, type, depth);
        break;
    case 4:
        if (other->scalar->opcode == SpvOpTypeInt)
            print(printer, "#t(#e)", type, other, depth);
        else
            print(printer, "#t(step(#e, #e))", type, other, depth, other, depth);
        break;
    default:
        print(printer, "(#e #s #e)", type, depth, ONE_OF(model, operators), type, depth);
    }
}

static void float_operation(struct printer *printer, const struct type *type, uint32_t depth) {
    static const char *const operators[] = {"+", "+", "-", "*", "*", "/"};
    static const char *const functions[] = {"abs", "floor", "fract", "sign", "-"};
    struct model *model = printer->model;
    const struct type *other =
        shaped_like(model, type, choose_scalar(model, chance(model, 50) ? SpvOpTypeInt : SpvOpTypeFloat));
    const struct type *vector = sequence_type(model, SpvOpTypeVector, type->scalar, 2 + below(model, 3));
    uint32_t kind = below(model, 9);
    if (kind == 0)
        print(printer, "(#s(#e))", ONE_OF(model, functions), type, depth);
    else if (kind == 1)
        print(printer, "#t(#e)", type, other, depth);
    else if (kind == 2 && !type->length)
        print(printer, "dot(#e, #e)", vector, depth, vector, depth);
    else if (kind == 2)
        print(printer, "(#e * #e)", sequence_type(model, SpvOpTypeMatrix, type, vector->length), depth,
              vector, depth);
    else if (kind == 3 && model->stage == STAGE_FRAGMENT)
        print(printer, "#t(texture(sampler2D(picture, filtering), vec2(#e)))", type, type->scalar, 0);
    else
        print(printer, "(#e #s #e)", type, depth, ONE_OF(model, operators), kind == 4 ? type->scalar : type,
              depth);
}

static void comparison(struct printer *printer, uint32_t depth) {
    static const char *const operators[] = {"<", "<=", ">", ">=", "==", "!="};
    struct model *model = printer->model;
    const struct type *type = choose_scalar(model, chance(model, 75) ? SpvOpTypeInt : SpvOpTypeFloat);
    uint32_t kind = below(model, 10);
    if (kind < 2)
        print(printer, "(#e #s #e)", model->boolean, depth + 1, kind ? "&&" : "||", model->boolean,
              depth + 1);
    else if (kind == 2)
        print(printer, "(!#e)", model->boolean, depth + 1);
    else
        print(printer, "(#e #s #e)", type, depth, ONE_OF(model, operators), type, depth);
}

static void operation(struct printer *printer, const struct type *type, uint32_t depth) {
    struct model *model = printer->model;
    uint32_t kind = below(model, 100);
    const struct function *function = kind < 12 ? choose_function(model, type) : NULL;
    if (function) {
        print_call(printer, function);
    } else if (kind >= 90 && !is_aggregate(type)) { /* glslang 12 mixes up the layouts of aggregates here */
        print(printer, "(#e ? #e : #e)", model->boolean, 1, type, depth, type, depth);
    } else if (type->opcode == SpvOpTypeVector && kind >= 75) {
        print(printer, "#e.", type, depth);
        for (uint32_t i = 0; i < type->length; i++)
            append(printer, (char[]){"xyzw"[below(model, type->length)], '\0'});
    } else if (type->length && (type->opcode != SpvOpTypeVector || kind >= 55)) {
        print(printer, "#t(", type);
        for (uint32_t i = 0; i < type->length; i++)
            print(printer, "#s#e", i ? ", " : "", part_of(type, i), type->scalar_count > 4 ? 0 : depth);
        append(printer, ")");
    } else if (type == model->word && model->stage == STAGE_WORKGROUP && kind < 30) {
        print(printer, "subgroupAdd(#e)", type, depth);
    } else if (type == model->boolean) {
        comparison(printer, depth);
    } else if (type->scalar->opcode == SpvOpTypeInt) {
        integer_operation(printer, type, depth);
    } else {
        float_operation(printer, type, depth);
    }
}

static void note_if_narrow(struct printer *printer, const struct type *scalar) {
    if (!scalar || scalar->opcode == SpvOpTypeBool || scalar->width >= 32)
        return;
    for (uint32_t i = 0; i < printer->narrow_scalars.count; i++)
        if (printer->narrow_scalars.items[i] == scalar)
            return;
    VECTOR_PUSH(printer->model->job, printer->narrow_scalars, scalar);
}

static void print_expression(struct printer *printer, const struct type *type, uint32_t depth) {
    struct model *model = printer->model;
    struct node parent;
    note_if_narrow(printer, type->scalar);
    if (!enter_node(model, NEXT_CHILD, &parent))
        print_literal(printer, type);
    else if (depth && chance(model, 75) && is_kept(model))
        operation(printer, type, depth - 1);
    else
        leaf(printer, type);
    model->node = parent;
}
