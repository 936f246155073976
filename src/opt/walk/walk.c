/*
 * Copies a stream, instruction by instruction, with a map from old values to new. It only walks: `emit_inst`
 * folds and merges what is copied, and the other transformations steer the walk. Inlining enters another
 * stream, unrolling replays a range, and a constant branch visits one arm.
 */
#include "opt/walk/walk.h"

#include "opt/fold/fold.h"
#include "opt/inline.h"
#include "opt/locals/promote.h"
#include "opt/walk/debug_values.h"
#include "opt/walk/inspect.h"

/*
 * In the map, for a value that escapes: it is in the slot that the other bits count from 1, or it is made
 * anew. Subtracting 1 from these entries, or from the 0 of a value not yet met, leaves MAP_SLOT set.
 */
#define MAP_SLOT UINT32_C(0x40000000)
#define MAP_REMAKE UINT32_C(0x7fffffff)

enum {
    MAX_REMAKE_DEPTH = 16
};

/* NOLINTBEGIN(misc-no-recursion): bounded by `depth` */

static ir_value escaped_value(struct optimizer *opt, ir_value old, uint32_t depth);

static inline ir_value map_value(struct optimizer *opt, ir_value old, uint32_t depth) {
    if (ir_is_global(old))
        return opt->walk.substitutes ? opt->walk.substitutes[ir_global_index(old)] : old;
    ir_value value = opt->walk.map[old];
    return UNLIKELY(!value || value & MAP_SLOT) ? escaped_value(opt, old, depth) : value;
}

static ir_value escaped_value(struct optimizer *opt, ir_value old, uint32_t depth) {
    ir_value entry = opt->walk.map[old];
    if (!entry)
        job_fail(opt->job, VKHONE_MALFORMED, "id %u is used where it is not defined",
                 opt->walk.insts[old].origin);
    if (entry != MAP_REMAKE)
        return ir_get(opt->builder, entry - MAP_SLOT - 1);
    if (depth == MAX_REMAKE_DEPTH)
        job_fail(opt->job, VKHONE_OVER_LIMIT, "a pointer exceeds the limit of %d steps", MAX_REMAKE_DEPTH);

    struct ir_inst copy = opt->walk.insts[old];
    job_spend(opt->job, copy.count);
    copy.operands = job_copy_words(opt->job, copy.operands, copy.count);
    IR_FOR_VALUES (i, &copy)
        copy.operands[i] = map_value(opt, copy.operands[i], depth + 1);
    return emit_inst(opt, &copy);
}

/* NOLINTEND(misc-no-recursion) */

ir_value walk_value(struct optimizer *opt, ir_value old) {
    return map_value(opt, old, 0);
}

ir_value walk_value_at_hand(struct optimizer *opt, ir_value old) {
    if (ir_is_global(old))
        return walk_value(opt, old);
    ir_value entry = opt->walk.map[old];
    return entry & MAP_SLOT ? 0 : entry;
}

void walk_bind_escaping(struct optimizer *opt, uint32_t position, ir_value value) {
    const struct ir_inst *inst = &opt->walk.insts[position];
    uint32_t *entry = &opt->walk.map[position];
    if (shape_is_remade(opt->module, opt->walk.body, inst)) {
        *entry = MAP_REMAKE;
        return;
    }
    /* Such a pointer exists only with variable pointers, and may then pass through a phi. */
    uint32_t storage_class = ir_storage_class(opt->module, inst->type);
    if (ir_has(opt->module, inst->type, IR_HANDLE | IR_MEMORY_ONLY) &&
        storage_class != SpvStorageClassStorageBuffer && storage_class != SpvStorageClassWorkgroup)
        job_fail(opt->job, VKHONE_UNSUPPORTED, "id %u would have to pass through a phi", inst->origin);
    if (!*entry) {
        uint16_t attrs = ir_attr_flags(opt->module, inst->attrs) & ~(IR_ATTR_RELAXED | IR_ATTR_NON_UNIFORM)
                             ? 0
                             : inst->attrs;
        *entry =
            MAP_SLOT + 1 +
            ir_new_slots(opt->builder, 1, inst->type, opt->shape.details.items[position].last_use, attrs);
    }
    ir_set(opt->builder, *entry - MAP_SLOT - 1, value);
}

static void show_frame(struct walk *walk) {
    const struct frame *frame = &VECTOR_LAST(walk->frames);
    walk->body = frame->body;
    walk->insts = frame->body->insts.items;
    walk->map = walk->maps.items + frame->map_base;
    walk->map_by_kind[false] = walk->map;
}

