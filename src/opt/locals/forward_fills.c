/*
 * The part of `forward-copies` for a loop that is too long to unroll, or whose length is unknown:
 *
 *     for (i = 0; i < 1024; i++) copy[i] = lights[i];  x = copy[j];    =>    x = lights[j];
 *
 * Slang and Tint write every large copy so. A read does again what round j did, which holds while the loop
 * dominates it, and neither the copy nor its sources have been written since. `dce` then removes the loop,
 * so one that is marked DontUnroll is left alone.
 */
#include "opt/locals/forward_fills.h"

#include "opt/analysis/trip_count.h"
#include "opt/locals/forward_copies.h"
#include "opt/locals/forward_rules.h"

enum {
    MAX_LOOP_SIZE = 2048,
    MAX_DEPTH = 12,
    MAX_MEMBERS = 16,
    MAX_STEPS = 256,
};

struct fill {
    struct optimizer *opt;
    struct counted_loop loop;
    struct ir_inst read;  /* the chain that the load goes through */
    struct ir_inst store; /* the one in the loop that covers it */
    uint32_t level;       /* the operand of both chains that the counter stands in */
    ir_value round;       /* the one to do again */
    uint32_t steps;
    bool is_split; /* the loop stores what is read in parts */
};

static bool are_apart(const struct optimizer *opt, ir_value a, ir_value b) {
    uint32_t first;
    uint32_t second;
    return ir_constant_index(opt->module, a, &first) && ir_constant_index(opt->module, b, &second) &&
           first != second;
}

enum overlap {
    MISSES,
    COVERS,
    MAY_TOUCH,
};

/* How a store's pointer relates to the read's. One that covers it notes where its counter is. */
static enum overlap overlap_of(struct fill *fill, ir_value pointer) {
    const struct optimizer *opt = fill->opt;
    struct ir_inst chain = def_of(opt, pointer);
    ir_value root = alias_root(&opt->builder->body, pointer);
    if (root != fill->read.operands[SPV_POINTER] && def_of(opt, root).op == SpvOpVariable)
        return MISSES;
    if (!ir_is_chain(chain.op) || chain.operands[SPV_POINTER] != fill->read.operands[SPV_POINTER])
        return MAY_TOUCH;
    uint32_t level = 0;
    bool covers = chain.count <= fill->read.count;
    for (uint32_t i = SPV_CHAIN_INDICES; i < chain.count && i < fill->read.count; i++) {
        if (are_apart(opt, chain.operands[i], fill->read.operands[i]))
            return MISSES;
        if (chain.operands[i] == fill->loop.counter && !level)
            level = i;
        else
            covers &= ir_is_constant(opt->module, chain.operands[i]) &&
                      ir_is_constant(opt->module, fill->read.operands[i]);
    }
    fill->level = level;
    fill->is_split |= chain.count > fill->read.count;
    return covers && level ? COVERS : MAY_TOUCH;
}

/* The loop must have one store that concerns the read, made in every round that passes its test. */
static bool find_store(struct fill *fill, regions local) {
    const struct optimizer *opt = fill->opt;
    const struct ir_body *body = &opt->builder->body;
    for (uint32_t i = fill->loop.opener; i < fill->loop.end; i++) {
        const struct ir_inst *inst = &body->insts.items[i];
        if (!(alias_written_by(opt->module, body, inst) & local))
            continue;
        if (inst->op != SpvOpStore || inst->flags)
            return false;
        enum overlap overlap = overlap_of(fill, inst->operands[SPV_POINTER]);
        if (overlap == MISSES)
            continue;
        if (overlap == MAY_TOUCH || fill->store.op || !loop_always_runs(&fill->loop, i))
            return false;
        fill->store = *inst;
    }
    return fill->store.op;
}

static bool dominates_end(struct optimizer *opt, const struct counted_loop *loop) {
    const ir_stream *insts = &opt->builder->body.insts;
    if (!forward_spend(opt, (insts->count - loop->end) / 16))
        return false;
    for (uint32_t i = loop->end; i < insts->count; i++)
        if (ir_is_label(insts->items[i].op) && insts->items[i].scope < loop->opener)
            return false;
    return true;
}

/* Whether the elements that the loop does not reach are undefined: no earlier write can have come to them. */
static bool is_fresh(const struct fill *fill, regions local) {
    const struct ir_builder *builder = fill->opt->builder;
    ir_value variable = fill->read.operands[SPV_POINTER];
    if (ir_is_global(variable) || !forward_spend(fill->opt, (fill->loop.opener - variable) / 4))
        return false;
    for (uint32_t i = variable; i < fill->loop.opener; i++) {
        const struct ir_inst *inst = &builder->body.insts.items[i];
        if (alias_written_by(builder->module, &builder->body, inst) & local ||
            (inst->op == IR_LOOP && !ir_is_in_closed_loop(builder, i + 1)))
            return false;
    }
    return true;
}

