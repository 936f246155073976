/*
 * Looks through the instructions that build and take apart structs, arrays and matrices:
 *
 *     s = S(a, b);  t = s with .y = c;  x = t.x;    =>    x = a;
 *
 * An index that is out of range is never folded; it may lie on a path that does not run.
 */
#include "opt/fold/fold.h"
#include "opt/forward/forward.h"

enum {
    MAX_STEPS = 32, /* through inserts, which would otherwise be quadratic */
    MAX_PATH = 16,
};

static bool is_transparent(const struct optimizer *opt, const struct ir_inst *def) {
    return !has_attr(opt, def->attrs, ~IR_ATTR_RELAXED);
}

struct path {
    ir_value composite;
    const uint32_t *indices;
    uint32_t count;
};

static void descend(struct path *path, ir_value part, uint32_t count) {
    *path = (struct path){part, path->indices + count, path->count - count};
}

static bool step_through_insert(struct path *path, const struct ir_inst *insert) {
    uint32_t count = insert->count - SPV_INSERT_INDICES;
    for (uint32_t i = 0; i < count && i < path->count; i++) {
        if (insert->operands[SPV_INSERT_INDICES + i] != path->indices[i]) {
            path->composite = insert->operands[SPV_INSERT_COMPOSITE];
            return true;
        }
    }
    if (count > path->count)
        return false;
    descend(path, insert->operands[SPV_INSERT_OBJECT], count);
    return true;
}

/* Moves the path to an earlier value that holds the same part. */
static bool step(struct optimizer *opt, struct path *path, ir_value wanted_type) {
    if (ir_is_global(path->composite)) {
        ir_value part = ir_constant_part(opt->module, path->composite, path->indices[0]);
        if (part)
            descend(path, part, 1);
        return part;
    }
    struct ir_inst def = def_of(opt, path->composite);
    if (!is_transparent(opt, &def) || !ir_is_aggregate(opt->module, def.type))
        return false;
    if (def.op == SpvOpCompositeInsert)
        return step_through_insert(path, &def);
    if (def.op == SpvOpCompositeConstruct && path->indices[0] < def.count) {
        descend(path, def.operands[path->indices[0]], 1);
        return true;
    }
    uint32_t wanted = ir_op_of(opt->module, wanted_type);
    if (def.op == SpvOpCopyLogical && wanted != SpvOpTypeStruct && wanted != SpvOpTypeArray) {
        path->composite = def.operands[0];
        return true;
    }
    return false;
}

static ir_value emit_path(struct optimizer *opt, const struct ir_inst *inst, const uint32_t *start,
                          uint32_t start_count, struct path path) {
    uint32_t operands[2 * MAX_PATH];
    memcpy(operands, start, start_count * sizeof *start);
    memcpy(operands + start_count, path.indices, path.count * sizeof *start);
    return emit_new(opt, SpvOpCompositeExtract, inst->type, inst->attrs, operands, start_count + path.count,
                    1);
}

ir_value fold_extract(struct optimizer *opt, const struct ir_inst *inst) {
    struct path path = {inst->operands[SPV_EXTRACT_COMPOSITE], inst->operands + SPV_EXTRACT_INDICES,
                        inst->count - SPV_EXTRACT_INDICES};
    if (path.count > MAX_PATH)
        return 0;
    uint32_t steps = 0;
    while (path.count && steps < MAX_STEPS && step(opt, &path, inst->type))
        steps++;
    if (!path.count)
        return path.composite;
    if (steps)
        return emit_path(opt, inst, &path.composite, 1, path);

    struct ir_inst def = def_of(opt, path.composite);
    /* A path does not lead on into a cooperative matrix, which drivers keep opaque. */
    if (def.op == SpvOpCompositeExtract && def.count <= MAX_PATH && is_transparent(opt, &def) &&
        ir_part_count(opt->module, def.type))
        return emit_path(opt, inst, def.operands, def.count, path);
    if (ir_op_of(opt->module, def.type) == SpvOpTypeVector)
        return fold_lane(opt, inst, path.composite, path.indices[0]);
    struct read read = {READ_EXTRACT, path.composite, {path.indices, path.count}, inst->type};
    return opt->forwards ? forward_read(opt, read) : 0;
}

/* The composite whose parts these are, all of them and in order; or 0. */
static ir_value common_source(struct optimizer *opt, const struct ir_inst *construct) {
    struct ir_inst first = def_of(opt, construct->operands[0]);
    if (first.op != SpvOpCompositeExtract || first.count <= SPV_EXTRACT_INDICES || first.count > MAX_PATH)
        return 0;
    uint32_t last = first.count - 1U;
    for (uint32_t i = 0; i < construct->count; i++) {
        struct ir_inst part = def_of(opt, construct->operands[i]);
        if (part.op != SpvOpCompositeExtract || part.count != first.count || part.operands[last] != i ||
            !is_transparent(opt, &part) ||
            memcmp(part.operands, first.operands, last * sizeof(uint32_t)) != 0)
            return 0;
    }
    ir_value type = type_of(opt, first.operands[SPV_EXTRACT_COMPOSITE]);
    for (uint32_t i = SPV_EXTRACT_INDICES; i < last; i++)
        type = ir_part_type(opt->module, type, first.operands[i]);
    if (type != construct->type)
        return 0;
    return last == SPV_EXTRACT_INDICES
               ? first.operands[SPV_EXTRACT_COMPOSITE]
               : emit_new(opt, SpvOpCompositeExtract, type, construct->attrs, first.operands, last, 1);
}

