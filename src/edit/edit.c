/* The editor's lists: how they are read, changed and written. */
#include "edit/edit.h"

static enum edit_section section_of(uint32_t opcode) {
    switch (opcode) {
    case SpvOpCapability:
        return EDIT_CAPABILITIES;
    case SpvOpExtension:
        return EDIT_EXTENSIONS;
    case SpvOpExtInstImport:
        return EDIT_IMPORTS;
    case SpvOpMemoryModel:
    case SpvOpSamplerImageAddressingModeNV:
        return EDIT_MEMORY_MODEL;
    case SpvOpEntryPoint:
        return EDIT_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return EDIT_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
        return EDIT_DEBUG;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateIdEXT:
    case SpvOpMemberDecorateString:
    case SpvOpDecorationGroup:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        return EDIT_DECORATIONS;
    case SpvOpFunction:
        return EDIT_CODE;
    default:
        return EDIT_GLOBALS;
    }
}

static bool annotates(const struct edit_node *node) {
    return node->opcode == SpvOpName || node->opcode == SpvOpMemberName ||
           (section_of(node->opcode) == EDIT_DECORATIONS && node->opcode != SpvOpDecorationGroup);
}

/* Lets edit_declare find what the module already has. Constants may be declared twice; the first is used. */
static void remember_declaration(struct edit *edit, const struct edit_node *node) {
    enum {
        MAX_OPERANDS = 4
    };
    uint32_t key[2 + MAX_OPERANDS] = {node->opcode, node->type};
    uint32_t first = node->type ? 2 : 1;
    if (node->operand_count > MAX_OPERANDS || node->opcode == SpvOpVariable)
        return;
    memcpy(key + first, node->operands, node->operand_count * sizeof *key);
    uint32_t *id = word_map_value(edit->job, &edit->declared, key, first + node->operand_count);
    if (!*id)
        *id = node->result;
}

static void link_after(struct edit *edit, struct edit_node *previous, struct edit_node *node) {
    node->section = previous->section;
    node->previous = previous;
    node->next = previous->next;
    *(node->next ? &node->next->previous : &edit->tails[node->section]) = node;
    previous->next = node;

    if (node->result) {
        if (edit->ids.items[node->result].definition)
            spv_malformed(edit->job, node->offset, "id %u is defined twice", node->result);
        edit->ids.items[node->result].definition = node;
    }
    if (annotates(node)) {
        uint32_t target = edit_word(edit, node, SPV_TARGET);
        if (target >= edit->ids.count)
            spv_malformed(edit->job, node->offset, "id %u is outside the bound", target);
        node->next_annotation = edit->ids.items[target].annotations;
        edit->ids.items[target].annotations = node;
    }
}

static void read_nodes(struct edit *edit) {
    struct edit_node *node = edit->original_nodes;
    enum edit_section section = EDIT_CAPABILITIES;
    for (struct spv_inst inst = {0}; spv_next(edit->job, &edit->original, &inst); node++) {
        *node = (struct edit_node){.operands = edit->words + inst.end - inst.operand_count,
                                   .type = inst.type,
                                   .result = inst.result,
                                   .offset = inst.offset,
                                   .opcode = (uint16_t)inst.opcode,
                                   .operand_count = (uint16_t)inst.operand_count};
        if (section_of(inst.opcode) > section)
            section = section_of(inst.opcode);
        link_after(edit, edit->tails[section], node);
        if (section == EDIT_GLOBALS && node->result)
            remember_declaration(edit, node);
        if (node->opcode == SpvOpExtInstImport &&
            strcmp(edit_string(edit, node, SPV_OPERAND), "GLSL.std.450") == 0)
            edit->glsl = node->result;
    }
}

struct edit *edit_open(struct job *job, const struct spv_module *module) {
    struct edit *edit = JOB_NEW(job, struct edit, 1);
    edit->job = job;
    edit->original = *module;
    for (unsigned section = 0; section < EDIT_SECTION_COUNT; section++) {
        edit->heads[section].section = (uint8_t)section;
        edit->tails[section] = &edit->heads[section];
    }
    for (struct spv_inst inst = {0}; spv_next(job, module, &inst);)
        edit->original_node_count++;
    edit->original_nodes = job_alloc(job, edit->original_node_count, sizeof *edit->original_nodes);
    edit->words = job_copy(job, module->words, module->word_count, sizeof *edit->words);
    VECTOR_RESET_ZERO(job, edit->ids, module->bound);
    read_nodes(edit);
    edit_expand_groups(edit);
    return edit;
}

