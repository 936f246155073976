/* Types and constants: making them, once each, and asking about them. Wrong questions get 0 or false. */
#pragma once

#include "ir/ir.h"

static inline uint32_t ir_hash(const struct ir_inst *inst) {
    const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = (uint64_t)inst->type << 16 | inst->op;
    for (uint32_t i = 0; i < inst->count; i++)
        hash = hash * multiplier + inst->operands[i];
    return (uint32_t)((hash ^ hash >> 32) * multiplier >> 32);
}

static inline bool ir_equal(const struct ir_inst *a, const struct ir_inst *b) {
    if (a->op != b->op || a->type != b->type || a->count != b->count || a->attrs != b->attrs)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->operands[i] != b->operands[i])
            return false;
    return true;
}

void ir_init_globals(struct ir_module *module);

/* Works out a global's traits anew, after it or one of its operands has changed. */
void ir_derive_traits(struct ir_module *module, ir_value global);

/* Appends a global whose operands already live as long as the job, and works out its traits. */
static inline ir_value ir_adopt_global(struct ir_module *module, const struct ir_inst *inst) {
    ir_value value = IR_GLOBAL | module->globals.count;
    ir_push(module->job, &module->globals, inst);
    ir_derive_traits(module, value);
    return value;
}

/* The same, but it copies the operands. */
ir_value ir_add_global(struct ir_module *module, const struct ir_inst *inst);

/* Lets ir_intern find a global, unless it has an earlier twin. Returns whichever it will find. */
ir_value ir_register(struct ir_module *module, ir_value global);

/* The global that equals `inst`, added if there is none. */
ir_value ir_intern(struct ir_module *module, const struct ir_inst *inst);

/* ---- Types ---- */

ir_value ir_bool_type(struct ir_module *module);
ir_value ir_uint_type(struct ir_module *module);
ir_value ir_float_type(struct ir_module *module);
ir_value ir_vector_type(struct ir_module *module, ir_value lane_type, uint32_t lane_count);
ir_value ir_pointer_type(struct ir_module *module, uint32_t storage_class, ir_value pointee);

static inline bool ir_has(const struct ir_module *module, ir_value global, uint32_t traits) {
    return ir_global(module, global)->flags & traits;
}

static inline uint32_t ir_op_of(const struct ir_module *module, ir_value global) {
    return ir_global(module, global)->op;
}

static inline ir_value ir_pointee(const struct ir_module *module, ir_value type) {
    const struct ir_inst *pointer = ir_global(module, type);
    return pointer->op == SpvOpTypePointer ? pointer->operands[SPV_POINTER_POINTEE] : 0;
}

/* UINT32_MAX if the type is no pointer. */
static inline uint32_t ir_storage_class(const struct ir_module *module, ir_value type) {
    const struct ir_inst *pointer = ir_global(module, type);
    bool is_pointer = pointer->op == SpvOpTypePointer || pointer->op == SpvOpTypeUntypedPointerKHR;
    return is_pointer ? pointer->operands[SPV_POINTER_CLASS] : UINT32_MAX;
}

/* The components of a vector, or 0. That need not mean a scalar: the length of a vector may be an id. */
static inline uint32_t ir_lane_count(const struct ir_module *module, ir_value type) {
    const struct ir_inst *vector = ir_global(module, type);
    return vector->op == SpvOpTypeVector ? vector->operands[SPV_ELEMENT_COUNT] : 0;
}

/* A vector's component type; any other type is its own. */
static inline ir_value ir_lane_type(const struct ir_module *module, ir_value type) {
    const struct ir_inst *vector = ir_global(module, type);
    return vector->op == SpvOpTypeVector ? vector->operands[SPV_ELEMENT_TYPE] : type;
}

