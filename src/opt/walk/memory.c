/*
 * The part of `cse` and `dce` that concerns memory:
 *
 *     x = *p;  y = *p;     =>    x = *p;  y = x;
 *     *p = x;  y = *p;     =>    *p = x;  y = x;
 *     *p = x;  *p = y;     =>    *p = y;
 *     x = *p;  *p = x;     =>    x = *p;
 *
 * Each holds while nothing in between may touch the region. Positions in the stream serve as the clock: a
 * write in an earlier arm counts too, which is safe, and a loop's writes are noted at its head.
 */
#include "opt/forward/forward.h"
#include "opt/locals/constant_tables.h"

enum {
    WIDE_SHARED,
    WIDE_ALL
};

void memory_reset(struct optimizer *opt) {
    opt->memory = (struct memory){0};
}

void memory_note_write(struct optimizer *opt, regions written) {
    struct memory *memory = &opt->memory;
    uint32_t now = ir_position(opt->builder);
    memory->unread &= ~written;
    if (written == ALL_REGIONS) {
        memory->last_wide_write[WIDE_ALL] = now;
        return;
    }
    if ((written & SHARED_REGIONS) == SHARED_REGIONS) {
        memory->last_wide_write[WIDE_SHARED] = now;
        written &= ~SHARED_REGIONS;
    }
    for (; written; written &= written - 1)
        memory->last_write[__builtin_ctzll(written)] = now;
}

void memory_note_effects(struct optimizer *opt, uint32_t effects) {
    opt->memory.unread = 0;
    memory_note_write(opt, alias_written_by_effects(effects));
}

struct memory_mark memory_mark_arm(const struct optimizer *opt) {
    return (struct memory_mark){opt->builder->edges.count, opt->memory.last_write[REGION_BUFFERS]};
}

void memory_leave_arm(struct optimizer *opt, struct memory_mark mark) {
    if (opt->builder->edges.count == mark.edge_count) {
        opt->memory.last_write[REGION_BUFFERS] = mark.last_buffer_write;
        opt->memory.unread = 0;
    }
}

static bool is_unwritten_after(const struct memory *memory, regions read, uint32_t position) {
    if (read && (memory->last_wide_write[WIDE_ALL] > position ||
                 (read & SHARED_REGIONS && memory->last_wide_write[WIDE_SHARED] > position)))
        return false;
    for (; read; read &= read - 1)
        if (memory->last_write[__builtin_ctzll(read)] > position)
            return false;
    return true;
}

bool memory_is_unwritten(const struct optimizer *opt, ir_value pointer, uint32_t since) {
    return is_unwritten_after(&opt->memory, alias_regions(opt->module, &opt->builder->body, pointer), since);
}

/*
 * Invocations leave a loop in different rounds. An index that was uniform within it is not so afterwards, and
 * a variable that it declares is gone.
 */
bool memory_may_reload(const struct optimizer *opt, ir_value load) {
    const struct ir_inst *inst = &opt->builder->body.insts.items[load];
    return inst->flags & SPV_REMOVABLE && !ir_is_in_closed_loop(opt->builder, load) &&
           memory_is_unwritten(opt, inst->operands[SPV_POINTER], load);
}

static ir_value emit_volatile(struct optimizer *opt, struct ir_inst *access, regions touched) {
    access->flags = SPV_READS | SPV_WRITES_SHARED;
    memory_note_effects(opt, access->flags);
    memory_note_write(opt, touched);
    return ir_adopt(opt->builder, access);
}

/*
 * A store is forwarded only within the invocation's own memory: in a buffer it may be out of range, and
 * then robust access discards it.
 */
static ir_value known_value(struct optimizer *opt, const struct ir_inst *load, regions read) {
    ir_value position = cse_latest_access(opt, load->operands[SPV_POINTER]);
    if (!position || position < cse_oldest(opt, load) || !is_unwritten_after(&opt->memory, read, position))
        return 0;
    struct ir_inst earlier = def_of(opt, position);
    if (earlier.op == SpvOpLoad)
        return ir_equal(&earlier, load) ? position : 0;
    ir_value stored = earlier.operands[SPV_STORE_OBJECT];
    if (!(read & (OWN_REGIONS | OUTPUT_REGIONS)) || type_of(opt, stored) != load->type)
        return 0;
    /* A conversion with a rounding mode may only be stored. */
    if (has_attr(opt, def_of(opt, stored).attrs, IR_ATTR_OTHER))
        return 0;
    return keep_non_uniform(opt, stored, load->attrs);
}

static ir_value filled_value(struct optimizer *opt, const struct ir_inst *load, regions read) {
    uint32_t store = memory_last_write(&opt->memory, read);
    if (!ir_is_in_closed_loop(opt->builder, store) || !is_unwritten_after(&opt->memory, read, store))
        return 0;
    struct ir_inst chain = def_of(opt, load->operands[SPV_POINTER]);
    if (!ir_is_chain(chain.op) || def_of(opt, chain.operands[SPV_POINTER]).op != SpvOpVariable)
        return 0;
    struct indices indices = {chain.operands + SPV_CHAIN_INDICES, chain.count - SPV_CHAIN_INDICES};
    ir_value value =
        forward_read(opt, (struct read){READ_VARIABLE, chain.operands[SPV_POINTER], indices, load->type});
    return value ? keep_non_uniform(opt, value, load->attrs) : 0;
}

