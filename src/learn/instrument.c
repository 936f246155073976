/* Writes the code that draws lots, takes notes and lets go of the slot. See instrument.h. */
#include "edit/entry.h"
#include "learn/instrument_probes.h"

/* One in 2^n invocations takes a ticket. Atomics on the host's memory are slow. */
enum {
    PIXEL_FILTER_BITS = 6,
    VERTEX_FILTER_BITS = 4,
};

/* 2^32 over the plastic number and its square: their multiples spread the chosen points evenly in a plane. */
#define SPREAD_X 0xc13fa9a9U
#define SPREAD_Y 0x91e10da5U

struct writer {
    struct instrumentation *plan;
    struct edit *edit;
    struct reservoir_address address;
    uint32_t uint_type, void_type, words_pointer_type, word_pointer_type;
    uint32_t scope;
    uint32_t slot, state; /* private variables: where its slot starts, or 0, and that slot's state */
    uint32_t note_functions[PROBE_MAX_VALUES + 1]; /* by their count of values */
};

#define COMPUTE(writer, opcode, ...) EDIT_EMIT((writer)->edit, opcode, (writer)->uint_type, __VA_ARGS__)

static uint32_t with_constant(struct writer *writer, uint32_t opcode, uint32_t value, uint32_t constant) {
    return COMPUTE(writer, opcode, value, edit_uint(writer->edit, constant));
}

static uint32_t compare(struct writer *writer, uint32_t opcode, uint32_t value, uint32_t constant) {
    struct edit *edit = writer->edit;
    return EDIT_EMIT(edit, opcode, edit_bool_type(edit, 1), value, edit_uint(edit, constant));
}

/* Returns what end_if takes. */
static uint32_t begin_if(struct edit *edit, uint32_t condition) {
    uint32_t body = edit_new_id(edit);
    uint32_t merge = edit_new_id(edit);
    EDIT_EMIT(edit, SpvOpSelectionMerge, merge, SpvSelectionControlDontFlattenMask);
    EDIT_EMIT(edit, SpvOpBranchConditional, condition, body, merge);
    edit_emit_as(edit, body, EDIT_WORDS(SpvOpLabel));
    return merge;
}

static void end_if(struct edit *edit, uint32_t merge) {
    EDIT_EMIT(edit, SpvOpBranch, merge);
    edit_emit_as(edit, merge, EDIT_WORDS(SpvOpLabel));
}

/* ---- The layer's memory ---- */

static uint32_t private_word(struct writer *writer) {
    struct edit *edit = writer->edit;
    uint32_t type = EDIT_DECLARE(edit, SpvOpTypePointer, SpvStorageClassPrivate, writer->uint_type);
    uint32_t variable = edit_append(
        edit, EDIT_GLOBALS, EDIT_WORDS(SpvOpVariable, type, SpvStorageClassPrivate, edit_uint(edit, 0)));
    edit_add_to_interface(edit, writer->plan->entry, variable);
    return variable;
}

static void declare_memory(struct writer *writer) {
    struct edit *edit = writer->edit;
    struct edit_node *model = edit_first(edit, EDIT_MEMORY_MODEL);
    if (!model || model->opcode != SpvOpMemoryModel)
        spv_malformed(edit->job, SPV_HEADER_WORDS, "the module has no memory model");
    model->operands[SPV_ADDRESSING_MODEL] = SpvAddressingModelPhysicalStorageBuffer64;
    edit_require_capability(edit, SpvCapabilityPhysicalStorageBufferAddresses);
    edit_require_extension(edit, "SPV_KHR_physical_storage_buffer", SPV_VERSION_1_5);
    /* Under Vulkan's memory model, the scope of the device takes a further feature. */
    bool has_vulkan_model = edit_has_capability(edit, SpvCapabilityVulkanMemoryModel);
    writer->scope = edit_uint(edit, has_vulkan_model ? SpvScopeQueueFamily : SpvScopeDevice);

    uint32_t array = edit_append(edit, EDIT_GLOBALS, EDIT_WORDS(SpvOpTypeRuntimeArray, writer->uint_type));
    uint32_t block = edit_append(edit, EDIT_GLOBALS, EDIT_WORDS(SpvOpTypeStruct, array));
    edit_append(edit, EDIT_DECORATIONS,
                EDIT_WORDS(SpvOpDecorate, array, SpvDecorationArrayStride, sizeof(uint32_t)));
    edit_append(edit, EDIT_DECORATIONS, EDIT_WORDS(SpvOpMemberDecorate, block, 0, SpvDecorationOffset, 0));
    edit_decorate(edit, block, EDIT_NONE, SpvDecorationBlock);
    writer->words_pointer_type =
        EDIT_DECLARE(edit, SpvOpTypePointer, SpvStorageClassPhysicalStorageBuffer, block);
    writer->word_pointer_type =
        EDIT_DECLARE(edit, SpvOpTypePointer, SpvStorageClassPhysicalStorageBuffer, writer->uint_type);
    writer->slot = private_word(writer);
    writer->state = private_word(writer);
}

