/*
 * Reads an array where it already lives, when a local variable is only a copy of it:
 *
 *     copy = lights;  x = copy[i];    =>    x = lights[i];
 *
 * Drivers keep a dynamically indexed local in scratch memory, so the copy costs its full size in every
 * invocation. `promote` says what value the local holds at the read; this file traces that value back to
 * loads, however it was put together. The rewrite holds while their memory has not been written since.
 * Copies that are no plain image of one source are left to choices.c, elements.c and fills.c.
 */
#include "opt/forward/parts.h"

#include "opt/locals/constant_tables.h"

enum {
    MAX_PATH = 2 * MAX_INDICES,
    MAX_DEPTH = MAX_INDICES,
    MAX_CONVERTED_LEAVES = 64,
    /* Parts that are taken apart and put together again and again would make a trace exponential. */
    FREE_STEPS = 4096,
    STEPS_PER_LEAF = 8,
    ADDRESS_WIDTH = 64,
    MODULE_ROOM = 65536, /* steps */
    ROOM_PER_INSTRUCTION = 5,
};

/* The memory operands that a new load takes over from those it replaces. */
struct load_options {
    bool is_non_private;
    uint32_t alignment; /* through a physical pointer: the most that it may claim */
};

/*
 * A part of a variable, or of what a physical pointer leads to. Known indices are 32-bit constants, so that
 * equal paths are equal words.
 */
struct source {
    ir_value variable;
    struct load_options options;
    uint32_t count;
    ir_value path[MAX_PATH];
};

static bool extend(struct optimizer *opt, struct source *source, ir_value index) {
    uint32_t number;
    if (source->count == MAX_PATH)
        return false;
    source->path[source->count++] =
        ir_constant_index(opt->module, index, &number) ? ir_uint(opt->module, number) : index;
    return true;
}

ir_value forward_type_at(const struct optimizer *opt, ir_value variable, struct indices indices) {
    ir_value type = ir_pointee(opt->module, type_of(opt, variable));
    for (uint32_t i = 0; i < indices.count; i++)
        type = ir_indexed_type(opt->module, type, indices.values[i]);
    return type;
}

static struct indices path_of(const struct source *source) {
    return (struct indices){source->path, source->count};
}

static uint32_t class_of(const struct optimizer *opt, ir_value variable) {
    return ir_storage_class(opt->module, type_of(opt, variable));
}

static bool is_physical(const struct optimizer *opt, ir_value pointer) {
    return class_of(opt, pointer) == SpvStorageClassPhysicalStorageBuffer;
}

static struct load_options options_of(const struct ir_inst *load) {
    uint32_t mask = ir_access_mask(load);
    return (struct load_options){mask & SpvMemoryAccessNonPrivatePointerMask,
                                 mask & SpvMemoryAccessAlignedMask ? load->operands[SPV_LOAD_ACCESS + 1] : 1};
}

/* NOLINTBEGIN(misc-no-recursion): bounded by `depth`, by MAX_PATH and by `steps` */

static bool trace_pointer(struct optimizer *opt, ir_value pointer, struct source *source, uint32_t depth) {
    struct ir_inst def = def_of(opt, pointer);
    if (def.op == SpvOpVariable || (is_physical(opt, pointer) && !ir_is_chain(def.op))) {
        source->variable = pointer;
        source->count = 0;
        return class_of(opt, pointer) != SpvStorageClassOutput;
    }
    if (!ir_is_chain(def.op) || has_attr(opt, def.attrs, ~IR_ATTR_RELAXED) || depth == MAX_DEPTH ||
        !trace_pointer(opt, def.operands[SPV_POINTER], source, depth + 1))
        return false;
    for (uint32_t i = SPV_CHAIN_INDICES; i < def.count; i++)
        if (!extend(opt, source, def.operands[i]))
            return false;
    return true;
}

/* Whether any element of one can be named by a dynamic index into the other, or both are structs. */
static bool has_same_kind(const struct optimizer *opt, const struct source *source, ir_value copy_type) {
    uint32_t op = ir_op_of(opt->module, forward_type_at(opt, source->variable, path_of(source)));
    if (ir_op_of(opt->module, copy_type) == SpvOpTypeStruct)
        return op == SpvOpTypeStruct;
    if (!source->count && has_descriptors(class_of(opt, source->variable)))
        return false;
    return op == SpvOpTypeArray || op == SpvOpTypeRuntimeArray || op == SpvOpTypeMatrix;
}

static bool trace(struct optimizer *opt, ir_value value, struct source *source, uint32_t depth,
                  uint32_t *steps);