void walk_enter(struct optimizer *opt, const struct ir_body *body, uint32_t call) {
    struct walk *walk = &opt->walk;
    uint32_t size = body->contents & IR_HAS_PHIS ? 2 * body->insts.count : body->insts.count;
    job_spend(opt->job, body->insts.count);
    VECTOR_PUSH(opt->job, walk->frames,
                (struct frame){.body = body,
                               .map_base = walk->maps.count,
                               .call = call,
                               .construct = walk->constructs.count - 1});
    VECTOR_RESERVE(opt->job, walk->maps, walk->maps.count + size);
    walk->maps.count += size;
    show_frame(walk);
    memset(walk->map, 0, size * sizeof *walk->map);
    walk->position = 1;
}

uint32_t walk_leave(struct optimizer *opt) {
    struct walk *walk = &opt->walk;
    struct frame frame = VECTOR_POP(walk->frames);
    walk->maps.count = frame.map_base;
    show_frame(walk);
    walk->position = frame.call + 1;
    return frame.call;
}

static NEVER_INLINE void map_each(struct optimizer *opt, const struct ir_inst *inst, uint32_t *operands) {
    IR_FOR_VALUES (i, inst)
        operands[i] = map_value(opt, inst->operands[i], 0);
}

/*
 * Does what map_each does. Whether an operand is a local value is as good as random, so a branch on that
 * would often be mispredicted: globals have a map too, and one test at the end sends the rare cases to
 * map_each.
 */
static ALWAYS_INLINE uint32_t *map_operands(struct optimizer *opt, const struct ir_inst *inst) {
    const size_t count = inst->count;
    const uint32_t *old = inst->operands;
    uint32_t *operands = job_alloc_words(opt->job, inst->count);
    uint32_t ids = inst->ids;
    uint32_t entries_less_one = 0;
    for (size_t i = 0; i < count; i++, ids = ir_shift_ids(ids)) {
        uint32_t word = old[i];
        if (ids & 1) {
            word = opt->walk.map_by_kind[ir_is_global(word)][ir_global_index(word)];
            entries_less_one |= word - 1;
        }
        operands[i] = word;
    }
    if (UNLIKELY(entries_less_one & MAP_SLOT))
        map_each(opt, inst, operands);
    return operands;
}

/* The local that a pointer leads into, if the walk does anything about it. */
static inline struct local *treated_local(const struct optimizer *opt, ir_value pointer) {
    struct local *local = scan_local(&opt->scan, scan_place(&opt->scan, pointer));
    return local->treatment != KEPT ? local : NULL;
}

/* Returns true if `promote` has taken the instruction's place. */
static inline bool take_over(struct optimizer *opt, const struct ir_inst *inst, uint32_t position) {
    struct local *local;
    if (inst->op == SpvOpLoad)
        return (local = treated_local(opt, inst->operands[SPV_POINTER])) &&
               promote_load(opt, position, local);
    if (inst->op == SpvOpStore)
        return (local = treated_local(opt, inst->operands[SPV_POINTER])) &&
               promote_store(opt, position, local);
    if (ir_is_chain(inst->op))
        return (local = treated_local(opt, position)) && local->treatment != SHADOWED;
    return inst->op == SpvOpVariable && (local = treated_local(opt, position)) &&
           promote_variable(opt, local);
}

/* Each of these visits one instruction, and returns false if that has ended the arm or entered a call. */
static ALWAYS_INLINE bool simplify_inst(struct optimizer *opt, const struct ir_inst *inst,
                                        uint32_t position) {
    opt->line = inst->line;
    if (!(inst->flags & SPV_NUMERIC) && (inst->op == SpvOpNop || take_over(opt, inst, position)))
        return true;
    struct ir_inst copy = *inst;
    copy.operands = map_operands(opt, inst);
    if (inst->flags & SPV_PURE) {
        walk_bind(opt, position, emit_pure(opt, &copy));
        return true;
    }
    walk_bind(opt, position, emit_inst(opt, &copy));
    return !(inst->flags & SPV_TERMINATES);
}

/* There is next to nothing to simplify before variables are promoted, or after the last round. */
static ALWAYS_INLINE bool copy_inst(struct optimizer *opt, const struct ir_inst *inst, uint32_t position,
                                    bool inlines) {
    if (inst->op == SpvOpNop)
        return true;
    opt->line = inst->line;
    bool terminates = inst->flags & SPV_TERMINATES;
    if (inst->op == SpvOpFunctionCall && inlines && inline_call(opt, position))
        return false;
    if (terminates && inlines && inline_return(opt, position))
        return false;
    walk_bind(opt, position, ir_adopt_with(opt->builder, inst, map_operands(opt, inst)));
    return !terminates;
}