/* The address is a pair of words, so that the device needs no 64-bit integers. */
static uint32_t word_at(struct writer *writer, uint64_t address, uint32_t index) {
    struct edit *edit = writer->edit;
    uint32_t pair = EDIT_DECLARE(edit, SpvOpConstantComposite, edit_uint_type(edit, 2),
                                 edit_uint(edit, (uint32_t)address), edit_uint(edit, address >> 32));
    uint32_t words = EDIT_EMIT(edit, SpvOpBitcast, writer->words_pointer_type, pair);
    return EDIT_EMIT(edit, SpvOpAccessChain, writer->word_pointer_type, words, edit_uint(edit, 0), index);
}

static uint32_t reservoir_word(struct writer *writer, uint32_t start, uint32_t offset) {
    return word_at(writer, writer->address.reservoir + offset * sizeof(uint32_t), start);
}

static void store(struct writer *writer, uint32_t start, uint32_t offset, uint32_t value) {
    EDIT_EMIT(writer->edit, SpvOpStore, reservoir_word(writer, start, offset), value,
              SpvMemoryAccessAlignedMask, sizeof(uint32_t));
}

static uint32_t atomic(struct writer *writer, uint32_t opcode, uint32_t pointer, uint32_t semantics,
                       uint32_t operand) {
    struct edit *edit = writer->edit;
    return COMPUTE(writer, opcode, pointer, writer->scope, edit_uint(edit, semantics),
                   edit_uint(edit, operand));
}

/* ---- Drawing lots ---- */

struct filter {
    uint32_t passes, weight; /* ids */
};

static struct filter filter_points(struct writer *writer, uint32_t x, uint32_t y, uint32_t bits) {
    uint32_t across = with_constant(writer, SpvOpIMul, x, SPREAD_X);
    uint32_t down = with_constant(writer, SpvOpIMul, y, SPREAD_Y);
    return (struct filter){
        compare(writer, SpvOpULessThan, COMPUTE(writer, SpvOpIAdd, across, down), 1U << (32 - bits)),
        edit_uint(writer->edit, 1U << bits)};
}

static uint32_t load_index(struct writer *writer, uint32_t built_in) {
    return edit_as_uint(writer->edit,
                        edit_load_built_in(writer->edit, writer->plan->entry, built_in, writer->uint_type));
}

static struct filter filter_pixels(struct writer *writer, uint32_t built_in, uint32_t type) {
    struct edit *edit = writer->edit;
    uint32_t position = edit_load_built_in(edit, writer->plan->entry, built_in, type);
    const struct edit_node *scalar = edit_scalar_type(edit, edit_type_of(edit, position));
    uint32_t axes[2];
    for (uint32_t i = 0; i < COUNT_OF(axes); i++) {
        uint32_t axis = EDIT_EMIT(edit, SpvOpCompositeExtract, scalar->result, position, i);
        axes[i] = scalar->opcode == SpvOpTypeFloat ? COMPUTE(writer, SpvOpConvertFToU, axis)
                                                   : edit_as_uint(edit, axis);
    }
    return filter_points(writer, axes[0], axes[1], PIXEL_FILTER_BITS);
}

