/* Finds the loads from push constants and uniform buffers, and gives their values places in a slot. */
#include "learn/instrument_probes.h"

#include "rules/rule.h"

enum {
    MAX_ENTRIES = 64, /* of a probe */
    MAX_SLOT_WORDS = 4096,
    MAX_PARTS_OF_LOAD = 256, /* that are looked at when a whole struct or array is loaded */
    MAX_CHAINS = 64,         /* that lead to one load */
    UNKNOWN_LENGTH = 1 << 16,
};

/* A part of a block, and how it is laid out. */
struct part {
    struct probed_value value;
    struct frozen_word start;
    uint32_t column_stride, row_stride; /* of the matrix that it is or is in; a row stride of 0 is packed */
};

struct planner {
    struct instrumentation *plan;
    struct edit *edit;
    struct word_map known; /* from a probe to its number, counted from 1 */
};

static bool is_number(const struct edit_node *type) {
    return type->opcode == SpvOpTypeInt || type->opcode == SpvOpTypeFloat;
}

static uint32_t bytes_in(const struct edit *edit, struct edit_node *type) {
    return edit_width(edit, edit_without_arrays(edit, type)) / 8;
}

static uint32_t length_of(const struct edit *edit, const struct edit_node *type) {
    uint64_t length = 0;
    switch (type->opcode) {
    case SpvOpTypeStruct:
        return type->operand_count;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return edit_word(edit, type, SPV_ELEMENT_COUNT);
    case SpvOpTypeArray:
        edit_integer_constant(edit, edit_word(edit, type, SPV_ELEMENT_COUNT), &length);
        return length && length < UNKNOWN_LENGTH ? (uint32_t)length : UNKNOWN_LENGTH;
    case SpvOpTypeRuntimeArray:
        return UNKNOWN_LENGTH;
    default:
        return 0;
    }
}

static uint32_t stride_of(const struct edit *edit, const struct part *part) {
    struct edit_node *type = part->value.type;
    if (type->opcode == SpvOpTypeMatrix)
        return part->column_stride;
    if (edit_is_array(type))
        return edit_decoration_value(edit, type->result, EDIT_NONE, SpvDecorationArrayStride);
    return part->row_stride ? part->row_stride : bytes_in(edit, type);
}

static void step_into(const struct edit *edit, struct part *part, uint32_t index) {
    const struct edit_node *type = part->value.type;
    if (type->opcode != SpvOpTypeStruct) {
        part->start.offset += index * stride_of(edit, part);
        part->value.type = edit_operand(edit, type, SPV_ELEMENT_TYPE);
        return;
    }
    part->value.type = edit_operand(edit, type, index);
    part->start.offset += edit_decoration_value(edit, type->result, index, SpvDecorationOffset);
    part->column_stride = edit_decoration_value(edit, type->result, index, SpvDecorationMatrixStride);
    part->row_stride = 0;
    if (part->column_stride != EDIT_NONE &&
        edit_decoration(edit, type->result, index, SpvDecorationRowMajor)) {
        part->row_stride = part->column_stride;
        part->column_stride = bytes_in(edit, part->value.type);
    }
}

/* The blocks that the pass freeze takes: no storage buffer, and none in an array of descriptors. */
static bool start_at_block(const struct edit *edit, const struct edit_node *variable, struct part *part) {
    uint32_t id = variable->result;
    uint32_t storage_class = edit_storage_class(edit, variable);
    part->value.type = edit_pointee(edit, id);
    if (storage_class == SpvStorageClassPushConstant) {
        part->start.set = FREEZE_PUSH;
    } else if (storage_class == SpvStorageClassUniform) {
        uint32_t set = edit_decoration_value(edit, id, EDIT_NONE, SpvDecorationDescriptorSet);
        part->start.set = set == EDIT_NONE ? 0 : set;
        part->start.binding = edit_decoration_value(edit, id, EDIT_NONE, SpvDecorationBinding);
    } else {
        return false;
    }
    return part->value.type && part->value.type->opcode == SpvOpTypeStruct &&
           !edit_decoration(edit, part->value.type->result, EDIT_NONE, SpvDecorationBufferBlock) &&
           !edit_decoration(edit, id, EDIT_NONE, SpvDecorationVolatile);
}

