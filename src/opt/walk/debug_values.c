/*
 * Carries a body's bindings through a walk, and follows a declared variable into its slots:
 *
 *     DebugDeclare x, v;  *v = a;    =>    DebugValue x, undefined;  DebugValue x, a;
 *
 * It only watches the walk, and makes no instruction, so the code is the same with it and without.
 */
#include "opt/walk/debug_values.h"

#include "ir/debug.h"
#include "opt/optimizer.h"

enum {
    MAX_FOLLOWED_SLOTS = 256, /* of one variable */
    /* A variable that is passed by reference has a name in each callee too. */
    OWN_NAME = 0,
    LATEST_NAME,
    NAME_COUNT,
};

struct followed {
    struct ir_binding declarations[NAME_COUNT];
};

struct debug_values {
    VECTOR(struct followed) followed; /* by local */
    u32_vector local_of_slot;
};

void debug_values_start(struct optimizer *opt) {
    if (!opt->debug_values)
        opt->debug_values = JOB_NEW(opt->job, struct debug_values, 1);
    VECTOR_RESET_ZERO(opt->job, opt->debug_values->followed, opt->walk.scanned ? opt->scan.locals.count : 0);
    opt->debug_values->local_of_slot.count = 0;
}

uint32_t debug_values_line(struct optimizer *opt, uint32_t line) {
    struct frame *frame = &VECTOR_LAST(opt->walk.frames);
    if (opt->walk.frames.count == 1)
        return line;
    if (line != frame->latest_line) {
        frame->latest_line = line;
        frame->latest_inlined_line = ir_inlined_location(opt->module, line, frame->call_line);
    }
    return frame->latest_inlined_line;
}

static uint32_t slot_count(const struct optimizer *opt, const struct local *local) {
    return local->is_split ? ir_global(opt->module, local->type)->leaves : 1;
}

/* Adds the indices that lead from a split variable to one of its leaves. */
static void extend_path(struct optimizer *opt, struct ir_binding *binding, ir_value type, uint32_t leaf) {
    struct ir_module *module = opt->module;
    ir_value *path = job_alloc_words(opt->job, binding->path_length + ir_global(module, type)->nesting);
    memcpy(path, binding->path, binding->path_length * sizeof *path);
    binding->path = path;
    while (ir_is_aggregate(module, type)) {
        uint32_t index = 0;
        for (; leaf >= ir_global(module, ir_part_type(module, type, index))->leaves; index++)
            leaf -= ir_global(module, ir_part_type(module, type, index))->leaves;
        path[binding->path_length++] = ir_uint(module, index);
        type = ir_part_type(module, type, index);
    }
}

/* After a variable's last read, its slots miss what other arms and earlier rounds have stored. */
static bool is_current(const struct optimizer *opt, const struct local *local) {
    return opt->walk.position <= local->expires;
}

/* The binding stands at `line` if that is in the same call as the declaration, and else where that stood. */
static void bind_leaf(struct optimizer *opt, const struct local *local, struct ir_binding binding,
                      uint32_t leaf, uint32_t line, bool is_known) {
    struct ir_location here = ir_location(opt->module, line);
    const struct ir_slot_state *slot = &opt->builder->slots.items[local->first_slot + leaf];
    if (here.scope && here.call == ir_location(opt->module, binding.line).call)
        binding.line = line;
    binding.is_address = false;
    binding.value = is_known ? slot->value : 0;
    binding.type = slot->type;
    if (local->is_split)
        extend_path(opt, &binding, local->type, leaf);
    ir_bind(opt->job, &opt->builder->body, binding);
}

static void bind_leaves(struct optimizer *opt, uint32_t index, uint32_t first, uint32_t count, uint32_t line,
                        bool is_known) {
    const struct followed *followed = &opt->debug_values->followed.items[index];
    for (uint32_t name = 0; name < NAME_COUNT && followed->declarations[name].variable; name++)
        for (uint32_t leaf = first; leaf < first + count; leaf++)
            bind_leaf(opt, &opt->scan.locals.items[index], followed->declarations[name], leaf, line,
                      is_known);
}