static struct filter filter_invocations(struct writer *writer) {
    struct edit *edit = writer->edit;
    switch (edit_entry_model(edit, writer->plan->entry)) {
    case SpvExecutionModelVertex: {
        uint32_t vertex = load_index(writer, SpvBuiltInVertexIndex);
        return filter_points(writer, vertex, load_index(writer, SpvBuiltInInstanceIndex), VERTEX_FILTER_BITS);
    }
    case SpvExecutionModelFragment:
        return filter_pixels(writer, SpvBuiltInFragCoord, edit_float_type(edit, 4));
    case SpvExecutionModelTessellationControl:
    case SpvExecutionModelTessellationEvaluation:
    case SpvExecutionModelGeometry:
        return (struct filter){EDIT_DECLARE(edit, SpvOpConstantTrue, edit_bool_type(edit, 1)),
                               edit_uint(edit, 1)};
    case SpvExecutionModelGLCompute:
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelTaskEXT:
    case SpvExecutionModelMeshEXT: {
        uint32_t is_first =
            compare(writer, SpvOpIEqual, load_index(writer, SpvBuiltInLocalInvocationIndex), 0);
        return (struct filter){is_first, edit_workgroup_invocations(edit, writer->plan->entry)};
    }
    default:
        return filter_pixels(writer, SpvBuiltInLaunchIdKHR, edit_uint_type(edit, 3));
    }
}

/* MurmurHash3's finalizer. */
static uint32_t scramble(struct writer *writer, uint32_t value) {
    static const struct { uint32_t shift, factor; } rounds[] = {{16, 0x85ebca6b}, {13, 0xc2b2ae35}, {16, 1}};
    for (uint32_t i = 0; i < COUNT_OF(rounds); i++) {
        uint32_t high = with_constant(writer, SpvOpShiftRightLogical, value, rounds[i].shift);
        value =
            with_constant(writer, SpvOpIMul, COMPUTE(writer, SpvOpBitwiseXor, value, high), rounds[i].factor);
    }
    return value;
}

/* A slot that is busy stays with its owner. */
static void take_slot(struct writer *writer, uint32_t number, uint32_t ticket, uint32_t weight) {
    struct edit *edit = writer->edit;
    uint32_t slot =
        with_constant(writer, SpvOpIAdd, with_constant(writer, SpvOpIMul, number, writer->plan->layout.words),
                      RESERVOIR_HEADER_WORDS);
    uint32_t state = atomic(writer, SpvOpAtomicOr, reservoir_word(writer, slot, SLOT_STATE), 0, 1);
    uint32_t if_free =
        begin_if(edit, compare(writer, SpvOpIEqual, with_constant(writer, SpvOpBitwiseAnd, state, 1), 0));
    uint32_t clock = word_at(writer, writer->address.clock, edit_uint(edit, 0));
    store(writer, slot, SLOT_TICKET, ticket);
    store(writer, slot, SLOT_TIME,
          COMPUTE(writer, SpvOpAtomicLoad, clock, writer->scope, edit_uint(edit, 0)));
    store(writer, slot, SLOT_WEIGHT, weight);
    EDIT_EMIT(edit, SpvOpStore, writer->slot, slot);
    uint32_t busy = with_constant(writer, SpvOpBitwiseOr, state, 1);
    EDIT_EMIT(edit, SpvOpStore, writer->state,
              with_constant(writer, SpvOpBitwiseAnd, busy, STAMP_STATE_MASK));
    end_if(edit, if_free);
}