/* Part n must come from part n of one and the same source. */
static bool trace_parts(struct optimizer *opt, const struct ir_inst *construct, struct source *source,
                        uint32_t depth, uint32_t *steps) {
    struct source part;
    for (uint32_t i = 0; i < construct->count; i++) {
        if (!trace(opt, construct->operands[i], &part, depth + 1, steps) || !part.count ||
            part.path[--part.count] != ir_uint(opt->module, i))
            return false;
        if (i == 0)
            *source = part;
        else if (part.variable != source->variable || part.count != source->count ||
                 memcmp(part.path, source->path, part.count * sizeof *part.path) != 0)
            return false;
        source->options.is_non_private |= part.options.is_non_private;
        if (part.options.alignment < source->options.alignment)
            source->options.alignment = part.options.alignment;
    }
    return construct->count && has_same_kind(opt, source, construct->type);
}

static bool trace(struct optimizer *opt, ir_value value, struct source *source, uint32_t depth,
                  uint32_t *steps) {
    struct ir_inst def = def_of(opt, value);
    job_spend(opt->job, 1);
    if (depth == MAX_DEPTH || !(*steps)-- || has_attr(opt, def.attrs, ~IR_ATTR_RELAXED))
        return false;
    switch (def.op) {
    case SpvOpLoad:
        source->options = options_of(&def);
        return !ir_has(opt->module, def.type, IR_HANDLE) && memory_may_reload(opt, value) &&
               trace_pointer(opt, def.operands[SPV_POINTER], source, 0);
    case SpvOpCopyLogical:
        return trace(opt, def.operands[0], source, depth + 1, steps);
    case SpvOpCompositeExtract:
        if (!trace(opt, def.operands[SPV_EXTRACT_COMPOSITE], source, depth + 1, steps))
            return false;
        for (uint32_t i = SPV_EXTRACT_INDICES; i < def.count; i++)
            if (!extend(opt, source, ir_uint(opt->module, def.operands[i])))
                return false;
        return true;
    case SpvOpCompositeConstruct:
        return ir_is_aggregate(opt->module, def.type) && trace_parts(opt, &def, source, depth, steps);
    default:
        return false;
    }
}

/* Finds the memory that holds the same as a value, at the end of the stream. */
static bool find_source(struct optimizer *opt, ir_value value, struct source *source) {
    uint32_t steps = FREE_STEPS + ir_global(opt->module, type_of(opt, value))->leaves * STEPS_PER_LEAF;
    return trace(opt, value, source, 0, &steps);
}

static ir_value load_at(struct optimizer *opt, ir_value variable, struct indices indices,
                        struct load_options options) {
    ir_value type = forward_type_at(opt, variable, indices);
    ir_value operands[SPV_CHAIN_INDICES + MAX_PATH] = {variable};
    uint32_t count = SPV_CHAIN_INDICES + indices.count;
    if (!type || indices.count > MAX_PATH)
        return 0;
    memcpy(operands + SPV_CHAIN_INDICES, indices.values, indices.count * sizeof *operands);
    ir_value pointer_type = ir_pointer_type(opt->module, class_of(opt, variable), type);
    ir_value pointer = emit_new(opt, SpvOpAccessChain, pointer_type, 0, operands, count, count);
    uint32_t access = options.is_non_private ? SpvMemoryAccessNonPrivatePointerMask : 0;
    if (!is_physical(opt, variable))
        return emit_new(opt, SpvOpLoad, type, 0, (uint32_t[]){pointer, access}, access ? 2 : 1, 1);

    /* Every layout aligns a scalar or a vector to its component. */
    uint32_t width = ir_op_of(opt->module, type) == SpvOpTypePointer
                         ? ADDRESS_WIDTH
                         : ir_scalar_width(opt->module, ir_lane_type(opt->module, type));
    if (width < 8)
        return 0;
    uint32_t alignment = width / 8 < options.alignment ? width / 8 : options.alignment;
    return emit_new(opt, SpvOpLoad, type, 0,
                    (uint32_t[]){pointer, access | SpvMemoryAccessAlignedMask, alignment}, 3, 1);
}

/* Types that differ in their layout alone are converted member by member; `dce` keeps those in use. */
static ir_value load_as(struct optimizer *opt, struct source *source, ir_value type) {
    uint32_t count = ir_is_aggregate(opt->module, type) ? ir_part_count(opt->module, type) : 0;
    if (forward_type_at(opt, source->variable, path_of(source)) == type &&
        !(count && is_physical(opt, source->variable)))
        return load_at(opt, source->variable, path_of(source), source->options);
    if (!count || ir_global(opt->module, type)->leaves > MAX_CONVERTED_LEAVES)
        return 0;
    ir_value *parts = job_alloc_words(opt->job, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!extend(opt, source, ir_uint(opt->module, i)))
            return 0;
        parts[i] = load_as(opt, source, ir_part_type(opt->module, type, i));
        source->count--;
        if (!parts[i])
            return 0;
    }
    return emit_new(opt, SpvOpCompositeConstruct, type, 0, parts, count, count);
}