static void follow(struct optimizer *opt, const struct local *local, const struct ir_binding *declaration) {
    struct debug_values *values = opt->debug_values;
    uint32_t index = (uint32_t)(local - opt->scan.locals.items);
    struct ir_binding *names = values->followed.items[index].declarations;
    bool is_own = !names[OWN_NAME].variable || names[OWN_NAME].variable == declaration->variable;
    names[is_own ? OWN_NAME : LATEST_NAME] = *declaration;
    if (local->is_split) {
        struct ir_binding whole = *declaration;
        whole.is_address = false;
        whole.value = 0;
        whole.type = local->type;
        ir_bind(opt->job, &opt->builder->body, whole);
    }
    for (uint32_t leaf = 0; leaf < slot_count(opt, local); leaf++) {
        *vector_entry(opt->job, &values->local_of_slot, local->first_slot + leaf) = index;
        if (!local->is_split || opt->builder->slots.items[local->first_slot + leaf].value)
            bind_leaf(opt, local, *declaration, leaf, 0, is_current(opt, local) || !local->store_count);
    }
}

/* The local that this walk takes out of memory, if a pointer leads to the whole of one. */
static const struct local *promoted_at(const struct optimizer *opt, ir_value pointer) {
    const struct local *local =
        opt->walk.scanned ? scan_local(&opt->scan, scan_place(&opt->scan, pointer)) : NULL;
    return local && local->treatment > SHADOWED && local->variable == pointer ? local : NULL;
}

void debug_values_copy(struct optimizer *opt, uint32_t position) {
    const struct ir_body *body = opt->walk.body;
    for (uint32_t i = ir_first_binding(body, position);
         i < body->bindings.count && body->bindings.items[i].position == position; i++) {
        struct ir_binding binding = body->bindings.items[i];
        const struct local *local = binding.is_address ? promoted_at(opt, binding.value) : NULL;
        job_spend(opt->job, 1);
        binding.line = debug_values_line(opt, binding.line);
        if (!local) {
            binding.value = walk_value_at_hand(opt, binding.value);
            ir_bind(opt->job, &opt->builder->body, binding);
        } else if (slot_count(opt, local) <= MAX_FOLLOWED_SLOTS) {
            follow(opt, local, &binding);
        }
    }
}

void debug_values_stored(struct optimizer *opt, const struct ir_inst *store) {
    const struct place *place = &opt->scan.places.items[scan_place(&opt->scan, store->operands[SPV_POINTER])];
    const struct local *local = &opt->scan.locals.items[place->local];
    bool replaces_all = local->expires && !place->is_dynamic && place->pointee == place->type;
    bool is_known = replaces_all || is_current(opt, local);
    if (local->is_split)
        bind_leaves(opt, place->local, place->first_leaf, ir_global(opt->module, place->type)->leaves,
                    store->line, is_known);
    else
        bind_leaves(opt, place->local, 0, 1, store->line, is_known);
}

/* An arm that only chooses a value may get no block, or become a select, so its own binding is not enough. */
void debug_values_merged(struct optimizer *opt) {
    struct ir_builder *builder = opt->builder;
    const u32_vector *local_of_slot = &opt->debug_values->local_of_slot;
    while (builder->reachable && builder->merging.count) {
        ir_slot slot = VECTOR_POP(builder->merging);
        uint32_t index = slot < local_of_slot->count ? local_of_slot->items[slot] : 0;
        const struct local *local = index ? &opt->scan.locals.items[index] : NULL;
        if (local && slot >= local->first_slot) /* and not that of an earlier round */
            bind_leaves(opt, index, slot - local->first_slot, 1, 0, true);
    }
    builder->merging.count = 0;
}