/* A helper invocation may believe that it has won, but its atomics and stores have no effect. */
static void draw_lots(struct writer *writer) {
    struct edit *edit = writer->edit;
    uint32_t slot_count = writer->address.slot_count;
    struct filter filter = filter_invocations(writer);
    uint32_t if_passed = begin_if(edit, filter.passes);
    uint32_t counter = reservoir_word(writer, edit_uint(edit, 0), RESERVOIR_TICKETS);
    uint32_t ticket = atomic(writer, SpvOpAtomicIAdd, counter, 0, 1);
    uint32_t range = with_constant(writer, SpvOpBitwiseOr, ticket, 1); /* never 0, even after an overflow */
    uint32_t lot = COMPUTE(writer, SpvOpUMod, scramble(writer, ticket), range);
    uint32_t number =
        COMPUTE(writer, SpvOpSelect, compare(writer, SpvOpULessThan, ticket, slot_count), ticket, lot);
    uint32_t if_won = begin_if(edit, compare(writer, SpvOpULessThan, number, slot_count));
    take_slot(writer, number, ticket, filter.weight);
    end_if(edit, if_won);
    end_if(edit, if_passed);
}

/* ---- Functions that do something only in an invocation that has a slot ---- */

enum note_parameter {
    NOTE_PLACE,
    NOTE_OFFSET,
    NOTE_VALUES,
    NOTE_MAX_PARAMETERS = NOTE_VALUES + PROBE_MAX_VALUES,
};

struct function {
    uint32_t id, parameters[NOTE_MAX_PARAMETERS];
    uint32_t slot, if_owner;
};

/* A module may declare a function type only once, and edit_declare knows only the short ones. */
static uint32_t function_type(struct writer *writer, uint32_t parameter_count) {
    struct edit *edit = writer->edit;
    uint32_t words[2 + NOTE_MAX_PARAMETERS] = {SpvOpTypeFunction, writer->void_type};
    for (uint32_t i = 0; i < parameter_count; i++)
        words[2 + i] = writer->uint_type;
    for (const struct edit_node *node = edit_first(edit, EDIT_GLOBALS); node; node = node->next)
        if (node->opcode == SpvOpTypeFunction && node->operand_count == 1 + parameter_count &&
            memcmp(node->operands, words + 1, node->operand_count * sizeof *words) == 0)
            return node->result;
    return edit_declare(edit, (struct edit_words){words, 2 + parameter_count});
}

static struct function begin_function(struct writer *writer, uint32_t parameter_count) {
    struct edit *edit = writer->edit;
    edit_place_after(edit, edit->tails[EDIT_CODE]);
    struct function function = {.id = EDIT_EMIT(edit, SpvOpFunction, writer->void_type,
                                                SpvFunctionControlNoneMask,
                                                function_type(writer, parameter_count))};
    for (uint32_t i = 0; i < parameter_count; i++)
        function.parameters[i] = EDIT_EMIT(edit, SpvOpFunctionParameter, writer->uint_type);
    EDIT_EMIT(edit, SpvOpLabel);
    function.slot = COMPUTE(writer, SpvOpLoad, writer->slot);
    function.if_owner = begin_if(edit, compare(writer, SpvOpINotEqual, function.slot, 0));
    return function;
}

static uint32_t end_function(struct writer *writer, const struct function *function) {
    end_if(writer->edit, function->if_owner);
    EDIT_EMIT(writer->edit, SpvOpReturn);
    EDIT_EMIT(writer->edit, SpvOpFunctionEnd);
    return function->id;
}

static uint32_t write_release_function(struct writer *writer) {
    struct function function = begin_function(writer, 0);
    atomic(writer, SpvOpAtomicIAdd, reservoir_word(writer, function.slot, SLOT_STATE),
           SpvMemorySemanticsReleaseMask | SpvMemorySemanticsUniformMemoryMask, 1);
    EDIT_EMIT(writer->edit, SpvOpStore, writer->slot, edit_uint(writer->edit, 0));
    return end_function(writer, &function);
}

static uint32_t write_note_function(struct writer *writer, uint32_t value_count) {
    struct function function = begin_function(writer, NOTE_VALUES + value_count);
    uint32_t entry = COMPUTE(writer, SpvOpIAdd, function.slot, function.parameters[NOTE_PLACE]);
    uint32_t offset =
        with_constant(writer, SpvOpShiftLeftLogical, function.parameters[NOTE_OFFSET], STAMP_STATE_BITS);
    store(writer, entry, 0,
          COMPUTE(writer, SpvOpBitwiseOr, offset, COMPUTE(writer, SpvOpLoad, writer->state)));
    for (uint32_t i = 0; i < value_count; i++)
        store(writer, entry, 1 + i, function.parameters[NOTE_VALUES + i]);
    return end_function(writer, &function);
}

