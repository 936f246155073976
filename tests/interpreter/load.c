/* Reads a module's declarations, gives the specialization constants their values, and lays out registers. */
#include "interpreter/machine.h"

#include "spv/operands.h"

enum {
    MAX_TYPE_CELLS = 1 << 20,
    MAX_REGISTERS = 1 << 22,
};

/* Registered numbers, as in a module's header. */
enum {
    TOOL_GLSLANG = 8,
    TOOL_SHADERC = 13,
};

uint32_t decoration_of(const struct id *id, uint32_t member, uint32_t kind, uint32_t otherwise) {
    for (const struct decoration *entry = id->decorations; entry; entry = entry->next)
        if (entry->kind == kind && entry->member == member)
            return entry->value;
    return otherwise;
}

static void decorate(struct run *run, uint32_t target, uint32_t member, uint32_t kind, uint32_t value) {
    struct decoration entry = {run->ids[target].decorations, member, kind, value};
    run->ids[target].decorations = job_copy(&run->job, &entry, 1, sizeof entry);
}

static void load_decoration(struct run *run, const struct spv_inst *inst) {
    bool of_member = inst->opcode == SpvOpMemberDecorate;
    const uint32_t *kind = inst->operands + 1 + of_member;
    bool has_value = inst->operand_count > 2U + of_member;
    decorate(run, inst->operands[0], of_member ? inst->operands[1] : NONE, kind[0], has_value ? kind[1] : 1);
}

static void load_group_decoration(struct run *run, const struct spv_inst *inst) {
    bool of_members = inst->opcode == SpvOpGroupMemberDecorate;
    for (uint32_t i = 1; i < inst->operand_count; i += 1 + of_members)
        for (const struct decoration *entry = run->ids[inst->operands[0]].decorations; entry;
             entry = entry->next)
            decorate(run, inst->operands[i], of_members ? inst->operands[i + 1] : NONE, entry->kind,
                     entry->value);
}

static void load_struct(struct run *run, const struct spv_inst *inst, struct id *type) {
    struct member *members = JOB_NEW(&run->job, struct member, inst->operand_count);
    type->members = members;
    type->length = inst->operand_count;
    type->cells = 0;
    for (uint32_t i = 0; i < type->length; i++) {
        members[i] = (struct member){&run->ids[inst->operands[i]], type->cells,
                                     decoration_of(type, i, SpvDecorationOffset, 0),
                                     decoration_of(type, i, SpvDecorationMatrixStride, 0),
                                     decoration_of(type, i, SpvDecorationRowMajor, 0)};
        type->cells += members[i].type->cells;
    }
}

static void load_sequence(struct run *run, struct id *type, uint32_t element, uint64_t length) {
    type->element = &run->ids[element];
    type->scalar = type->element->scalar;
    if (length > MAX_TYPE_CELLS || length * type->element->cells > MAX_TYPE_CELLS)
        stop(run, RUN_UNSUPPORTED, "a type is too large");
    type->length = (uint32_t)length;
    type->cells = type->length * type->element->cells;
}

/* Returns false if the instruction declares no type that the interpreter knows. */
static bool load_type(struct run *run, const struct spv_inst *inst, struct id *type) {
    const uint32_t *words = inst->operands;
    type->cells = 1;
    type->array_stride = decoration_of(type, NONE, SpvDecorationArrayStride, 0);
    switch (inst->opcode) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        type->scalar = type;
        type->width = inst->opcode == SpvOpTypeBool ? 1 : words[0];
        type->is_signed = inst->opcode == SpvOpTypeInt && words[1];
        return inst->opcode != SpvOpTypeFloat || inst->operand_count == 1;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        load_sequence(run, type, words[0], words[1]);
        return true;
    case SpvOpTypeVectorIdEXT:
        type->opcode = SpvOpTypeVector;
        load_sequence(run, type, words[0], operand(run, inst, 1)->bits);
        return true;
    case SpvOpTypeArray:
        load_sequence(run, type, words[0], operand(run, inst, 1)->bits);
        return true;
    case SpvOpTypeRuntimeArray:
        load_sequence(run, type, words[0], 0);
        return true;
    case SpvOpTypeStruct:
        load_struct(run, inst, type);
        return true;
    case SpvOpTypePointer:
        type->storage_class = words[0];
        type->element = &run->ids[words[1]];
        type->scalar = type;
        type->width = 64;
        return true;
    case SpvOpTypeVoid:
    case SpvOpTypeFunction:
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeSampledImage:
        return true;
    default:
        return false;
    }
}