/* Each of these goes on until it is at control flow, or cannot. */
static NEVER_INLINE void simplify_run(struct optimizer *opt) {
    uint32_t position = opt->walk.position;
    for (const struct ir_inst *inst = &opt->walk.insts[position]; !ir_is_control(inst->op);
         inst++, position++)
        if (!simplify_inst(opt, inst, position))
            return;
    opt->walk.position = position;
}

static NEVER_INLINE void copy_run(struct optimizer *opt) {
    uint32_t position = opt->walk.position;
    bool inlines = opt->walk.mode == WALK_INLINE;
    for (const struct ir_inst *inst = &opt->walk.insts[position]; !ir_is_control(inst->op);
         inst++, position++)
        if (!copy_inst(opt, inst, position, inlines))
            return;
    opt->walk.position = position;
}

static void walk_by_runs(struct optimizer *opt) {
    struct walk *walk = &opt->walk;
    const struct ir_builder *builder = opt->builder;
    while (builder->reachable || walk->constructs.count) {
        if (!builder->reachable)
            walk_advance(opt);
        else if (ir_is_control(walk->insts[walk->position].op))
            walk_control(opt, walk->position++);
        else if (walk->scanned)
            simplify_run(opt);
        else
            copy_run(opt);
    }
}

static void copy_with_location(struct optimizer *opt, const struct ir_inst *inst, uint32_t position) {
    struct walk *walk = &opt->walk;
    struct ir_inst located = *inst;
    uint32_t depth = walk->frames.count;
    located.line = debug_values_line(opt, inst->line);
    copy_inst(opt, &located, position, walk->mode == WALK_INLINE);
    if (walk->frames.count > depth)
        VECTOR_LAST(walk->frames).call_line = located.line;
}

/* The same walk, an instruction at a time, so that debug information can follow it. */
static NEVER_INLINE void walk_by_steps(struct optimizer *opt) {
    struct walk *walk = &opt->walk;
    debug_values_start(opt);
    while (opt->builder->reachable || walk->constructs.count) {
        if (!opt->builder->reachable) {
            walk_advance(opt);
            debug_values_merged(opt);
            continue;
        }
        uint32_t position = walk->position++;
        const struct ir_inst *inst = &walk->insts[position];
        debug_values_copy(opt, position);
        if (ir_is_control(inst->op))
            walk_control(opt, position);
        else if (!walk->scanned)
            copy_with_location(opt, inst, position);
        else if (simplify_inst(opt, inst, position) && inst->op == SpvOpStore)
            debug_values_stored(opt, inst);
    }
}

/* The map in which every global stands for itself. */
static const ir_value *same_globals(struct optimizer *opt) {
    u32_vector *same = &opt->walk.same_globals;
    uint32_t count = opt->module->globals.count;
    VECTOR_RESERVE(opt->job, *same, count);
    for (uint32_t i = same->count; i < count; i++)
        same->items[i] = IR_GLOBAL | i;
    same->count = count;
    return same->items;
}

static void configure(struct optimizer *opt, enum walk_mode mode) {
    struct walk *walk = &opt->walk;
    walk->mode = mode;
    walk->scanned = mode == WALK_SIMPLIFY;
    walk->map_by_kind[true] = walk->substitutes ? walk->substitutes : same_globals(opt);
    walk->maps.count = walk->frames.count = walk->constructs.count = walk->detours.count = 0;
    opt->folds = walk->scanned && runs(opt, PASS_FOLD);
    opt->merges_equals = walk->scanned && runs(opt, PASS_CSE);
    opt->forwards = walk->scanned && runs(opt, PASS_FORWARD_COPIES);
    opt->drops_stores = walk->scanned && runs(opt, PASS_DCE);
    opt->line = 0;
}

void walk_body(struct optimizer *opt, struct ir_body *body, enum walk_mode mode) {
    static const char *const mode_names[] = {
        [WALK_INLINE] = "inline", [WALK_SIMPLIFY] = "simplify", [WALK_LEGALIZE] = "legalize"};
    struct walk *walk = &opt->walk;
    struct ir_builder *builder = opt->builder;
    configure(opt, mode);
    ir_begin(builder, opt->module);
    VECTOR_RESERVE(opt->job, builder->body.insts, body->insts.count);
    memory_reset(opt);
    if (opt->merges_equals)
        cse_reset(opt, body->insts.count);
    walk_enter(opt, body, 0);
    for (; walk->insts[walk->position].op == SpvOpFunctionParameter; walk->position++)
        walk_bind(opt, walk->position, ir_append(builder, &walk->insts[walk->position]));
    if (walk->scanned)
        promote_start(opt);

    if (UNLIKELY(opt->module->debug_set))
        walk_by_steps(opt);
    else
        walk_by_runs(opt);
    ir_finish(builder, body);
    opt->shape.has_escapes = false;
    inspect(opt, body, mode_names[mode]);
}