/* ---- Taking notes ---- */

/* Some modules can load narrow numbers, but may do nothing else with them, not even take a vector apart. */
static uint32_t widened(struct edit *edit, uint32_t value) {
    struct edit_node *type = edit_type_of(edit, value);
    const struct edit_node *scalar = edit_scalar_type(edit, type);
    uint32_t count = edit_component_count(edit, type);
    if (edit_width(edit, type) == 32)
        return value;
    if (edit_width(edit, type) > 32)
        return EDIT_EMIT(edit, SpvOpBitcast, edit_uint_type(edit, 2), value);
    if (scalar->opcode != SpvOpTypeFloat)
        return EDIT_EMIT(edit, SpvOpUConvert, edit_uint_type(edit, count), value);
    if (scalar->operand_count > SPV_FLOAT_ENCODING)
        job_fail(edit->job, VKHONE_UNSUPPORTED, "it reads a float whose format is not IEEE 754's");
    return EDIT_EMIT(edit, SpvOpFConvert, edit_float_type(edit, count), value);
}

static uint32_t bits_of_half(struct writer *writer, uint32_t wide) {
    struct edit *edit = writer->edit;
    uint32_t pair = EDIT_EMIT(edit, SpvOpCompositeConstruct, edit_float_type(edit, 2), wide, wide);
    return EDIT_EMIT_GLSL(edit, PackHalf2x16, writer->uint_type, pair);
}

static void find_values(struct writer *writer, const struct probed_value *probed, uint32_t *values) {
    struct edit *edit = writer->edit;
    uint32_t value = probed->load->result;
    if (probed->path.count) {
        value = EDIT_EMIT(edit, SpvOpCompositeExtract, probed->type->result, value);
        edit_add_operands(edit, edit->cursor, EDIT_VECTOR(probed->path));
    }
    bool is_half =
        edit_scalar_type(edit, probed->type)->opcode == SpvOpTypeFloat && edit_width(edit, probed->type) < 32;
    value = widened(edit, value);
    struct edit_node *type = edit_type_of(edit, value);
    uint32_t count = edit_component_count(edit, type);
    uint32_t scalar_type = edit_scalar_type(edit, type)->result;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t scalar = count == 1 ? value : EDIT_EMIT(edit, SpvOpCompositeExtract, scalar_type, value, i);
        values[i] = is_half ? bits_of_half(writer, scalar) : edit_as_uint(edit, scalar);
    }
}

/* However wrong an index is, the entry is one of the probe's. */
static void find_entry(struct writer *writer, const struct probed_value *probed, const struct probe *probe,
                       uint32_t *arguments) {
    uint32_t offset = edit_uint(writer->edit, 0);
    uint32_t element = offset;
    uint32_t place = edit_uint(writer->edit, probe->place);
    for (uint32_t i = 0; i < probed->indices.count; i++) {
        struct varying_index index = probed->indices.items[i];
        uint32_t id = edit_as_uint(writer->edit, index.id);
        offset = COMPUTE(writer, SpvOpIAdd, offset, with_constant(writer, SpvOpIMul, id, index.stride));
        element = COMPUTE(writer, SpvOpIAdd, with_constant(writer, SpvOpIMul, element, index.length), id);
    }
    if (probed->indices.count) {
        uint32_t entry = with_constant(writer, SpvOpUMod, element, probe->entries);
        place = COMPUTE(writer, SpvOpIAdd, place, with_constant(writer, SpvOpIMul, entry, 1 + probe->count));
    }
    arguments[NOTE_PLACE] = place;
    arguments[NOTE_OFFSET] = offset;
}