/* What the load would give, if that can be had without it. */
static ir_value spare_load(struct optimizer *opt, const struct ir_inst *load, regions read) {
    ir_value value = !read && opt->folds ? constant_table_entry(opt, load) : 0;
    if (value) {
        opt->rewrites[PASS_FOLD]++;
        return value;
    }
    value = opt->merges_equals ? known_value(opt, load, read) : 0;
    if (value) {
        opt->rewrites[PASS_CSE]++;
        return value;
    }
    return read & OWN_REGIONS && opt->forwards ? filled_value(opt, load, read) : 0;
}

ir_value memory_emit_load(struct optimizer *opt, struct ir_inst *load) {
    if (!opt->walk.scanned)
        return ir_adopt(opt->builder, load);
    ir_value pointer = load->operands[SPV_POINTER];
    regions read = alias_regions(opt->module, &opt->builder->body, pointer);
    if (alias_is_volatile(opt->module, &opt->builder->body, load))
        return emit_volatile(opt, load, read);
    load->flags = spv_effects(SpvOpLoad);

    ir_value value = spare_load(opt, load, read);
    if (value)
        return value;
    opt->memory.unread &= ~read;
    value = ir_adopt(opt->builder, load);
    if (opt->merges_equals)
        cse_add_access(opt, pointer, value);
    return value;
}

static void drop_overwritten(struct optimizer *opt, ir_value pointer, regions written) {
    if (!(opt->memory.unread & written))
        return;
    uint32_t position = opt->memory.last_write[__builtin_ctzll(opt->memory.unread & written)];
    struct ir_inst *earlier = &opt->builder->body.insts.items[position];
    if (position > opt->builder->run_start && earlier->op == SpvOpStore &&
        earlier->operands[SPV_POINTER] == pointer) {
        ir_remove(earlier);
        opt->rewrites[PASS_DCE]++;
    }
}

/* Front ends and `forward-copies` differ in the types of their constant indices. */
static bool is_same_place(const struct optimizer *opt, ir_value a, ir_value b) {
    struct ir_inst first = def_of(opt, a);
    struct ir_inst second = def_of(opt, b);
    if (a == b || !ir_is_chain(first.op) || first.op != second.op || first.count != second.count)
        return a == b;
    for (uint32_t i = 0; i < first.count; i++) {
        uint32_t indices[2];
        if (first.operands[i] != second.operands[i] &&
            !(ir_constant_index(opt->module, first.operands[i], &indices[0]) &&
              ir_constant_index(opt->module, second.operands[i], &indices[1]) && indices[0] == indices[1]))
            return false;
    }
    return true;
}

/*
 * Barriers and atomics count as writes, so another invocation could tell that the store is gone only by
 * racing with it. An output must stay written, and a NonPrivate store may be there to publish the value.
 */
static bool writes_back(const struct optimizer *opt, const struct ir_inst *store, regions written) {
    const struct ir_inst *insts = opt->builder->body.insts.items;
    ir_value value = store->operands[SPV_STORE_OBJECT];
    while (!ir_is_global(value) && insts[value].op == SpvOpCopyLogical)
        value = insts[value].operands[0];
    return !ir_is_global(value) && insts[value].op == SpvOpLoad &&
           !(written & (OUTPUT_REGIONS | REGION(REGION_OTHER))) &&
           !(ir_access_mask(store) & SpvMemoryAccessNonPrivatePointerMask) &&
           is_same_place(opt, insts[value].operands[SPV_POINTER], store->operands[SPV_POINTER]) &&
           memory_may_reload(opt, value);
}

ir_value memory_emit_store(struct optimizer *opt, struct ir_inst *store) {
    if (!opt->walk.scanned)
        return ir_adopt(opt->builder, store);
    ir_value pointer = store->operands[SPV_POINTER];
    regions written = alias_regions(opt->module, &opt->builder->body, pointer);
    if (alias_is_volatile(opt->module, &opt->builder->body, store))
        return emit_volatile(opt, store, written);
    store->flags = 0; /* all that it does is known from its pointer */

    /* An untyped pointer takes stores of any size. */
    bool is_typed = ir_pointee(opt->module, type_of(opt, pointer));
    if (opt->drops_stores && is_typed && writes_back(opt, store, written)) {
        opt->rewrites[PASS_DCE]++;
        return 0;
    }
    if (opt->drops_stores && is_typed)
        drop_overwritten(opt, pointer, written);
    memory_note_write(opt, written);
    if (!(written & (written - 1)))
        opt->memory.unread |= written;
    ir_value position = ir_adopt(opt->builder, store);
    if (opt->merges_equals)
        cse_add_access(opt, pointer, position);
    return position;
}