void edit_close(struct edit *edit) {
    job_release(edit->job, edit->original_nodes, edit->original_node_count * sizeof *edit->original_nodes);
    job_release(edit->job, edit->words, edit->original.word_count * sizeof *edit->words);
    job_release(edit->job, edit->ids.items, edit->ids.capacity * sizeof *edit->ids.items);
}

static void write_node(struct job *job, u32_vector *words, const struct edit_node *node) {
    uint32_t length = 1U + (node->type != 0) + (node->result != 0) + node->operand_count;
    if (length > SPV_MAX_INSTRUCTION_WORDS || words->count + length > SPV_MAX_BYTES / sizeof(uint32_t))
        job_fail(job, VKHONE_OVER_LIMIT, "the module or one of its instructions would be too long");
    VECTOR_PUSH(job, *words, spv_first_word(node->opcode, length));
    if (node->type)
        VECTOR_PUSH(job, *words, node->type);
    if (node->result)
        VECTOR_PUSH(job, *words, node->result);
    VECTOR_APPEND(job, *words, node->operands, node->operand_count);
}

struct spv_module edit_write(struct edit *edit) {
    u32_vector words = {0};
    VECTOR_RESERVE(edit->job, words, edit->original.word_count + edit->original.word_count / 4);
    VECTOR_APPEND(edit->job, words, edit->words, SPV_HEADER_WORDS);
    words.items[SPV_HEADER_BOUND] = edit->ids.count;
    for (unsigned section = 0; section < EDIT_SECTION_COUNT; section++)
        for (const struct edit_node *node = edit_first(edit, section); node; node = node->next)
            write_node(edit->job, &words, node);
    return (struct spv_module){words.items, words.count, edit->original.version, edit->ids.count};
}

uint32_t edit_new_id(struct edit *edit) {
    if (edit->ids.count >= SPV_MAX_BOUND)
        job_fail(edit->job, VKHONE_OVER_LIMIT, "the id bound would exceed the limit of %d", SPV_MAX_BOUND);
    VECTOR_PUSH(edit->job, edit->ids, (struct edit_id){0});
    return edit->ids.count - 1;
}

void edit_add_operands(struct edit *edit, struct edit_node *node, struct edit_words operands) {
    uint32_t count = node->operand_count + operands.count;
    if (count > SPV_MAX_INSTRUCTION_WORDS)
        job_fail(edit->job, VKHONE_OVER_LIMIT, "an instruction would be too long");
    job_spend(edit->job, 1 + count);
    uint32_t *all = job_alloc(edit->job, count, sizeof *all);
    for (uint32_t i = 0; i < count; i++)
        all[i] = i < node->operand_count ? node->operands[i] : operands.words[i - node->operand_count];
    node->operands = all;
    node->operand_count = (uint16_t)count;
}

void edit_replace(struct edit *edit, struct edit_node *node, struct edit_words instruction) {
    node->opcode = (uint16_t)instruction.words[0];
    node->operand_count = 0;
    edit_add_operands(edit, node, (struct edit_words){instruction.words + 1, instruction.count - 1});
}

static struct edit_node *insert(struct edit *edit, struct edit_node *previous, uint32_t result,
                                struct edit_words instruction) {
    const struct spv_opcode *info = spv_opcode(instruction.words[0]);
    uint32_t first = 1U + info->has_type;
    job_spend(edit->job, sizeof(struct edit_node) / sizeof(uint32_t));
    struct edit_node *node = JOB_NEW(edit->job, struct edit_node, 1);
    node->opcode = (uint16_t)instruction.words[0];
    node->offset = previous->offset;
    node->type = info->has_type ? edit_definition(edit, instruction.words[1])->result : 0;
    node->result = info->has_result && !result ? edit_new_id(edit) : result;
    edit_add_operands(edit, node, (struct edit_words){instruction.words + first, instruction.count - first});
    link_after(edit, previous, node);
    return node;
}

void edit_emit_as(struct edit *edit, uint32_t result, struct edit_words instruction) {
    edit->cursor = insert(edit, edit->cursor, result, instruction);
}

uint32_t edit_emit(struct edit *edit, struct edit_words instruction) {
    edit_emit_as(edit, 0, instruction);
    return edit->cursor->result;
}

uint32_t edit_append(struct edit *edit, enum edit_section section, struct edit_words instruction) {
    return insert(edit, edit->tails[section], 0, instruction)->result;
}

void edit_remove(struct edit *edit, struct edit_node *node) {
    node->previous->next = node->next;
    *(node->next ? &node->next->previous : &edit->tails[node->section]) = node->previous;
    node->opcode = SpvOpNop;
}