static void take_note(struct writer *writer, const struct probed_value *probed) {
    struct edit *edit = writer->edit;
    const struct probe *probe = &writer->plan->layout.probes.items[probed->probe];
    uint32_t *function = &writer->note_functions[probe->count];
    if (!*function)
        *function = write_note_function(writer, probe->count);
    uint32_t arguments[NOTE_MAX_PARAMETERS] = {0};
    edit_place_after(edit, probed->load);
    find_entry(writer, probed, probe, arguments);
    find_values(writer, probed, arguments + NOTE_VALUES);
    EDIT_EMIT(edit, SpvOpFunctionCall, writer->void_type, *function);
    edit_add_operands(edit, edit->cursor, (struct edit_words){arguments, NOTE_VALUES + probe->count});
}

static void take_notes_at_start(struct writer *writer, const struct edit_node *call) {
    struct edit *edit = writer->edit;
    bool *is_noted = JOB_NEW(edit->job, bool, writer->plan->layout.probes.count + 1);
    for (uint32_t i = 0; i < writer->plan->values.count; i++) {
        struct probed_value probed = writer->plan->values.items[i];
        if (!probed.is_read_at_start || is_noted[probed.probe])
            continue;
        is_noted[probed.probe] = true;
        const struct edit_node *chain = edit_operand(edit, probed.load, SPV_POINTER);
        edit_place_before(edit, call);
        uint32_t pointer = EDIT_EMIT(edit, SpvOpAccessChain, chain->type, chain->operands[SPV_POINTER]);
        edit_add_operands(edit, edit->cursor,
                          (struct edit_words){chain->operands + SPV_CHAIN_INDICES,
                                              chain->operand_count - SPV_CHAIN_INDICES});
        probed.load = edit_definition(edit, EDIT_EMIT(edit, SpvOpLoad, probed.load->type, pointer));
        take_note(writer, &probed);
    }
}

/* ---- The whole module ---- */

static void remove_other_entry_points(struct edit *edit, const struct edit_node *entry) {
    for (struct edit_node *other = edit_first(edit, EDIT_ENTRY_POINTS); other; other = other->next)
        if (other != entry)
            edit_remove(edit, other);
    for (struct edit_node *mode = edit_first(edit, EDIT_MODES); mode; mode = mode->next)
        if (edit_word(edit, mode, SPV_MODE_FUNCTION) != edit_word(edit, entry, SPV_ENTRY_FUNCTION))
            edit_remove(edit, mode);
}

/* Whether the invocation can store nothing after this instruction. */
static bool ends_invocation(const struct edit_node *node) {
    switch (node->opcode) {
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpDemoteToHelperInvocation:
    case SpvOpEmitMeshTasksEXT:
    case SpvOpIgnoreIntersectionKHR:
    case SpvOpIgnoreIntersectionNV:
    case SpvOpTerminateRayKHR:
    case SpvOpTerminateRayNV:
    case SpvOpReportIntersectionKHR: /* if the any-hit shader ends the ray */
        return true;
    default:
        return false;
    }
}

struct spv_module instrument_write(struct instrumentation *plan, struct reservoir_address address) {
    struct edit *edit = plan->edit;
    struct writer writer = {plan, edit, address, .uint_type = edit_uint_type(edit, 1),
                            .void_type = EDIT_DECLARE(edit, SpvOpTypeVoid)};
    remove_other_entry_points(edit, plan->entry);
    declare_memory(&writer);
    for (uint32_t i = 0; i < plan->values.count; i++)
        if (!plan->values.items[i].is_read_at_start)
            take_note(&writer, &plan->values.items[i]);

    uint32_t release = write_release_function(&writer);
    for (const struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        if (ends_invocation(node)) {
            edit_place_before(edit, node);
            EDIT_EMIT(edit, SpvOpFunctionCall, writer.void_type, release);
        }
    }
    struct edit_node *call = edit_wrap_entry_point(edit, plan->entry);
    edit_place_before(edit, call);
    draw_lots(&writer);
    take_notes_at_start(&writer, call);
    edit_place_after(edit, call);
    EDIT_EMIT(edit, SpvOpFunctionCall, writer.void_type, release);
    return edit_write(edit);
}
