/*
 * The part of `forward-copies` for a loop that is too long to unroll, or whose length is unknown:
 *
 *     for (i = 0; i < 1024; i++) copy[i] = lights[i];  x = copy[j];    =>    x = lights[j];
 *
 * Slang and Tint write every large copy so. A read does again what round j did, which holds while the loop
 * dominates it, and neither the copy nor its sources have been written since. `dce` then removes the loop,
 * so one that is marked DontUnroll is left alone.
 */
#include "opt/forward/parts.h"

#include "opt/analysis/trip_count.h"

enum {
    MAX_LOOP_SIZE = 2048,
    MAX_MEMBERS = 16,
};

struct fill {
    struct remake remake;
    const struct counted_loop *loop;
    regions local;
    struct read read;
    struct ir_inst store; /* the one in the loop that covers the read */
    uint32_t level;       /* which of the indices of both the counter stands in */
    ir_value round;       /* the one to do again */
};

/* How a store relates to the read. */
enum overlap {
    MISSES,
    COVERS,
    IS_PART,
    MAY_TOUCH,
};

static enum overlap overlap_of(const struct fill *fill, ir_value pointer, uint32_t *level) {
    const struct optimizer *opt = fill->remake.opt;
    struct indices read = fill->read.indices;
    struct ir_inst chain = def_of(opt, pointer);
    ir_value root = alias_root(&opt->builder->body, pointer);
    if (root != fill->read.from && def_of(opt, root).op == SpvOpVariable)
        return MISSES;
    if (!ir_is_chain(chain.op) || chain.operands[SPV_POINTER] != fill->read.from)
        return MAY_TOUCH;
    struct indices stored = {chain.operands + SPV_CHAIN_INDICES, chain.count - SPV_CHAIN_INDICES};
    uint32_t unknown = 0;
    for (uint32_t i = 0, first, second; i < stored.count && i < read.count; i++) {
        if (!ir_constant_index(opt->module, stored.values[i], &first) ||
            !ir_constant_index(opt->module, read.values[i], &second)) {
            unknown++;
            *level = i;
        } else if (first != second) {
            return MISSES;
        }
    }
    if (stored.count > read.count)
        return IS_PART;
    return unknown == 1 && stored.values[*level] == fill->loop->counter ? COVERS : MAY_TOUCH;
}

/* The loop must have one store that concerns the read, made in every round that passes its test. */
static enum overlap find_store(struct fill *fill) {
    const struct optimizer *opt = fill->remake.opt;
    const struct ir_body *body = &opt->builder->body;
    for (uint32_t i = fill->loop->opener, level = 0; i < fill->loop->end; i++) {
        const struct ir_inst *inst = &body->insts.items[i];
        if (!(alias_written_by(opt->module, body, inst) & fill->local))
            continue;
        if (inst->op != SpvOpStore || inst->flags)
            return MAY_TOUCH;
        enum overlap overlap = overlap_of(fill, inst->operands[SPV_POINTER], &level);
        if (overlap == MISSES)
            continue;
        if (overlap != COVERS || fill->store.op || !loop_always_runs(fill->loop, i))
            return overlap == IS_PART ? IS_PART : MAY_TOUCH;
        fill->store = *inst;
        fill->level = level;
    }
    return fill->store.op ? COVERS : MISSES;
}

static bool dominates_end(const ir_stream *insts, const struct counted_loop *loop) {
    for (uint32_t i = loop->end; i < insts->count; i++)
        if (ir_is_label(insts->items[i].op) && insts->items[i].scope < loop->opener)
            return false;
    return true;
}

/* Whether the elements that the loop does not reach are undefined: no earlier write can have come to them. */
static bool is_fresh(const struct fill *fill) {
    const struct ir_builder *builder = fill->remake.opt->builder;
    for (uint32_t i = fill->read.from; i < fill->loop->opener; i++) {
        const struct ir_inst *inst = &builder->body.insts.items[i];
        if (alias_written_by(builder->module, &builder->body, inst) & fill->local ||
            (inst->op == IR_LOOP && !ir_is_in_closed_loop(builder, i + 1)))
            return false;
    }
    return !ir_is_global(fill->read.from);
}

/* What a value was in the round. Each read repeats the work, so the counter may do no more than to index. */
static ir_value in_round(const struct remake *how, struct term *term) {
    const struct fill *fill = (const struct fill *)how;
    if (ir_is_global(term->value) || term->value < fill->loop->opener)
        return term->value;
    if (term->value == fill->loop->counter)
        return term->limit == COST_CHEAP ? fill->round : 0;
    struct ir_inst inst = def_of(how->opt, term->value);
    return inst.op != SpvOpLoad ||
                   memory_is_unwritten(how->opt, inst.operands[SPV_POINTER], fill->loop->opener)
               ? REMAKE_OPERANDS
               : 0;
}

/* The type that the first `count` of the read's indices lead to. */
static ir_value type_after(const struct fill *fill, uint32_t count) {
    return forward_type_at(fill->remake.opt, fill->read.from,
                           (struct indices){fill->read.indices.values, count});
}