static struct cell scalar_constant(const struct run *run, const struct spv_inst *inst, const struct id *id) {
    uint64_t bits = inst->opcode == SpvOpConstantTrue || inst->opcode == SpvOpSpecConstantTrue;
    for (uint32_t i = 0; i < inst->operand_count && i < 2; i++)
        bits |= (uint64_t)inst->operands[i] << 32 * i;
    uint32_t spec_id = decoration_of(id, NONE, SpvDecorationSpecId, NONE);
    for (size_t i = 0; spec_id != NONE && i < run->inputs.spec_value_count; i++)
        if (run->inputs.spec_values[i].id == spec_id)
            bits = run->inputs.spec_values[i].bits;
    return defined(id->type->opcode == SpvOpTypeBool ? bits != 0 : low_bits(bits, id->type->width));
}

static void load_constant(struct run *run, struct spv_inst inst, struct id *id) {
    id->constant = JOB_NEW(&run->job, struct cell, id->cells + 1);
    switch (inst.opcode) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
        *id->constant = scalar_constant(run, &inst, id);
        return;
    case SpvOpSpecConstantOp:
        inst.opcode = *inst.operands++;
        inst.operand_count--;
        break;
    default:
        break;
    }
    compute(run, &inst, id->constant);
    if (decoration_of(id, NONE, SpvDecorationBuiltIn, NONE) == SpvBuiltInWorkgroupSize)
        for (uint32_t i = 0; i < 3; i++)
            run->workgroup_size[i] = (uint32_t)id->constant[i].bits;
}

/* A variable's cells follow those of its pointer. */
static void assign_registers(struct run *run, struct id *id) {
    id->position = run->register_count;
    run->register_count += id->cells + (id->opcode == SpvOpVariable ? id->type->element->cells : 0);
    if (run->register_count > MAX_REGISTERS)
        stop(run, RUN_UNSUPPORTED, "the module has too many values");
}

static void load_global_variable(struct run *run, const struct spv_inst *inst, struct id *id) {
    const struct id *type = id->type->element;
    if (id->type->storage_class == SpvStorageClassWorkgroup) {
        bool is_block = decoration_of(type, NONE, SpvDecorationBlock, 0);
        run->has_workgroup_blocks |= is_block;
        run->has_workgroup_cells |= !is_block;
        if (run->has_workgroup_blocks && run->has_workgroup_cells)
            stop(run, RUN_UNSUPPORTED, "only some of workgroup memory has an explicit layout");
    }
    if (is_byte_memory(run, id->type->storage_class)) {
        id->constant = JOB_NEW(&run->job, struct cell, 1);
        *id->constant = defined(resource_address(run, id));
        note_resource(run, id);
        if (inst->operand_count > 1)
            VECTOR_PUSH(&run->job, run->variables, *inst);
    } else if (id->type->storage_class == SpvStorageClassWorkgroup) {
        id->constant = JOB_NEW(&run->job, struct cell, 1 + type->cells);
        *id->constant = (struct cell){.target = id->constant + 1, .state = CELL_DEFINED};
        if (inst->operand_count > 1)
            copy_cells(id->constant + 1, operand(run, inst, 1), type->cells);
    } else {
        assign_registers(run, id);
        VECTOR_PUSH(&run->job, run->variables, *inst);
    }
}

static void load_entry_point(struct run *run, const struct spv_inst *inst) {
    const char *wanted = run->inputs.entry_point;
    if (!run->entry_point.info && (!wanted || strcmp(wanted, spv_string(&run->job, inst, 2)) == 0)) {
        run->entry_point = *inst;
        run->model = inst->operands[0];
    }
}

static void load_import(struct run *run, const struct spv_inst *inst, struct id *set) {
    static const char prefix[] = "NonSemantic.";
    const char *name = spv_string(&run->job, inst, 0);
    set->is_non_semantic = strncmp(name, prefix, strlen(prefix)) == 0;
    if (strcmp(name, "GLSL.std.450") == 0)
        run->glsl_set = inst->result;
}