static void follow_index(const struct edit *edit, struct part *part, uint32_t id) {
    const struct edit_node *type = part->value.type;
    uint64_t index = 0;
    if (type->opcode == SpvOpTypeStruct)
        index = edit_member_index(edit, type, id);
    else if (!edit_integer_constant(edit, id, &index))
        VECTOR_PUSH(edit->job, part->value.indices,
                    (struct varying_index){id, stride_of(edit, part), length_of(edit, type)});
    step_into(edit, part, (uint32_t)index);
}

static bool points_to_uniforms(const struct edit *edit, uint32_t pointer) {
    uint32_t storage_class = edit_pointer_class(edit, pointer);
    struct edit_node *type = edit_pointee(edit, pointer);
    if (storage_class != SpvStorageClassUniform)
        return storage_class == SpvStorageClassPushConstant;
    return !type || !edit_decoration(edit, edit_without_arrays(edit, type)->result, EDIT_NONE,
                                     SpvDecorationBufferBlock);
}

/* Returns false unless the load is from a block. */
static bool find_part(struct instrumentation *plan, struct edit_node *load, struct part *part) {
    const struct edit *edit = plan->edit;
    const struct edit_node *chains[MAX_CHAINS];
    uint32_t count = 0;
    const struct edit_node *node = edit_operand(edit, load, SPV_POINTER);
    for (; count < MAX_CHAINS && (edit_is_access_chain(node) || node->opcode == SpvOpCopyObject);
         node = edit_operand(edit, node, SPV_POINTER))
        chains[count++] = node;
    *part = (struct part){.value.load = load};
    if (node->opcode != SpvOpVariable || !start_at_block(edit, node, part)) {
        plan->has_loads_out_of_reach |= points_to_uniforms(edit, node->result);
        return false;
    }
    while (count-- > 0)
        for (uint32_t i = SPV_CHAIN_INDICES; i < chains[count]->operand_count; i++)
            follow_index(edit, part, chains[count]->operands[i]);
    return true;
}

static struct probe probe_for(struct planner *planner, const struct part *part) {
    const struct edit *edit = planner->edit;
    struct probe probe = {.first = part->start,
                          .count = edit_component_count(edit, part->value.type),
                          .bytes = bytes_in(edit, part->value.type),
                          .stride = stride_of(edit, part),
                          .entries = 1};
    if (probe.bytes > FREEZE_WORD_BYTES) {
        probe.count = 2;
        probe.bytes = probe.stride = FREEZE_WORD_BYTES;
    }
    uint64_t reach = 0;
    for (uint32_t i = 0; i < part->value.indices.count; i++) {
        struct varying_index index = part->value.indices.items[i];
        uint64_t entries = (uint64_t)probe.entries * index.length;
        reach += (uint64_t)(index.length - 1) * index.stride;
        planner->plan->layout.is_partial |= entries > MAX_ENTRIES;
        probe.entries = entries && entries < MAX_ENTRIES ? (uint32_t)entries : MAX_ENTRIES;
    }
    probe.reach = reach < UINT32_MAX ? (uint32_t)reach : UINT32_MAX;
    return probe;
}

static void add_value(struct planner *planner, const struct part *part) {
    struct job *job = planner->edit->job;
    struct slot_layout *layout = &planner->plan->layout;
    struct probe probe = probe_for(planner, part);
    uint32_t key[sizeof probe / sizeof(uint32_t)];
    memcpy(key, &probe, sizeof probe);
    uint32_t *number = word_map_value(job, &planner->known, key, COUNT_OF(key));
    if (!*number) {
        uint32_t words = probe.entries * (1 + probe.count);
        if (layout->words + words > MAX_SLOT_WORDS) {
            layout->is_partial = true;
            return;
        }
        probe.place = layout->words;
        layout->words += words;
        VECTOR_PUSH(job, layout->probes, probe);
        *number = layout->probes.count;
    }
    VECTOR_PUSH(job, planner->plan->values, part->value);
    VECTOR_LAST(planner->plan->values).probe = *number - 1;
}

