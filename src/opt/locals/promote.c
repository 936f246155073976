/*
 * Turns local variables into values:
 *
 *     s.a = 1;  if (c) s.a = x;  y = s.a;    =>    if (c) {}  y = phi(x, 1);
 *
 * A variable becomes slots of the builder, which places the phis: one slot for each leaf if it is ever
 * stored in parts, and one for the whole otherwise. This holds while its address is used only to load and
 * store, with indices that are known or that pick a vector's component.
 */
#include "opt/locals/promote.h"

#include "opt/forward/forward.h"
#include "opt/locals/constant_tables.h"
#include "opt/locals/index_to_select.h"

enum {
    /* Splitting a variable takes work for each leaf of each access; this keeps the sum linear. */
    TRAFFIC_PER_INSTRUCTION = 8,
    FREE_TRAFFIC = 4096,
    MAX_SPLIT_LEAVES = 65000, /* so that one instruction can put them together */
};

static enum treatment choose(const struct optimizer *opt, const struct ir_body *body,
                             const struct local *local, bool may_select) {
    const struct ir_module *module = opt->module;
    /* A handle must never reach a phi. */
    if (local->escapes || ir_global(module, local->type)->nesting > MAX_INDICES ||
        (ir_has(module, local->type, IR_HANDLE) &&
         (local->store_count != 1 || !local->is_initialized || local->dynamic_count)))
        return KEPT;
    if (!local->dynamic_count)
        return runs(opt, PASS_PROMOTE) ? PROMOTED : KEPT;
    if (!local->store_count)
        return KEPT;
    if (may_select && index_to_select_pays(opt, body, local))
        return SELECTED;
    bool may_forward = runs(opt, PASS_FORWARD_COPIES) || runs(opt, PASS_CONSTANT_TABLES);
    return may_forward && !local->has_dynamic_store ? SHADOWED : KEPT;
}

static void carry(struct optimizer *opt, uint32_t loop, uint32_t place) {
    struct scan *scan = &opt->scan;
    const struct local *local = scan_local(scan, place);
    uint32_t opener = scan->loops.items[loop].opener;
    place = local->is_split ? place : scan_place(scan, local->variable);
    job_spend(opt->job, 1);
    if (local->born > opener || local->expires < opener || scan->places.items[place].carried_by == loop)
        return;
    scan->places.items[place].carried_by = loop;
    VECTOR_PUSH(opt->job, scan->carried, place);
}

static void note_stores(struct optimizer *opt, const struct ir_body *body, uint32_t loop, uint32_t first,
                        uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        struct access access = opt->scan.accesses.items[i];
        const struct local *local = scan_local(&opt->scan, access.place);
        if (body->insts.items[access.position].op != SpvOpStore)
            continue;
        if (local->treatment <= SHADOWED)
            opt->scan.loops.items[loop].written |= alias_regions(opt->module, body, local->variable);
        if (local->treatment != KEPT)
            carry(opt, loop, access.place);
    }
}

/* Inner loops come first, and each passes on only what outlives it, so that deep nests stay linear. */
static void plan_loops(struct optimizer *opt, const struct ir_body *body) {
    struct scan *scan = &opt->scan;
    struct loop *loops = scan->loops.items;
    scan->carried.count = 0;
    for (uint32_t loop = scan->loops.count - 1; loop; loop--) {
        uint32_t next_access = loops[loop].first_access;
        loops[loop].first_carried = scan->carried.count;
        for (uint32_t inner = loop + 1; inner < loops[loop].end_loop; inner = loops[inner].end_loop) {
            note_stores(opt, body, loop, next_access, loops[inner].first_access);
            next_access = loops[inner].end_access;
            loops[loop].written |= loops[inner].written;
            for (uint32_t i = loops[inner].first_carried; i < loops[inner].end_carried; i++)
                carry(opt, loop, scan->carried.items[i]);
        }
        note_stores(opt, body, loop, next_access, loops[loop].end_access);
        loops[loop].end_carried = scan->carried.count;
    }
}

enum promotion promote_plan(struct optimizer *opt, const struct ir_body *body, bool may_select) {
    uint64_t budget = FREE_TRAFFIC + (uint64_t)body->insts.count * TRAFFIC_PER_INSTRUCTION;
    enum promotion found = NOTHING_TO_PROMOTE;
    for (uint32_t i = 1; i < opt->scan.locals.count; i++) {
        struct local *local = &opt->scan.locals.items[i];
        uint32_t leaves = ir_global(opt->module, local->type)->leaves;
        uint64_t cost = local->is_split ? (uint64_t)leaves + local->traffic : 0;
        bool fits = !local->is_split || (cost <= budget && leaves <= MAX_SPLIT_LEAVES);
        local->treatment = fits ? choose(opt, body, local, may_select) : KEPT;
        if (local->treatment == KEPT)
            continue;
        budget -= cost;
        bool is_table = local->table && runs(opt, PASS_CONSTANT_TABLES);
        enum promotion kind = local->treatment == SHADOWED && !is_table ? MAY_FORWARD : WILL_PROMOTE;
        found = kind > found ? kind : found;
    }
    plan_loops(opt, body);
    return found;
}