/* What a value is for. Each read repeats the work, so only that of a plain copy will do. */
enum role {
    CONTENTS, /* may be fetched and converted */
    INDEX,    /* may also be cheap arithmetic on the counter */
    FIXED,    /* may be anything exact that is the same in all rounds, which drivers hoist */
};

static enum role role_of(const struct ir_inst *inst, enum role role, uint32_t operand) {
    if (role != CONTENTS)
        return inst->op == SpvOpLoad ? FIXED : role;
    bool takes_indices = ir_is_chain(inst->op) || inst->op == SpvOpVectorExtractDynamic;
    return (takes_indices && operand > 0) || (inst->op == SpvOpSelect && operand == SPV_SELECT_CONDITION)
               ? INDEX
               : CONTENTS;
}

static bool may_repeat(const struct optimizer *opt, const struct ir_inst *inst, enum role role) {
    if (has_attr(opt, inst->attrs, IR_ATTR_OTHER))
        return false;
    if (forward_only_copies(opt->module, inst) || inst->op == SpvOpVectorExtractDynamic ||
        (inst->op == SpvOpSelect && can_select(opt, inst->type)))
        return true;
    if (role == CONTENTS || !forward_is_exact(opt->module, inst))
        return false;
    return role == FIXED || inst->flags & SPV_SPECULATABLE ||
           (inst->count == 2 && ir_is_global(inst->operands[1]));
}

/* Emits what a value was in the round. Returns 0 if it cannot. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static ir_value in_round(struct fill *fill, ir_value value, enum role role, uint32_t depth) {
    struct optimizer *opt = fill->opt;
    if (ir_is_global(value) || value < fill->loop.opener)
        return value;
    if (value == fill->loop.counter)
        return role == INDEX ? fill->round : 0;
    const struct ir_inst old = def_of(opt, value);
    if (depth == MAX_DEPTH || ++fill->steps > MAX_STEPS || !forward_spend(opt, 1) ||
        !may_repeat(opt, &old, role) ||
        (old.op == SpvOpLoad && !memory_is_unwritten(opt, old.operands[SPV_POINTER], fill->loop.opener)))
        return 0;
    struct ir_inst inst = old;
    inst.operands = job_copy_words(opt->job, old.operands, old.count);
    IR_FOR_VALUES (i, &inst) {
        inst.operands[i] = in_round(fill, old.operands[i], role_of(&old, role, i), depth + 1);
        if (!inst.operands[i])
            return 0;
    }
    if (ir_is_chain(inst.op) && !forward_may_change_indices(opt, &old, inst.operands, &inst))
        return 0;
    return emit_inst(opt, &inst);
}

/* The type that an operand of the read's chain indexes. */
static ir_value type_before(const struct fill *fill, uint32_t operand) {
    struct indices outer = {fill->read.operands + SPV_CHAIN_INDICES, operand - SPV_CHAIN_INDICES};
    return forward_type_at(fill->opt, fill->read.operands[SPV_POINTER], outer);
}

/* Of an element that was put together, only the member that is wanted is made again. */
static ir_value read_round(void *context, bool is_outside) {
    struct fill *fill = context;
    struct optimizer *opt = fill->opt;
    if (is_outside)
        return ir_undef(opt->module, ir_pointee(opt->module, fill->read.type));
    uint32_t stored_count = def_of(opt, fill->store.operands[SPV_POINTER]).count;
    struct indices rest = {fill->read.operands + stored_count, fill->read.count - stored_count};
    ir_value value = fill->store.operands[SPV_STORE_OBJECT];
    if (type_of(opt, value) != type_before(fill, stored_count))
        return 0;
    for (uint32_t index; rest.count && ir_constant_index(opt->module, rest.values[0], &index);
         rest = indices_after_first(rest)) {
        struct ir_inst def = def_of(opt, value);
        if (def.op != SpvOpCompositeConstruct || !ir_is_aggregate(opt->module, def.type) ||
            index >= def.count)
            break;
        value = def.operands[index];
    }
    value = in_round(fill, value, CONTENTS, 0);
    return value ? promote_read_value(opt, value, rest, ir_pointee(opt->module, fill->read.type)) : 0;
}

/* A round that the loop never came to must not be made up: its loads might fault. */
static ir_value read_fill(struct fill *fill, regions local) {
    struct optimizer *opt = fill->opt;
    ir_value index = fill->read.operands[fill->level];
    ir_value type = type_of(opt, fill->loop.counter);
    ir_value limit = in_round(fill, fill->loop.limit, FIXED, 0);
    uint32_t length = ir_part_count(opt->module, type_before(fill, fill->level));
    uint32_t rounds = 0;
    if (!limit || !length || length > INT32_MAX || !forward_is_word(opt, type) ||
        !forward_is_word(opt, type_of(opt, index)))
        return 0;
    bool fills_all =
        ir_constant_index(opt->module, limit, &rounds) && rounds >= length && rounds <= INT32_MAX;
    if (!fills_all && !is_fresh(fill, local))
        return 0;
    fill->round = emit_as(opt, type, forward_clamp(opt, index, length));
    if (fills_all)
        return read_round(fill, false);
    ir_value is_inside = emit_binary(opt, fill->loop.is_signed ? SpvOpSLessThan : SpvOpULessThan,
                                     ir_bool_type(opt->module), fill->round, limit);
    return emit_branch(opt, is_inside, false, ir_pointee(opt->module, fill->read.type), read_round, fill);
}