/* NOLINTEND(misc-no-recursion) */

ir_value forward_clamp(struct optimizer *opt, ir_value index, uint32_t count) {
    ir_value type = type_of(opt, index);
    if (ir_op_of(opt->module, type) != SpvOpTypeInt)
        job_fail(opt->job, VKHONE_MALFORMED, "an index is not an integer");
    uint32_t width = ir_scalar_width(opt->module, type);
    if (width < 32 && count >> width)
        return index;
    ir_value limit = ir_scalar(opt->module, type, count);
    ir_value is_inside = emit_binary(opt, SpvOpULessThan, ir_bool_type(opt->module), index, limit);
    return emit_select(opt, is_inside, index, ir_null(opt->module, type), 0);
}

static ir_value read_copy(struct optimizer *opt, struct read read) {
    struct source source;
    if (!find_source(opt, read.from, &source))
        return forward_elements(opt, read);
    ir_value indexed = type_of(opt, read.from);
    for (uint32_t i = 0; i < read.indices.count; i++) {
        ir_value index = read.indices.values[i];
        uint32_t known;
        if (!ir_constant_index(opt->module, index, &known) && is_physical(opt, source.variable))
            index = forward_clamp(opt, index, ir_part_count(opt->module, indexed));
        index = forward_index(opt, class_of(opt, source.variable), !source.count, index);
        if (!index || !extend(opt, &source, index))
            return 0;
        indexed = ir_indexed_type(opt->module, indexed, read.indices.values[i]);
    }
    return load_as(opt, &source, read.type);
}

static ir_value read_member(struct optimizer *opt, struct read read) {
    ir_value type = type_of(opt, read.from);
    uint32_t op = ir_op_of(opt->module, type);
    struct source source;
    /* Through a physical pointer, the whole load knows more about alignment than its parts would. */
    if ((op != SpvOpTypeStruct && op != SpvOpTypeArray) || !find_source(opt, read.from, &source) ||
        is_physical(opt, source.variable))
        return 0;
    /* Drivers split a small local struct themselves, and its loads would sink into branches that diverge. */
    uint32_t storage_class = class_of(opt, source.variable);
    if ((storage_class == SpvStorageClassFunction || storage_class == SpvStorageClassPrivate) &&
        !ir_has(opt->module, type, IR_HAS_ARRAY))
        return 0;
    for (uint32_t i = 0; i < read.indices.count; i++) {
        uint32_t index = read.indices.values[i];
        if (index >= ir_part_count(opt->module, type) || !extend(opt, &source, ir_uint(opt->module, index)))
            return 0;
        type = ir_part_type(opt->module, type, index);
    }
    return load_as(opt, &source, read.type);
}

static ir_value counted(struct optimizer *opt, ir_value value) {
    opt->rewrites[PASS_FORWARD_COPIES] += value != 0;
    return value;
}

ir_value forward_read(struct optimizer *opt, struct read read) {
    if (read.kind != READ_VALUE)
        return counted(opt, read.kind == READ_EXTRACT ? read_member(opt, read) : forward_fill(opt, read));
    if (ir_is_undef(opt->module, read.from))
        return ir_undef(opt->module, read.type);
    if (def_of(opt, read.from).op == SpvOpConstantNull && can_select(opt, read.type))
        return ir_null(opt->module, read.type);
    ir_value table = runs(opt, PASS_CONSTANT_TABLES) ? constant_table_for(opt, read.from) : 0;
    ir_value value = table ? load_at(opt, table, read.indices, (struct load_options){0}) : 0;
    if (!value && runs(opt, PASS_FORWARD_COPIES))
        value = counted(opt, read_copy(opt, read));
    return value ? value : forward_choice(opt, read);
}

struct forwarding *forward_new(struct job *job, uint32_t instruction_count) {
    struct forwarding *forwarding = JOB_NEW(job, struct forwarding, 1);
    forwarding->room = MODULE_ROOM + ROOM_PER_INSTRUCTION * instruction_count;
    return forwarding;
}

uint32_t forward_postponed(const struct optimizer *opt) {
    return opt->forwarding->postponed;
}
