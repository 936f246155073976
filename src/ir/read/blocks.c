#include "ir/read/blocks.h"

uint32_t block_of(const struct reader *reader, const struct spv_inst *user, uint32_t id) {
    ir_value value = id < reader->module->input.bound ? reader->module->value_of_id[id] : 0;
    if (!(value & READER_LABEL))
        spv_malformed(reader->job, user->offset, "%s uses id %u as a label", user->info->name, id);
    return value & ~READER_LABEL;
}

static void list_moves(struct reader *reader, struct blocks *blocks, uint32_t target) {
    uint32_t first_phi = blocks->list.items[target].first_phi;
    for (uint32_t phi = first_phi; phi < first_phi + blocks->list.items[target].phi_count; phi++) {
        struct spv_inst inst = spv_inst_at(reader->job, &reader->module->input, blocks->phis.items[phi]);
        if (inst.operand_count % 2)
            spv_malformed(reader->job, inst.offset, "OpPhi has too few operands");
        for (uint32_t i = 0; i < inst.operand_count; i += 2) {
            struct block *from = &blocks->list.items[block_of(reader, &inst, inst.operands[i + 1])];
            VECTOR_PUSH(reader->job, blocks->moves,
                        (struct move){phi, inst.operands[i], target, from->first_move});
            from->first_move = blocks->moves.count;
        }
    }
}

/* Whether an opcode may be a phi, a merge, a label, a terminator or the edge of a function. */
static bool may_shape_blocks(uint32_t opcode) {
    static const bool listed[SpvOpUnreachable + 1] = {
        [SpvOpFunction] = true,
        [SpvOpFunctionParameter] = true,
        [SpvOpFunctionEnd] = true,
        [SpvOpPhi] = true,
        [SpvOpLoopMerge] = true,
        [SpvOpSelectionMerge] = true,
        [SpvOpLabel] = true,
        [SpvOpBranch] = true,
        [SpvOpBranchConditional] = true,
        [SpvOpSwitch] = true,
        [SpvOpKill] = true,
        [SpvOpReturn] = true,
        [SpvOpReturnValue] = true,
        [SpvOpUnreachable] = true,
    };
    return opcode >= COUNT_OF(listed) || listed[opcode];
}

/* Notes the merge, the phis and the terminator. Only the first word of each instruction is looked at. */
static uint32_t scan_block(struct reader *reader, struct blocks *blocks, struct block *block) {
    const struct spv_module *input = &reader->module->input;
    const uint32_t *words = input->words;
    for (uint32_t offset = block->start, end = input->word_count, length; offset < end; offset += length) {
        uint32_t opcode = words[offset] & SPV_OPCODE_MASK;
        length = words[offset] >> SPV_WORD_COUNT_SHIFT;
        if (UNLIKELY(length - 1 >= end - offset))
            spv_reject(reader->job, input, offset);
        if (!may_shape_blocks(opcode))
            continue;
        if (opcode >= SPV_OPCODE_LIMIT)
            spv_reject(reader->job, input, offset);

        if (spv_effects(opcode) & SPV_TERMINATES || (opcode >= SpvOpBranch && opcode <= SpvOpSwitch)) {
            block->terminator = offset;
            return offset + length;
        }
        if (opcode == SpvOpPhi) {
            VECTOR_PUSH(reader->job, blocks->phis, offset);
            block->phi_count++;
        } else if (opcode == SpvOpLoopMerge || opcode == SpvOpSelectionMerge) {
            block->merge = offset;
        } else if (opcode <= SpvOpLabel) {
            spv_malformed(reader->job, offset, "a block has no terminator");
        }
    }
    spv_malformed(reader->job, input->word_count, "the module ends within a function");
}

static bool may_lie_between_blocks(const struct reader *reader, const struct spv_inst *inst) {
    return inst->opcode == SpvOpLine || inst->opcode == SpvOpNoLine || inst->opcode == SpvOpNop ||
           (inst->opcode == SpvOpExtInst && reader_set_kind(reader, inst) >= SPV_SET_SHADER_DEBUG);
}

void find_blocks(struct reader *reader, struct spv_inst *inst, struct blocks *blocks) {
    const struct spv_module *input = &reader->module->input;
    blocks->list.count = blocks->phis.count = blocks->moves.count = 0;
    uint32_t start = blocks->parameters_end = inst->end;
    VECTOR_PUSH(reader->job, blocks->list, (struct block){0});

    while (inst->opcode != SpvOpFunctionEnd) {
        if (!spv_next(reader->job, input, inst))
            spv_malformed(reader->job, input->word_count, "the module ends within a function");
        if (inst->opcode == SpvOpLabel) {
            reader_define_local(reader, inst, READER_LABEL | blocks->list.count);
            VECTOR_PUSH(reader->job, blocks->list,
                        (struct block){.start = inst->end, .first_phi = blocks->phis.count});
            inst->end = scan_block(reader, blocks, &VECTOR_LAST(blocks->list));
        } else if (inst->opcode == SpvOpFunctionParameter && blocks->list.count == 1) {
            blocks->parameters_end = inst->end;
        } else if (inst->opcode != SpvOpFunctionEnd && !may_lie_between_blocks(reader, inst)) {
            spv_malformed(reader->job, inst->offset, "%s lies outside any block", inst->info->name);
        }
    }
    blocks->operand_count = inst->end - start;
    blocks->inst_count = (inst->end - blocks->parameters_end) / 4 + 2 * blocks->list.count;
    for (uint32_t block = 1; blocks->phis.count && block < blocks->list.count; block++)
        list_moves(reader, blocks, block);
}