ir_value fold_construct(struct optimizer *opt, const struct ir_inst *inst) {
    struct ir_module *module = opt->module;
    bool is_vector = ir_op_of(module, inst->type) == SpvOpTypeVector;
    if (!inst->count || inst->count != ir_part_count(module, inst->type) ||
        ir_has(module, inst->type, IR_HANDLE))
        return is_vector ? fold_vector(opt, inst) : 0;

    uint32_t constants = 0;
    uint32_t undefined = 0;
    for (uint32_t i = 0; i < inst->count && ir_is_global(inst->operands[i]); i++) {
        /* A vector may be made of vectors of one lane, but a constant may not. */
        constants += ir_is_constant(module, inst->operands[i]) &&
                     (!is_vector || type_of(opt, inst->operands[i]) == ir_lane_type(module, inst->type));
        undefined += ir_is_undef(module, inst->operands[i]);
    }
    if (constants == inst->count)
        return ir_composite(module, inst->type, inst->operands, inst->count);
    if (undefined == inst->count)
        return ir_undef(module, inst->type);
    ir_value source = common_source(opt, inst);
    return source || !is_vector ? source : fold_vector(opt, inst);
}

/* An insert into a small composite whose parts are all known becomes a construct. */
ir_value fold_insert(struct optimizer *opt, const struct ir_inst *inst) {
    if (inst->count == SPV_INSERT_INDICES)
        return inst->operands[SPV_INSERT_OBJECT];
    if (ir_op_of(opt->module, inst->type) == SpvOpTypeVector)
        return fold_vector(opt, inst);

    ir_value composite = inst->operands[SPV_INSERT_COMPOSITE];
    struct ir_inst def = def_of(opt, composite);
    uint32_t count = ir_part_count(opt->module, inst->type);
    uint32_t index = inst->operands[SPV_INSERT_INDICES];
    if (count > MAX_PATH || index >= count || inst->count > MAX_PATH || def.type != inst->type ||
        !(ir_is_global(composite) || (def.op == SpvOpCompositeConstruct && is_transparent(opt, &def))))
        return 0;
    ir_value parts[MAX_PATH];
    for (uint32_t i = 0; i < count; i++) {
        parts[i] = ir_is_global(composite) ? ir_constant_part(opt->module, composite, i)
                   : i < def.count         ? def.operands[i]
                                           : 0;
        if (!parts[i])
            return 0;
    }
    uint32_t inner[MAX_PATH] = {inst->operands[SPV_INSERT_OBJECT], parts[index]};
    uint32_t inner_count = inst->count - 1U;
    memcpy(inner + SPV_INSERT_INDICES, inst->operands + SPV_INSERT_INDICES + 1,
           (inner_count - SPV_INSERT_INDICES) * sizeof *inner);
    parts[index] = inner_count == SPV_INSERT_INDICES
                       ? inst->operands[SPV_INSERT_OBJECT]
                       : emit_new(opt, SpvOpCompositeInsert, type_of(opt, parts[index]), 0, inner,
                                  inner_count, SPV_INSERT_INDICES);
    return emit_new(opt, SpvOpCompositeConstruct, inst->type, inst->attrs, parts, count, count);
}

ir_value fold_dynamic_lane(struct optimizer *opt, const struct ir_inst *inst) {
    ir_value vector = inst->operands[SPV_DYNAMIC_VECTOR];
    uint32_t index;
    if (!ir_constant_index(opt->module, inst->operands[inst->count - 1], &index) ||
        index >= ir_lane_count(opt->module, type_of(opt, vector)))
        return 0;
    if (inst->op == SpvOpVectorExtractDynamic)
        return emit_new(opt, SpvOpCompositeExtract, inst->type, inst->attrs, (uint32_t[]){vector, index}, 2,
                        1);
    return emit_new(opt, SpvOpCompositeInsert, inst->type, inst->attrs,
                    (uint32_t[]){inst->operands[SPV_DYNAMIC_COMPONENT], vector, index}, 3,
                    SPV_INSERT_INDICES);
}

/* A chain that starts from another becomes one, so that equal addresses are equal instructions. */
ir_value fold_chain(struct optimizer *opt, const struct ir_inst *inst) {
    ir_value base = inst->operands[SPV_POINTER];
    uint32_t added = inst->count - SPV_CHAIN_INDICES;
    if (!added)
        return base;
    struct ir_inst def = def_of(opt, base);
    if (!ir_is_chain(def.op) || !is_transparent(opt, &def) || def.count + added > MAX_PATH)
        return 0;
    uint32_t operands[MAX_PATH];
    memcpy(operands, def.operands, def.count * sizeof *operands);
    memcpy(operands + def.count, inst->operands + SPV_CHAIN_INDICES, added * sizeof *operands);
    return emit_new(opt, def.op == inst->op ? def.op : SpvOpAccessChain, inst->type, inst->attrs, operands,
                    def.count + added, def.count + added);
}
