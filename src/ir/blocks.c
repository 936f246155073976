#include "ir/blocks.h"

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

/* Notes the merge, the phis and the terminator. Only the first word of each instruction is looked at. */
static uint32_t scan_block(struct reader *reader, struct blocks *blocks, struct block *block) {
    const struct spv_module *input = &reader->module->input;
    for (uint32_t offset = block->start; offset < input->word_count;) {
        uint32_t opcode = input->words[offset] & SPV_OPCODE_MASK;
        uint32_t length = input->words[offset] >> SPV_WORD_COUNT_SHIFT;
        if (UNLIKELY(opcode >= SPV_OPCODE_LIMIT || length - 1 >= input->word_count - offset))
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
        } else if (UNLIKELY(opcode == SpvOpLabel ||
                            (opcode >= SpvOpFunction && opcode <= SpvOpFunctionEnd))) {
            spv_malformed(reader->job, offset, "a block has no terminator");
        }
        offset += length;
    }
    spv_malformed(reader->job, input->word_count, "the module ends within a function");
}

static bool may_lie_between_blocks(const struct reader *reader, const struct spv_inst *inst) {
    return inst->opcode == SpvOpLine || inst->opcode == SpvOpNoLine || inst->opcode == SpvOpNop ||
           (inst->opcode == SpvOpExtInst && reader_drops(reader, inst));
}

void find_blocks(struct reader *reader, struct spv_inst *inst, struct blocks *blocks) {
    const struct spv_module *input = &reader->module->input;
    blocks->list.count = blocks->phis.count = blocks->moves.count = 0;
    blocks->parameters_end = inst->end;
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
    blocks->inst_count = (inst->end - blocks->parameters_end) / 4 + 2 * blocks->list.count;
    for (uint32_t block = 1; blocks->phis.count && block < blocks->list.count; block++)
        list_moves(reader, blocks, block);
}
