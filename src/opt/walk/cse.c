/*
 * Reuses the result of an equal instruction:
 *
 *     x = a + b;  if (c) y = a + b;    =>    x = a + b;  if (c) y = x;
 *
 * The table holds only what dominates the end of the stream: it is a stack, and leaving an arm pops what
 * the arm added. Decorations are part of an instruction, so a relaxed result never stands in for a precise
 * one. Float operands are never swapped, since their order can decide what a driver fuses.
 */
#include "opt/optimizer.h"

void cse_reset(struct optimizer *opt, uint32_t expected_count) {
    uint32_t size = 32;
    while (size < expected_count)
        size *= 2;
    opt->cse.entries.count = 0;
    VECTOR_RESET_ZERO(opt->job, opt->cse.buckets, size);
}

static uint32_t *bucket_of(const struct cse *cse, uint32_t hash) {
    return &cse->buckets.items[hash & (cse->buckets.count - 1)];
}

static inline void forget_hidden(struct optimizer *opt) {
    struct cse *cse = &opt->cse;
    if (opt->builder->hidden_from == UINT32_MAX)
        return;
    while (cse->entries.count && VECTOR_LAST(cse->entries).position >= opt->builder->hidden_from) {
        struct cse_entry entry = VECTOR_POP(cse->entries);
        *bucket_of(cse, entry.hash) = entry.next;
    }
    opt->builder->hidden_from = UINT32_MAX;
}

static inline void link_entry(struct cse *cse, uint32_t index) {
    uint32_t *bucket = bucket_of(cse, cse->entries.items[index].hash);
    cse->entries.items[index].next = *bucket;
    *bucket = index + 1;
}

static NEVER_INLINE void grow(struct optimizer *opt) {
    struct cse *cse = &opt->cse;
    uint32_t size = cse->buckets.count * 4;
    VECTOR_RESET_ZERO(opt->job, cse->buckets, size);
    for (uint32_t i = 0; i < cse->entries.count; i++)
        link_entry(cse, i);
}

static inline void add(struct optimizer *opt, uint32_t hash, ir_value position) {
    struct cse *cse = &opt->cse;
    if (UNLIKELY(cse->entries.count > cse->buckets.count))
        grow(opt);
    VECTOR_PUSH(opt->job, cse->entries, (struct cse_entry){position, hash, 0});
    link_entry(cse, cse->entries.count - 1);
}

static bool may_swap(const struct ir_inst *inst) {
    return inst->flags & SPV_COMMUTATIVE && inst->op != SpvOpFAdd && inst->op != SpvOpFMul;
}

static bool equals_swapped(const struct ir_inst *a, const struct ir_inst *b) {
    return a->op == b->op && a->type == b->type && a->attrs == b->attrs && a->operands[0] == b->operands[1] &&
           a->operands[1] == b->operands[0];
}

static uint32_t hash_unordered(const struct ir_inst *inst) {
    uint32_t a = inst->operands[0];
    uint32_t b = inst->operands[1];
    return ir_hash(&(struct ir_inst){.op = inst->op,
                                     .type = inst->type,
                                     .count = 2,
                                     .operands = (uint32_t[]){a < b ? a : b, a < b ? b : a}});
}

/* A value that no phi may merge is not shared across control flow, which a later walk may give new edges. */
uint32_t cse_oldest(const struct optimizer *opt, const struct ir_inst *inst) {
    bool resists_phis = ir_has(opt->module, inst->type, IR_HANDLE | IR_MEMORY_ONLY) &&
                        !shape_is_remade(opt->module, &opt->builder->body, inst);
    return resists_phis || inst->flags & SPV_DERIVATIVE ? opt->builder->run_start : 0;
}

ir_value cse_emit(struct optimizer *opt, const struct ir_inst *inst) {
    bool swaps = may_swap(inst);
    uint32_t hash = swaps ? hash_unordered(inst) : ir_hash(inst);
    uint32_t oldest = cse_oldest(opt, inst);

    forget_hidden(opt);
    for (uint32_t next = *bucket_of(&opt->cse, hash); next; next = opt->cse.entries.items[next - 1].next) {
        struct cse_entry entry = opt->cse.entries.items[next - 1];
        const struct ir_inst *earlier = &opt->builder->body.insts.items[entry.position];
        if (entry.position < oldest)
            break;
        if (entry.hash == hash && (ir_equal(earlier, inst) || (swaps && equals_swapped(earlier, inst)))) {
            opt->rewrites[PASS_CSE]++;
            return entry.position;
        }
        job_spend(opt->job, 1);
    }
    ir_value value = ir_adopt(opt->builder, inst);
    add(opt, hash, value);
    return value;
}

static uint32_t hash_access(ir_value pointer) {
    return ir_hash(&(struct ir_inst){.op = SpvOpLoad, .count = 1, .operands = &pointer});
}

ir_value cse_latest_access(struct optimizer *opt, ir_value pointer) {
    uint32_t hash = hash_access(pointer);
    forget_hidden(opt);
    for (uint32_t next = *bucket_of(&opt->cse, hash); next; next = opt->cse.entries.items[next - 1].next) {
        struct cse_entry entry = opt->cse.entries.items[next - 1];
        const struct ir_inst *earlier = &opt->builder->body.insts.items[entry.position];
        if (entry.hash == hash && (earlier->op == SpvOpLoad || earlier->op == SpvOpStore) &&
            earlier->operands[SPV_POINTER] == pointer)
            return entry.position;
        job_spend(opt->job, 1);
    }
    return 0;
}

void cse_add_access(struct optimizer *opt, ir_value pointer, ir_value position) {
    forget_hidden(opt);
    add(opt, hash_access(pointer), position);
}