/* ---- Parts. Recursion follows a type, whose nesting `choose` has bounded. ---- */
/* NOLINTBEGIN(misc-no-recursion) */

static void make_slots(struct optimizer *opt, ir_value type, bool splits, uint32_t expires, uint16_t attrs) {
    job_spend(opt->job, 1);
    if (!splits || !ir_is_aggregate(opt->module, type)) {
        ir_new_slots(opt->builder, 1, type, expires, ir_scalar_width(opt->module, type) == 1 ? 0 : attrs);
        return;
    }
    for (uint32_t i = 0, count = ir_part_count(opt->module, type); i < count; i++)
        make_slots(opt, ir_part_type(opt->module, type, i), true, expires, attrs);
}

struct part promote_subpart(struct optimizer *opt, struct part part, uint32_t index) {
    ir_value type = ir_part_type(opt->module, part.type, index);
    if (part.value)
        return (struct part){.type = type, .value = emit_extract(opt, part.value, index)};
    return (struct part){.type = type, .slot = part.slot + ir_leaves_before(opt->module, part.type, index)};
}

static ir_value gather(struct optimizer *opt, struct part part) {
    if (part.value)
        return part.value;
    if (!ir_is_aggregate(opt->module, part.type))
        return ir_get(opt->builder, part.slot);
    uint32_t count = ir_part_count(opt->module, part.type);
    ir_value *parts = job_alloc_words(opt->job, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = gather(opt, promote_subpart(opt, part, i));
    return emit_new(opt, SpvOpCompositeConstruct, part.type, 0, parts, count, count);
}

ir_value promote_read(struct optimizer *opt, struct part part, struct indices indices, ir_value type) {
    for (; indices.count; indices = indices_after_first(indices)) {
        bool is_aggregate = ir_is_aggregate(opt->module, part.type);
        uint32_t index;
        if (!is_aggregate)
            part.value = gather(opt, part);
        if (!ir_constant_index(opt->module, indices.values[0], &index))
            return is_aggregate
                       ? index_to_select_read(opt, part, indices, type)
                       : emit_binary(opt, SpvOpVectorExtractDynamic, type, part.value, indices.values[0]);
        if (index >= ir_part_count(opt->module, part.type))
            return ir_undef(opt->module, type);
        part = promote_subpart(opt, part, index);
    }
    return gather(opt, part);
}

static ir_value with_component(struct optimizer *opt, struct part vector, ir_value index,
                               ir_value component) {
    ir_value old = ir_get(opt->builder, vector.slot);
    uint32_t lane;
    if (!ir_constant_index(opt->module, index, &lane))
        return emit_new(opt, SpvOpVectorInsertDynamic, vector.type, 0, (uint32_t[]){old, component, index}, 3,
                        3);
    if (lane >= ir_lane_count(opt->module, vector.type))
        return old;
    return emit_new(opt, SpvOpCompositeInsert, vector.type, 0, (uint32_t[]){component, old, lane}, 3,
                    SPV_INSERT_INDICES);
}

void promote_write(struct optimizer *opt, struct part part, struct indices indices, ir_value value,
                   ir_value condition) {
    uint32_t count = ir_part_count(opt->module, part.type);
    uint32_t index;
    if (!ir_is_aggregate(opt->module, part.type)) {
        if (indices.count)
            value = with_component(opt, part, indices.values[0], value);
        if (condition)
            value = emit_select(opt, condition, value, ir_get(opt->builder, part.slot), 0);
        ir_set(opt->builder, part.slot, value);
    } else if (!indices.count) {
        for (uint32_t i = 0; i < count; i++) {
            ir_value piece = emit_extract(opt, value, i);
            promote_write(opt, promote_subpart(opt, part, i), indices, piece, condition);
        }
    } else if (!ir_constant_index(opt->module, indices.values[0], &index)) {
        index_to_select_write(opt, part, indices, value, condition);
    } else if (index < count) {
        promote_write(opt, promote_subpart(opt, part, index), indices_after_first(indices), value, condition);
    }
}

/* NOLINTEND(misc-no-recursion) */

/* ---- The walk ---- */

static void write_local(struct optimizer *opt, const struct local *local, struct indices indices,
                        ir_value value) {
    if (!local->is_split && !indices.count)
        ir_set(opt->builder, local->first_slot, value);
    else
        promote_write(opt, (struct part){.type = local->type, .slot = local->first_slot}, indices, value, 0);
}

bool promote_variable(struct optimizer *opt, struct local *local) {
    struct ir_inst variable = *ir_def(opt->module, opt->walk.body, local->variable);
    bool is_relaxed = ir_attr_flags(opt->module, variable.attrs) == IR_ATTR_RELAXED;
    local->first_slot = opt->builder->slots.count;
    make_slots(opt, local->type, local->is_split, local->expires, is_relaxed ? variable.attrs : 0);
    if (variable.count > SPV_VARIABLE_INITIALIZER)
        write_local(opt, local, (struct indices){0}, variable.operands[SPV_VARIABLE_INITIALIZER]);
    if (local->treatment == SHADOWED)
        return false;
    opt->rewrites[PASS_PROMOTE] += local->treatment == PROMOTED;
    return true;
}

void promote_start(struct optimizer *opt) {
    for (uint32_t i = 1; i < opt->scan.locals.count; i++) {
        struct local *local = &opt->scan.locals.items[i];
        if (local->treatment != KEPT && ir_is_global(local->variable))
            promote_variable(opt, local);
    }
}

/* The indices of all the chains between a pointer and its variable, as values of the new stream. */
static struct indices indices_of(struct optimizer *opt, ir_value pointer, ir_value storage[MAX_INDICES]) {
    uint32_t first = MAX_INDICES;
    while (!ir_is_global(pointer) && ir_is_chain(opt->walk.insts[pointer].op)) {
        const struct ir_inst *chain = &opt->walk.insts[pointer];
        for (uint32_t i = chain->count; i-- > SPV_CHAIN_INDICES;)
            storage[--first] = walk_value(opt, chain->operands[i]);
        pointer = chain->operands[SPV_POINTER];
    }
    return (struct indices){storage + first, MAX_INDICES - first};
}

/* Takes the known indices off the front. Returns true if it stops at a dynamic index into an aggregate. */
static bool descend(struct optimizer *opt, struct part *part, struct indices *indices) {
    for (; indices->count && ir_is_aggregate(opt->module, part->type);
         *indices = indices_after_first(*indices)) {
        uint32_t index;
        if (!ir_constant_index(opt->module, indices->values[0], &index))
            return true;
        if (index >= ir_part_count(opt->module, part->type))
            return false;
        *part = promote_subpart(opt, *part, index);
    }
    return false;
}

static bool has_dynamic_index(const struct optimizer *opt, struct indices indices) {
    for (uint32_t i = 0; i < indices.count; i++)
        if (!ir_is_constant(opt->module, indices.values[i]))
            return true;
    return false;
}

ir_value promote_read_value(struct optimizer *opt, ir_value value, struct indices indices, ir_value type) {
    struct part part = {.type = type_of(opt, value), .value = value};
    return descend(opt, &part, &indices)
               ? forward_read(opt, (struct read){READ_VALUE, part.value, indices, type})
               : promote_read(opt, part, indices, type);
}

static ir_value read_whole(struct optimizer *opt, const struct local *local) {
    return local->table ? walk_value(opt, local->table) : ir_get(opt->builder, local->first_slot);
}

/* Returns 0 if the variable's memory must be read after all. */
static NEVER_INLINE ir_value read_local(struct optimizer *opt, const struct local *local, ir_value pointer,
                                        ir_value type) {
    ir_value storage[MAX_INDICES];
    struct indices indices = indices_of(opt, pointer, storage);
    struct part part = {.type = local->type, .slot = local->first_slot};
    if (!local->is_split)
        part.value = read_whole(opt, local);
    if (local->treatment == PROMOTED || !has_dynamic_index(opt, indices) || !descend(opt, &part, &indices))
        return promote_read(opt, part, indices, type);

    ir_value value = forward_read(opt, (struct read){READ_VALUE, gather(opt, part), indices, type});
    return value || local->treatment == SHADOWED ? value : promote_read(opt, part, indices, type);
}

bool promote_load(struct optimizer *opt, uint32_t position, const struct local *local) {
    const struct ir_inst *load = &opt->walk.insts[position];
    ir_value pointer = load->operands[SPV_POINTER];
    ir_value value = pointer == local->variable && !local->is_split
                         ? read_whole(opt, local)
                         : read_local(opt, local, pointer, load->type);
    if (!value)
        return false;
    walk_bind(opt, position, load->attrs ? keep_non_uniform(opt, value, load->attrs) : value);
    return true;
}

bool promote_store(struct optimizer *opt, uint32_t position, const struct local *local) {
    const struct ir_inst *store = &opt->walk.insts[position];
    ir_value storage[MAX_INDICES];
    if (local->expires) {
        ir_value value = walk_value(opt, store->operands[SPV_STORE_OBJECT]);
        write_local(opt, local, indices_of(opt, store->operands[SPV_POINTER], storage), value);
    }
    return local->treatment != SHADOWED;
}

void promote_enter_loop(struct optimizer *opt, uint32_t opener) {
    const struct scan *scan = &opt->scan;
    const struct loop *loop = &scan->loops.items[scan_loop_at(scan, opener)];
    for (uint32_t i = loop->first_carried; i < loop->end_carried; i++) {
        const struct place *place = &scan->places.items[scan->carried.items[i]];
        const struct local *local = &scan->locals.items[place->local];
        uint32_t count = local->is_split ? ir_global(opt->module, place->type)->leaves : 1;
        job_spend(opt->job, count);
        for (uint32_t leaf = 0; leaf < count; leaf++)
            ir_carry(opt->builder, local->first_slot + place->first_leaf + leaf);
    }
    memory_note_write(opt, loop->written);
}