/* NOLINTBEGIN(misc-no-recursion): bounded by MAX_INDICES */

static ir_value read_chain(struct optimizer *opt, const struct counted_loop *loop, struct ir_inst chain,
                           regions local);

static ir_value read_members(const struct fill *fill, regions local) {
    struct optimizer *opt = fill->opt;
    ir_value type = ir_pointee(opt->module, fill->read.type);
    uint32_t storage_class = ir_storage_class(opt->module, fill->read.type);
    uint32_t count = ir_part_count(opt->module, type);
    if (!count || count > MAX_MEMBERS || fill->read.count > MAX_INDICES)
        return 0;
    ir_value operands[SPV_CHAIN_INDICES + MAX_INDICES];
    ir_value parts[MAX_MEMBERS];
    memcpy(operands, fill->read.operands, fill->read.count * sizeof *operands);
    for (uint32_t i = 0; i < count; i++) {
        operands[fill->read.count] = ir_uint(opt->module, i);
        struct ir_inst chain = {
            .type = ir_pointer_type(opt->module, storage_class, ir_part_type(opt->module, type, i)),
            .count = (uint16_t)(fill->read.count + 1),
            .operands = operands};
        parts[i] = read_chain(opt, &fill->loop, chain, local);
        if (!parts[i])
            return 0;
    }
    return emit_new(opt, SpvOpCompositeConstruct, type, 0, parts, count, count);
}

static ir_value read_chain(struct optimizer *opt, const struct counted_loop *loop, struct ir_inst chain,
                           regions local) {
    struct fill fill = {.opt = opt, .loop = *loop, .read = chain};
    if (!forward_spend(opt, 1 + (loop->end - loop->opener) / 8))
        return 0;
    ir_value value = find_store(&fill, local) ? read_fill(&fill, local)
                     : fill.is_split          ? read_members(&fill, local)
                                              : 0;
    return value && type_of(opt, value) == ir_pointee(opt->module, chain.type) ? value : 0;
}

/* NOLINTEND(misc-no-recursion) */

/* Whether a load picks a part of a variable by few indices, through types whose parts are known. */
static bool has_plain_path(const struct optimizer *opt, const struct ir_inst *load,
                           const struct ir_inst *chain) {
    const struct ir_module *module = opt->module;
    if (!ir_is_chain(chain->op) || def_of(opt, chain->operands[SPV_POINTER]).op != SpvOpVariable)
        return false;
    ir_value type = ir_pointee(module, type_of(opt, chain->operands[SPV_POINTER]));
    if (ir_global(module, type)->nesting > MAX_INDICES || ir_has(module, type, IR_HANDLE | IR_MEMORY_ONLY))
        return false;
    for (uint32_t i = SPV_CHAIN_INDICES; i < chain->count; i++) {
        if (!ir_part_count(module, type))
            return false;
        type = ir_indexed_type(module, type, chain->operands[i]);
    }
    return type == load->type && type == ir_pointee(module, chain->type);
}

ir_value forward_fills_read(struct optimizer *opt, const struct ir_inst *load, uint32_t store) {
    const struct ir_builder *builder = opt->builder;
    ir_value pointer = load->operands[SPV_POINTER];
    struct ir_inst chain = def_of(opt, pointer);
    if (!has_plain_path(opt, load, &chain) || !runs(opt, PASS_DCE) ||
        opt->forward_depth == FORWARD_MAX_NESTING)
        return 0;
    struct ir_range range = ir_closed_loop_at(builder, store);
    struct counted_loop loop;
    if (def_of(opt, range.start).operands[IR_LOOP_CONTROL] & SpvLoopControlDontUnrollMask ||
        range.end - range.start > MAX_LOOP_SIZE || !forward_spend(opt, (range.end - range.start) / 8) ||
        !loop_counts_from_zero(opt->module, &builder->body, range.start, &loop) || !dominates_end(opt, &loop))
        return 0;
    opt->forward_depth++;
    ir_value value = read_chain(opt, &loop, chain, alias_regions(opt->module, &builder->body, pointer));
    opt->forward_depth--;
    opt->rewrites[PASS_FORWARD_COPIES] += value != 0;
    return value ? keep_non_uniform(opt, value, load->attrs) : 0;
}