/* The bits in an integer or an IEEE float, and 1 for a boolean. */
static inline uint32_t ir_scalar_width(const struct ir_module *module, ir_value type) {
    const struct ir_inst *scalar = ir_global(module, type);
    if (scalar->op == SpvOpTypeBool)
        return 1;
    if (scalar->op != SpvOpTypeInt && (scalar->op != SpvOpTypeFloat || scalar->count > SPV_FLOAT_ENCODING))
        return 0;
    uint32_t width = scalar->operands[SPV_NUMBER_WIDTH];
    return width == 32 || width == 64 || width == 16 || width == 8 ? width : 0;
}

/* The parts of a vector, a matrix, a struct or an array of known length. */
uint32_t ir_part_count(const struct ir_module *module, ir_value type);
ir_value ir_part_type(const struct ir_module *module, ir_value type, uint32_t index);

/* A matrix, a struct or an array of known length: what is made of more than one leaf's worth. */
static inline bool ir_is_aggregate(const struct ir_module *module, ir_value type) {
    uint32_t op = ir_op_of(module, type);
    return (op == SpvOpTypeMatrix || op == SpvOpTypeStruct || op == SpvOpTypeArray) &&
           ir_part_count(module, type);
}

/* How many leaves of an aggregate come before a part. */
uint32_t ir_leaves_before(const struct ir_module *module, ir_value type, uint32_t index);

/* ---- Constants ---- */

static inline bool ir_is_constant(const struct ir_module *module, ir_value value) {
    return ir_is_global(value) && ir_has(module, value, IR_CONSTANT);
}

static inline bool ir_is_undef(const struct ir_module *module, ir_value value) {
    return ir_is_global(value) && ir_op_of(module, value) == SpvOpUndef;
}

/* Fills `inst` with the scalar constant, using `words` for its operands. */
void ir_describe_scalar(const struct ir_module *module, ir_value type, uint64_t bits, uint32_t words[2],
                        struct ir_inst *inst);

ir_value ir_scalar(struct ir_module *module, ir_value type, uint64_t bits);
ir_value ir_bool(struct ir_module *module, bool value);
ir_value ir_uint(struct ir_module *module, uint32_t value);
ir_value ir_composite(struct ir_module *module, ir_value type, ir_value *parts, uint32_t count);
ir_value ir_null(struct ir_module *module, ir_value type);
ir_value ir_undef(struct ir_module *module, ir_value type);

/* The bits of a scalar constant, zero-extended. */
bool ir_scalar_bits(const struct ir_module *module, ir_value value, uint64_t *bits);

static inline bool ir_is_negative(const struct ir_module *module, ir_value value) {
    const struct ir_inst *constant = ir_global(module, ir_is_global(value) ? value : 0);
    if (constant->op != SpvOpConstant || constant->operands[constant->count - 1] <= INT32_MAX)
        return false;
    const struct ir_inst *type = ir_global(module, constant->type);
    return type->op == SpvOpTypeInt && type->operands[SPV_INT_SIGNED];
}

/* A scalar constant as an index; one that is negative or huge gives UINT32_MAX. */
static inline bool ir_constant_index(const struct ir_module *module, ir_value value, uint32_t *index) {
    if (!ir_is_global(value))
        return false;
    /* Most are so small that their width does not matter. */
    const struct ir_inst *constant = ir_global(module, value);
    uint64_t bits =
        constant->op == SpvOpConstant && constant->count == 1 ? constant->operands[0] : UINT64_MAX;
    if (bits > INT8_MAX && !ir_scalar_bits(module, value, &bits))
        return false;
    *index = bits < UINT32_MAX ? (uint32_t)bits : UINT32_MAX;
    return true;
}

/* The type that one index of an access chain leads to. A struct gives 0 unless the index is known. */
static inline ir_value ir_indexed_type(const struct ir_module *module, ir_value type, ir_value index) {
    uint32_t number = UINT32_MAX;
    ir_constant_index(module, index, &number);
    return ir_part_type(module, type, number);
}

/* A part of a composite constant or of an undefined value. */
ir_value ir_constant_part(struct ir_module *module, ir_value composite, uint32_t index);