static ir_value read_round(void *context, bool is_outside) {
    const struct fill *fill = context;
    struct optimizer *opt = fill->remake.opt;
    if (is_outside)
        return ir_undef(opt->module, fill->read.type);
    uint32_t stored = def_of(opt, fill->store.operands[SPV_POINTER]).count - SPV_CHAIN_INDICES;
    struct indices rest = {fill->read.indices.values + stored, fill->read.indices.count - stored};
    ir_value value =
        remake(&fill->remake, (struct term){fill->store.operands[SPV_STORE_OBJECT], .limit = COST_COPY});
    return value && type_of(opt, value) == type_after(fill, stored)
               ? promote_read_value(opt, value, rest, fill->read.type)
               : 0;
}

/* A round that the loop never came to must not be made up: its loads might fault. */
static ir_value read_covered(struct fill *fill) {
    struct optimizer *opt = fill->remake.opt;
    const struct counted_loop *loop = fill->loop;
    ir_value index = fill->read.indices.values[fill->level];
    ir_value limit = remake(&fill->remake, (struct term){loop->limit, .limit = COST_EXACT});
    uint32_t length = ir_part_count(opt->module, type_after(fill, fill->level));
    if (!limit || length > INT32_MAX || !is_word(opt, loop->counter) || !is_word(opt, index))
        return 0;
    uint32_t rounds = 0;
    bool is_known = ir_constant_index(opt->module, limit, &rounds) && rounds && rounds <= INT32_MAX;
    if (!is_known || rounds < length) {
        forward_spend(opt, ir_is_global(fill->read.from) ? 0 : (loop->opener - fill->read.from) / 4);
        if (!opt->forwarding->room || !is_fresh(fill))
            return 0;
    }
    index = forward_clamp(opt, index, is_known && rounds < length ? rounds : length);
    fill->round = emit_as(opt, type_of(opt, loop->counter), index);
    if (is_known)
        return read_round(fill, false);
    fill->remake.is_guarded = true;
    ir_value is_inside = emit_binary(opt, loop->is_signed ? SpvOpSLessThan : SpvOpULessThan,
                                     ir_bool_type(opt->module), fill->round, limit);
    return emit_branch(opt, is_inside, false, fill->read.type, read_round, fill);
}

/* What the loop stores in parts is read in parts. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by the nesting of the variable's type */
static ir_value read_filled(struct fill fill) {
    struct optimizer *opt = fill.remake.opt;
    struct read whole = fill.read;
    forward_spend(opt, 1 + (fill.loop->end - fill.loop->opener) / 8);
    enum overlap overlap = opt->forwarding->room ? find_store(&fill) : MAY_TOUCH;
    if (overlap == COVERS) {
        ir_value value = read_covered(&fill);
        return value && type_of(opt, value) == whole.type ? value : 0;
    }
    uint32_t count = ir_part_count(opt->module, whole.type);
    if (overlap != IS_PART || !count || count > MAX_MEMBERS || whole.indices.count >= MAX_INDICES)
        return 0;
    ir_value path[MAX_INDICES];
    ir_value parts[MAX_MEMBERS];
    memcpy(path, whole.indices.values, whole.indices.count * sizeof *path);
    fill.read.indices = (struct indices){path, whole.indices.count + 1};
    fill.store.op = 0;
    for (uint32_t i = 0; i < count; i++) {
        path[whole.indices.count] = ir_uint(opt->module, i);
        fill.read.type = ir_part_type(opt->module, whole.type, i);
        parts[i] = read_filled(fill);
        if (!parts[i])
            return 0;
    }
    return emit_new(opt, SpvOpCompositeConstruct, whole.type, 0, parts, count, count);
}

/* Whether a read picks a part of a variable by few indices, through types whose parts are known. */
static bool has_plain_path(const struct optimizer *opt, struct read read) {
    const struct ir_module *module = opt->module;
    ir_value type = ir_pointee(module, type_of(opt, read.from));
    if (!type || ir_global(module, type)->nesting > MAX_INDICES ||
        ir_has(module, type, IR_HANDLE | IR_MEMORY_ONLY))
        return false;
    for (uint32_t i = 0; i < read.indices.count; i++) {
        if (!ir_part_count(module, type))
            return false;
        type = ir_indexed_type(module, type, read.indices.values[i]);
    }
    return type == read.type;
}

ir_value forward_fill(struct optimizer *opt, struct read read) {
    const struct ir_body *body = &opt->builder->body;
    regions local = alias_regions(opt->module, body, read.from);
    struct ir_range range = ir_closed_loop_at(opt->builder, memory_last_write(&opt->memory, local));
    if (!has_plain_path(opt, read) || !runs(opt, PASS_DCE) ||
        opt->forwarding->nesting == FORWARD_MAX_NESTING ||
        def_of(opt, range.start).operands[IR_LOOP_CONTROL] & SpvLoopControlDontUnrollMask ||
        range.end - range.start > MAX_LOOP_SIZE)
        return 0;
    struct counted_loop loop;
    forward_spend(opt, (range.end - range.start) / 8);
    if (!opt->forwarding->room || !loop_counts_from_zero(opt->module, body, range.start, &loop))
        return 0;
    forward_spend(opt, (body->insts.count - loop.end) / 16);
    if (!dominates_end(&body->insts, &loop))
        return 0;
    opt->forwarding->nesting++;
    ir_value value = read_filled((struct fill){
        .remake = {.opt = opt, .substitute = in_round}, .loop = &loop, .local = local, .read = read});
    opt->forwarding->nesting--;
    return value;
}