static void load_declaration(struct run *run, const struct spv_inst *inst, struct id *id) {
    switch (inst->opcode) {
    case SpvOpEntryPoint:
        load_entry_point(run, inst);
        break;
    case SpvOpExtInstImport:
        load_import(run, inst, id);
        break;
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
        load_decoration(run, inst);
        break;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        load_group_decoration(run, inst);
        break;
    case SpvOpTypeForwardPointer:
        run->ids[inst->operands[0]].cells = 1;
        break;
    case SpvOpVariable:
        load_global_variable(run, inst, id);
        break;
    case SpvOpString:
    case SpvOpDecorationGroup:
        break;
    default:
        if (inst->type)
            load_constant(run, *inst, id);
        else if (inst->result && !load_type(run, inst, id))
            unsupported(run, inst);
    }
}

/* The WorkgroupSize built-in, where there is one, overrides the execution mode. */
static void load_workgroup_size(struct run *run, const struct spv_module *module) {
    for (struct spv_inst inst = {0};
         !run->workgroup_size[0] && spv_next(&run->job, module, &inst) && inst.opcode != SpvOpFunction;) {
        if ((inst.opcode != SpvOpExecutionMode && inst.opcode != SpvOpExecutionModeId) ||
            inst.operands[0] != run->entry_point.operands[1])
            continue;
        for (uint32_t i = 0; i < 3; i++)
            if (inst.operands[1] == SpvExecutionModeLocalSize)
                run->workgroup_size[i] = inst.operands[2 + i];
            else if (inst.operands[1] == SpvExecutionModeLocalSizeId)
                run->workgroup_size[i] = (uint32_t)operand(run, &inst, 2 + i)->bits;
    }
}

/*
 * HLSL's discard is a demotion, which its compilers write as OpKill. Mesa knows such a module by its tool:
 * glslang with HLSL as the source language, or DXC when it was not allowed to demote.
 */
static bool kill_demotes(struct run *run, const struct spv_module *module) {
    bool is_hlsl = false;
    bool can_demote = false;
    for (struct spv_inst inst = {0}; spv_next(&run->job, module, &inst) && !inst.type;) {
        is_hlsl |= inst.opcode == SpvOpSource && inst.operands[0] == SpvSourceLanguageHLSL;
        can_demote |=
            inst.opcode == SpvOpCapability && inst.operands[0] == SpvCapabilityDemoteToHelperInvocation;
    }
    uint32_t tool = module->words[SPV_HEADER_GENERATOR] >> SPV_GENERATOR_TOOL_SHIFT;
    return tool == SPV_TOOL_DXC ? !can_demote : is_hlsl && (tool == TOOL_GLSLANG || tool == TOOL_SHADERC);
}

static bool has_no_meaning(const struct run *run, const struct spv_inst *inst) {
    if (inst->opcode == SpvOpExtInst || inst->opcode == SpvOpExtInstWithForwardRefsKHR)
        return run->ids[inst->operands[0]].is_non_semantic || run->ids[inst->type].opcode == SpvOpTypeVoid;
    return inst->opcode == SpvOpLine || inst->opcode == SpvOpNoLine || inst->opcode == SpvOpNop;
}

void load_module(struct run *run) {
    struct spv_module module = spv_open(&run->job, run->code, run->size);
    run->ids = JOB_NEW(&run->job, struct id, module.bound);
    VECTOR_RESERVE(&run->job, run->instructions, module.word_count / 4);
    for (struct spv_inst inst = {0}; spv_next(&run->job, &module, &inst);) {
        if (has_no_meaning(run, &inst))
            continue;
        struct id *id = &run->ids[inst.result];
        id->opcode = inst.opcode;
        id->type = &run->ids[inst.type];
        id->cells = inst.type ? id->type->cells : 0;
        if (inst.opcode != SpvOpFunction && !run->instructions.count) {
            load_declaration(run, &inst, id);
            continue;
        }
        if (inst.opcode == SpvOpFunction || inst.opcode == SpvOpLabel)
            id->position = run->instructions.count;
        else if (inst.result)
            assign_registers(run, id);
        run->reconverges |= needs_neighbours(inst.opcode);
        VECTOR_PUSH(&run->job, run->instructions, inst);
    }
    if (!run->entry_point.info)
        stop(run, RUN_UNSUPPORTED, "there is no such entry point");
    load_workgroup_size(run, &module);
    run->kill_demotes =
        run->model == SpvExecutionModelFragment && !run->inputs.kill_ends && kill_demotes(run, &module);
}
