/*
 * What each operation does beyond giving its result, which the grammar does not say. effects.def has a
 * row for each operation that has been reviewed; any other is opaque.
 */
#pragma once

#include "spv/module.h"

/* GLSL.std.450's instructions are numbered after the core opcodes, so that one table serves both. */
#define SPV_GLSL(name) (SPV_OPCODE_LIMIT + GLSLstd450##name)

enum {
    SPV_GLSL_BASE = SPV_OPCODE_LIMIT,
    SPV_OPERATION_LIMIT = SPV_GLSL_BASE + GLSLstd450Count,
};

enum spv_effect {
    /* It may be dropped when its result is unused. */
    SPV_REMOVABLE = 1 << 0,
    /* Equal operands give an equal result wherever the first one dominates the second. */
    SPV_PURE = 1 << 1,
    /* It is cheap and harmless on any operands, so it may run where the program did not ask for it. */
    SPV_SPECULATABLE = 1 << 2,
    /* Its two operands may be swapped, bit for bit. */
    SPV_COMMUTATIVE = 1 << 3,
    /* It takes derivatives: equal operands give an equal result only within one straight run of code. */
    SPV_DERIVATIVE = 1 << 4,
    /* It may read memory that shaders can write, through its operands or otherwise. */
    SPV_READS = 1 << 5,
    /* It may write or synchronize memory other than the invocation's own Function and Private variables. */
    SPV_WRITES_SHARED = 1 << 6,
    /* It may write any memory at all, or change which invocations are helpers. */
    SPV_WRITES_ANY = 1 << 7,
    /* It ends a block, and control does not go on within the function. */
    SPV_TERMINATES = 1 << 8,
    /* It works on numbers alone: no operand is a pointer or a handle, and neither is the result. */
    SPV_NUMERIC = 1 << 9,

    SPV_OPAQUE = SPV_READS | SPV_WRITES_SHARED | SPV_WRITES_ANY,
};

/* Holds each row XOR SPV_OPAQUE, so that a missing row reads as opaque. */
extern const uint16_t spv_effect_table[SPV_OPERATION_LIMIT];

/* `operation` is an opcode or SPV_GLSL(name), and below SPV_OPERATION_LIMIT. */
static inline uint16_t spv_effects(uint32_t operation) {
    return spv_effect_table[operation] ^ SPV_OPAQUE;
}

uint16_t spv_apply_image_operands(uint16_t effects, uint32_t mask);

/* The effects of one instruction: its row, as changed by the image operands that follow its fixed ones. */
static inline uint16_t spv_effects_of(const struct spv_inst *inst) {
    const struct spv_opcode *info = inst->info;
    uint32_t index = info->outline.fixed;
    bool has_mask = inst->operand_count > info->outline.most && index < info->operand_count &&
                    info->operands[index].kind == SpvKindImageOperands;
    uint16_t effects = spv_effects(inst->opcode);
    return has_mask ? spv_apply_image_operands(effects, inst->operands[index]) : effects;
}

/* Whether the optimizer has been reviewed against a feature, which might redefine known opcodes. */
bool spv_capability_is_reviewed(uint32_t capability);
bool spv_extension_is_reviewed(const char *name);
bool spv_execution_mode_is_reviewed(uint32_t mode);
