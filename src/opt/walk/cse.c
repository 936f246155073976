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

/* There is room for as many entries as there are buckets. */
static void make_room(struct optimizer *opt, uint32_t size) {
    VECTOR_RESERVE(opt->job, opt->cse.entries, size);
    VECTOR_RESET_ZERO(opt->job, opt->cse.buckets, size);
}

void cse_reset(struct optimizer *opt, uint32_t expected_count) {
    uint32_t size = 32;
    while (size < expected_count)
        size *= 2;
    opt->cse.entries.count = 0;
    make_room(opt, size);
}

static uint32_t *bucket_of(const struct cse *cse, uint32_t hash) {
    return &cse->buckets.items[hash & (cse->buckets.count - 1)];
}

static inline void add(struct cse *cse, uint32_t *bucket, uint32_t hash, ir_value position) {
    cse->entries.items[cse->entries.count++] = (struct cse_entry){position, hash, *bucket};
    *bucket = cse->entries.count;
}

static NEVER_INLINE void forget_hidden(struct optimizer *opt) {
    struct cse *cse = &opt->cse;
    const struct cse_entry *entries = cse->entries.items;
    uint32_t count = cse->entries.count;
    for (uint32_t hidden = opt->builder->hidden_from; count && entries[count - 1].position >= hidden; count--)
        *bucket_of(cse, entries[count - 1].hash) = entries[count - 1].next;
    cse->entries.count = count;
    opt->builder->hidden_from = UINT32_MAX;
}

static NEVER_INLINE void grow(struct optimizer *opt) {
    struct cse *cse = &opt->cse;
    uint32_t count = cse->entries.count;
    make_room(opt, count * 4);
    for (cse->entries.count = 0; cse->entries.count < count;) {
        struct cse_entry entry = cse->entries.items[cse->entries.count];
        add(cse, bucket_of(cse, entry.hash), entry.hash, entry.position);
    }
}

/* Brings the table up to date, with room for one more entry. */
static inline void prepare(struct optimizer *opt) {
    if (UNLIKELY(opt->builder->hidden_from != UINT32_MAX))
        forget_hidden(opt);
    if (UNLIKELY(opt->cse.entries.count == opt->cse.buckets.count))
        grow(opt);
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

static bool is_equal(const struct optimizer *opt, ir_value position, const struct ir_inst *inst) {
    const struct ir_inst *earlier = &opt->builder->body.insts.items[position];
    return ir_equal(earlier, inst) || (may_swap(inst) && equals_swapped(earlier, inst));
}

ir_value cse_emit(struct optimizer *opt, const struct ir_inst *inst) {
    struct cse *cse = &opt->cse;
    prepare(opt);
    uint32_t hash = may_swap(inst) ? hash_unordered(inst) : ir_hash(inst);
    uint32_t *bucket = bucket_of(cse, hash);
    for (uint32_t next = *bucket; next; next = cse->entries.items[next - 1].next) {
        const struct cse_entry *entry = &cse->entries.items[next - 1];
        if (entry->hash == hash && is_equal(opt, entry->position, inst)) {
            if (entry->position < cse_oldest(opt, inst))
                break;
            opt->rewrites[PASS_CSE]++;
            return entry->position;
        }
        job_spend(opt->job, 1);
    }
    add(cse, bucket, hash, ir_position(opt->builder));
    return ir_adopt(opt->builder, inst);
}

static uint32_t hash_access(ir_value pointer) {
    return ir_hash(&(struct ir_inst){.op = SpvOpLoad, .count = 1, .operands = &pointer});
}

ir_value cse_latest_access(struct optimizer *opt, ir_value pointer) {
    prepare(opt);
    uint32_t hash = hash_access(pointer);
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
    prepare(opt);
    uint32_t hash = hash_access(pointer);
    add(&opt->cse, bucket_of(&opt->cse, hash), hash, position);
}