static bool fits_probe(const struct edit *edit, struct edit_node *type) {
    return is_number(type) || (type->opcode == SpvOpTypeVector && length_of(edit, type) <= PROBE_MAX_VALUES &&
                               bytes_in(edit, type) <= FREEZE_WORD_BYTES);
}

/* Takes the loaded value apart, breadth first, so that a long array does not hide the members after it. */
static void add_load(struct planner *planner, struct part whole) {
    const struct edit *edit = planner->edit;
    VECTOR(struct part) parts = {0};
    VECTOR_PUSH(edit->job, parts, whole);
    for (uint32_t next = 0; next < parts.count; next++) {
        const struct part outer = parts.items[next];
        job_spend(edit->job, 1 + outer.value.path.count);
        if (fits_probe(edit, outer.value.type)) {
            add_value(planner, &outer);
            continue;
        }
        uint32_t length = length_of(edit, outer.value.type);
        if (length > MAX_PARTS_OF_LOAD - parts.count) {
            planner->plan->layout.is_partial = true;
            continue;
        }
        for (uint32_t i = 0; i < length; i++) {
            struct part inner = outer;
            inner.value.path = (u32_vector){0};
            VECTOR_APPEND(edit->job, inner.value.path, outer.value.path.items, outer.value.path.count);
            VECTOR_PUSH(edit->job, inner.value.path, i);
            step_into(edit, &inner, i);
            VECTOR_PUSH(edit->job, parts, inner);
        }
    }
    VECTOR_RELEASE(edit->job, parts);
}

static struct edit_node *find_entry_point(const struct edit *edit, const char *name, uint32_t stage) {
    for (struct edit_node *entry = edit_first(edit, EDIT_ENTRY_POINTS); entry; entry = entry->next)
        if (stage_bit(edit_word(edit, entry, SPV_ENTRY_MODEL)) == stage &&
            strcmp(edit_string(edit, entry, SPV_ENTRY_NAME), name) == 0)
            return entry;
    job_fail(edit->job, VKHONE_UNSUPPORTED, "it has no entry point of that name in a known stage");
}

/*
 * A push constant that the entry point mentions is always there. Its value matters even in a branch that no
 * invocation takes, since a driver may run that too, and a single note compiles faster than one at each load.
 */
static bool can_read_at_start(const struct edit *edit, const struct part *part) {
    const struct edit_node *chain = edit_operand(edit, part->value.load, SPV_POINTER);
    return part->start.set == FREEZE_PUSH && !part->value.indices.count && edit_is_access_chain(chain) &&
           edit_operand(edit, chain, SPV_POINTER)->opcode == SpvOpVariable;
}

struct instrumentation *instrument_plan(struct job *job, const struct spv_module *module,
                                        const char *entry_point, uint32_t stage) {
    struct instrumentation *plan = JOB_NEW(job, struct instrumentation, 1);
    struct edit *edit = plan->edit = edit_open(job, module);
    plan->entry = find_entry_point(edit, entry_point, stage);
    plan->layout.words = SLOT_HEADER_WORDS;
    struct planner planner = {.plan = plan, .edit = edit};
    bool is_in_entry_point = false;
    for (struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        struct part part;
        if (node->opcode == SpvOpFunction)
            is_in_entry_point = node->result == edit_word(edit, plan->entry, SPV_ENTRY_FUNCTION);
        if (node->opcode != SpvOpLoad || !find_part(plan, node, &part))
            continue;
        part.value.is_read_at_start = is_in_entry_point && can_read_at_start(edit, &part);
        add_load(&planner, part);
    }
    return plan;
}
