/* Follows no link and no local operand, so that it can also show a stream that is broken. */
#include "ir/print.h"

#include "ir/globals.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_INDENT = 32 /* levels; beyond it, deep nests would make the text grow quadratically */
};

struct printer {
    const struct ir_module *module;
    ir_text *text;
};

#define PUT(printer, ...) ir_print_format((printer)->module->job, (printer)->text, __VA_ARGS__)

void ir_print_format(struct job *job, ir_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    VECTOR_RESERVE(job, *text, text->count + size);
    va_start(arguments, format);
    text->count += (uint32_t)vsnprintf(text->items + text->count, size, format, arguments);
    va_end(arguments);
}

static const char *name_of(uint32_t op) {
    static const char *const markers[] = {"IF",         "LOOP", "SWITCH", "BLOCK", "ELSE",
                                          "CONTINUING", "CASE", "END",    "EXIT",  "REPEAT"};
    if (ir_is_control(op))
        return op - IR_IF < COUNT_OF(markers) ? markers[op - IR_IF] : "?";
    if (op < SPV_GLSL_BASE)
        return spv_opcode(op) ? spv_opcode(op)->name + strlen("Op") : "?";
    const struct spv_enumerant *extended =
        spv_enumerant(spv_instruction_set("GLSL.std.450"), op - SPV_GLSL_BASE);
    return extended ? extended->name : "?";
}

/* By its id in the input, if it had one. */
static void put_global(const struct printer *printer, ir_value global) {
    const struct ir_inst *inst = ir_global(printer->module, global);
    if (inst->origin)
        PUT(printer, "%s@%u", name_of(inst->op), inst->origin);
    else
        PUT(printer, "%s@new%u", name_of(inst->op), ir_global_index(global));
}

static bool is_signed(const struct ir_inst *type) {
    return type->op == SpvOpTypeInt && type->operands[SPV_INT_SIGNED];
}

static void put_type(const struct printer *printer, ir_value type) {
    const struct ir_module *module = printer->module;
    const struct ir_inst *lane = ir_global(module, ir_lane_type(module, type));
    uint32_t width = ir_scalar_width(module, ir_lane_type(module, type));
    if (!width) {
        put_global(printer, type);
        return;
    }
    if (lane->op == SpvOpTypeBool)
        PUT(printer, "bool");
    else
        PUT(printer, "%s%u", lane->op == SpvOpTypeFloat ? "f" : is_signed(lane) ? "i" : "u", width);
    if (ir_lane_count(module, type))
        PUT(printer, "x%u", ir_lane_count(module, type));
}

static void put_scalar(const struct printer *printer, ir_value type, uint64_t bits) {
    const struct ir_inst *scalar = ir_global(printer->module, type);
    uint32_t width = ir_scalar_width(printer->module, type);
    if (scalar->op == SpvOpTypeBool) {
        PUT(printer, "%s", bits ? "true" : "false");
    } else if (scalar->op == SpvOpTypeInt && width) {
        bool is_negative = is_signed(scalar) && bits >> (width - 1);
        PUT(printer, "%s%" PRIu64, is_negative ? "-" : "",
            is_negative ? -bits & UINT64_MAX >> (64 - width) : bits);
    } else if (width == 32) {
        float number;
        memcpy(&number, &(uint32_t){(uint32_t)bits}, sizeof number);
        PUT(printer, "%.9g", (double)number);
    } else {
        PUT(printer, "0x%" PRIx64, bits);
    }
}

static void put_value(const struct printer *printer, ir_value value) {
    uint64_t bits;
    if (!ir_is_global(value))
        PUT(printer, "%%%u", value);
    else if (ir_scalar_bits(printer->module, value, &bits))
        put_scalar(printer, ir_global(printer->module, value)->type, bits);
    else
        put_global(printer, value);
}

static void put_operands(const struct printer *printer, const struct ir_inst *inst, uint32_t first) {
    for (uint32_t i = first; i < inst->count; i++) {
        PUT(printer, "%s", i > first ? ", " : " ");
        if (ir_operand_is_value(inst, i))
            put_value(printer, inst->operands[i]);
        else
            PUT(printer, "#%u", inst->operands[i]);
    }
}

static void put_control(const struct printer *printer, const struct ir_inst *inst) {
    if (inst->op == IR_EXIT) {
        PUT(printer, " to %u", inst->link);
    } else if (inst->op == IR_CASE) {
        PUT(printer, "%s", inst->operands[IR_CASE_IS_DEFAULT] ? " default" : "");
        put_operands(printer, inst, IR_CASE_LITERALS);
    } else if (inst->op == IR_SWITCH) {
        PUT(printer, " ");
        put_value(printer, inst->operands[IR_SWITCH_SELECTOR]);
    } else if (inst->op == IR_LOOP && inst->operands[IR_LOOP_CONTROL]) {
        put_operands(printer, inst, IR_LOOP_CONTROL);
    } else if ((inst->op == IR_IF || inst->op == IR_REPEAT) && inst->operands[IR_CONDITION]) {
        PUT(printer, "%s", inst->operands[IR_NEGATED] ? " not " : " ");
        put_value(printer, inst->operands[IR_CONDITION]);
    }
}

static void put_operation(const struct printer *printer, const struct ir_inst *inst) {
    put_operands(printer, inst, 0);
    if (inst->type) {
        PUT(printer, " : ");
        put_type(printer, inst->type);
    }
    for (uint32_t set = inst->attrs; set; set = printer->module->attrs.items[set].rest) {
        uint32_t index = printer->module->attrs.items[set].decoration;
        const uint32_t *words = printer->module->decorations.items[index].words;
        const struct spv_enumerant *decoration = spv_enumerant(&spv_kinds[SpvKindDecoration], words[0]);
        PUT(printer, " %s", decoration ? decoration->name : "?");
    }
}

void ir_print(const struct ir_module *module, const struct ir_body *body, ir_text *text) {
    const struct printer printer = {module, text};
    int depth = 0;
    for (uint32_t i = 1; i < body->insts.count; i++) {
        const struct ir_inst *inst = &body->insts.items[i];
        if (ir_is_removed(inst))
            continue;
        depth -= ir_is_label(inst->op) && depth;
        PUT(&printer, "%4u  %*s%s", i, 2 * (depth < MAX_INDENT ? depth : MAX_INDENT), "", name_of(inst->op));
        if (ir_is_control(inst->op))
            put_control(&printer, inst);
        else
            put_operation(&printer, inst);
        PUT(&printer, "\n");
        depth += ir_is_control(inst->op) && inst->op < IR_END;
    }
}
