/*
 * A driver links the stages of a pipeline: it drops the outputs that nobody reads, and folds the inputs that
 * are constant or equal. So a partner reads every location, and writes a different unknown value to each:
 *
 *     sum = uvec4(index) + in0 + in1 + ...;    out0 = (sum *= sum + k);  out1 = (sum *= sum + k);  ...
 */
#include "cli/commands/stats/worker/partner.h"

enum {
    SPIRV_1_0 = 0x10000,
    NAME_MAIN = 'm' | 'a' << 8 | 'i' << 16 | 'n' << 24,
    NO_FUNCTION_CONTROL = 0,
    LANES = 4,
    PATCH_VERTICES = 3,
    MAX_PATCH_VERTICES = 32,
};

struct writer {
    struct job *job;
    const struct partner *partner;
    u32_vector listed, decorations, globals, body;
    uint32_t bound;
    uint32_t scalars[NUMBER_KIND_COUNT], vectors[NUMBER_KIND_COUNT];
    uint32_t index, offsets, sum;
};

static void append(struct job *job, u32_vector *section, uint32_t opcode, const uint32_t *words,
                   uint32_t count) {
    VECTOR_PUSH(job, *section, spv_first_word(opcode, count + 1));
    VECTOR_APPEND(job, *section, words, count);
}

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define EMIT(w, section, opcode, ...) append((w)->job, section, opcode, WORDS(__VA_ARGS__))

/* Appends an instruction with a result, and with a result type unless that is 0. */
static uint32_t define(struct writer *w, u32_vector *section, uint32_t opcode, uint32_t type,
                       const uint32_t *operands, uint32_t count) {
    VECTOR_PUSH(w->job, *section, spv_first_word(opcode, count + (type ? 3 : 2)));
    if (type)
        VECTOR_PUSH(w->job, *section, type);
    VECTOR_PUSH(w->job, *section, w->bound);
    VECTOR_APPEND(w->job, *section, operands, count);
    return w->bound++;
}

#define GLOBAL(w, opcode, type, ...) define(w, &(w)->globals, opcode, type, WORDS(__VA_ARGS__))
#define COMPUTE(w, opcode, type, ...) define(w, &(w)->body, opcode, type, WORDS(__VA_ARGS__))

static uint32_t constant(struct writer *w, uint32_t value) {
    return GLOBAL(w, SpvOpConstant, w->scalars[NUMBER_UNSIGNED], value);
}

/* An input or an output: at a location, or built in. */
struct varying {
    uint32_t storage, type, decoration, value;
    bool is_patch, is_flat;
    uint32_t vertices; /* it is an array with an element for each; or 0 */
};

/* Returns a pointer to the variable, or to this invocation's element of it. */
static uint32_t declare(struct writer *w, struct varying varying) {
    uint32_t type = varying.type, length = varying.vertices ? constant(w, varying.vertices) : 0;
    if (length)
        type = GLOBAL(w, SpvOpTypeArray, 0, type, length);
    uint32_t pointer = GLOBAL(w, SpvOpTypePointer, 0, varying.storage, type);
    uint32_t variable = GLOBAL(w, SpvOpVariable, pointer, varying.storage);
    VECTOR_PUSH(w->job, w->listed, variable);
    EMIT(w, &w->decorations, SpvOpDecorate, variable, varying.decoration, varying.value);
    if (varying.is_patch)
        EMIT(w, &w->decorations, SpvOpDecorate, variable, SpvDecorationPatch);
    if (varying.is_flat)
        EMIT(w, &w->decorations, SpvOpDecorate, variable, SpvDecorationFlat);
    if (!length)
        return variable;
    pointer = GLOBAL(w, SpvOpTypePointer, 0, varying.storage, varying.type);
    return COMPUTE(w, SpvOpAccessChain, pointer, variable, w->index);
}

static void start_sum(struct writer *w) {
    w->scalars[NUMBER_FLOAT] = GLOBAL(w, SpvOpTypeFloat, 0, 32);
    w->scalars[NUMBER_SIGNED] = GLOBAL(w, SpvOpTypeInt, 0, 32, true);
    w->scalars[NUMBER_UNSIGNED] = GLOBAL(w, SpvOpTypeInt, 0, 32, false);
    for (enum number_kind kind = NUMBER_FLOAT; kind < NUMBER_KIND_COUNT; kind++)
        w->vectors[kind] = GLOBAL(w, SpvOpTypeVector, 0, w->scalars[kind], LANES);
    uint32_t lanes[LANES];
    for (uint32_t i = 0; i < LANES; i++)
        lanes[i] = constant(w, i);
    w->offsets = define(w, &w->globals, SpvOpConstantComposite, w->vectors[NUMBER_UNSIGNED], lanes, LANES);
    w->index = lanes[0];
    VkShaderStageFlagBits stage = w->partner->stage;
    if (stage == VK_SHADER_STAGE_VERTEX_BIT || stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) {
        uint32_t source =
            stage == VK_SHADER_STAGE_VERTEX_BIT ? SpvBuiltInVertexIndex : SpvBuiltInInvocationId;
        uint32_t type = w->scalars[NUMBER_UNSIGNED];
        uint32_t input =
            declare(w, (struct varying){SpvStorageClassInput, type, SpvDecorationBuiltIn, .value = source});
        w->index = COMPUTE(w, SpvOpLoad, type, input);
    }
    w->sum = COMPUTE(w, SpvOpCompositeConstruct, w->vectors[NUMBER_UNSIGNED], w->index, w->index, w->index,
                     w->index);
}

static uint32_t reinterpret(struct writer *w, uint32_t value, uint32_t from, uint32_t to) {
    return from == to ? value : COMPUTE(w, SpvOpBitcast, to, value);
}

static void read_input(struct writer *w, struct varying input) {
    uint32_t type = w->vectors[NUMBER_UNSIGNED], pointer = declare(w, input);
    uint32_t value = reinterpret(w, COMPUTE(w, SpvOpLoad, input.type, pointer), input.type, type);
    w->sum = COMPUTE(w, SpvOpIAdd, type, w->sum, value);
}

static void write_output(struct writer *w, struct varying output) {
    uint32_t type = w->vectors[NUMBER_UNSIGNED], pointer = declare(w, output);
    uint32_t factor = COMPUTE(w, SpvOpIAdd, type, w->sum, w->offsets);
    w->sum = COMPUTE(w, SpvOpIMul, type, w->sum, factor);
    uint32_t value = reinterpret(w, w->sum, type, output.type);
    EMIT(w, &w->body, SpvOpStore, pointer, value);
}

static void pass_locations(struct writer *w, const struct locations *locations, uint32_t storage) {
    VkShaderStageFlagBits stage = w->partner->stage;
    for (uint32_t i = 0; locations && i < locations->count; i++) {
        struct varying varying = {storage, w->vectors[locations->kinds[i]], SpvDecorationLocation, i,
                                  .is_patch = locations->is_patch[i]};
        varying.is_flat = stage == VK_SHADER_STAGE_FRAGMENT_BIT && locations->kinds[i] != NUMBER_FLOAT;
        if (!varying.is_patch && stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
            varying.vertices = PATCH_VERTICES;
        if (!varying.is_patch && stage == VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT)
            varying.vertices = MAX_PATCH_VERTICES;
        if (locations->kinds[i] != NUMBER_NONE)
            (storage == SpvStorageClassInput ? read_input : write_output)(w, varying);
    }
}

static void write_result(struct writer *w) {
    struct varying result = {SpvStorageClassOutput, w->vectors[NUMBER_FLOAT], SpvDecorationBuiltIn,
                             .value = SpvBuiltInPosition};
    if (w->partner->stage == VK_SHADER_STAGE_FRAGMENT_BIT) {
        result.decoration = SpvDecorationLocation;
        result.value = 0;
    }
    if (w->partner->stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
        result.vertices = PATCH_VERTICES;
    write_output(w, result);
}

/* Either stage of tessellation may set each mode, and one of them must. */
static void write_tessellation_modes(const struct writer *w, u32_vector *module, uint32_t function) {
    static const uint32_t choices[][3] = {
        {SpvExecutionModeTriangles, SpvExecutionModeQuads, SpvExecutionModeIsolines},
        {SpvExecutionModeSpacingEqual, SpvExecutionModeSpacingFractionalEven,
         SpvExecutionModeSpacingFractionalOdd},
        {SpvExecutionModeVertexOrderCcw, SpvExecutionModeVertexOrderCw, SpvExecutionModeVertexOrderCw},
    };
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        uint32_t mode = choices[i][0];
        for (size_t k = 0; k < COUNT_OF(choices[i]); k++)
            if (interface_has_mode(w->partner->measured, choices[i][k]))
                mode = choices[i][k];
        EMIT(w, module, SpvOpExecutionMode, function, mode);
    }
    if (w->partner->stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT &&
        !interface_has_mode(w->partner->measured, SpvExecutionModeOutputVertices))
        EMIT(w, module, SpvOpExecutionMode, function, SpvExecutionModeOutputVertices, PATCH_VERTICES);
}

static void write_preamble(const struct writer *w, u32_vector *module, uint32_t function) {
    VkShaderStageFlagBits stage = w->partner->stage;
    uint32_t model = stage == VK_SHADER_STAGE_VERTEX_BIT     ? SpvExecutionModelVertex
                     : stage == VK_SHADER_STAGE_FRAGMENT_BIT ? SpvExecutionModelFragment
                     : stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT
                         ? SpvExecutionModelTessellationControl
                         : SpvExecutionModelTessellationEvaluation;
    bool tessellates = model != SpvExecutionModelVertex && model != SpvExecutionModelFragment;
    const uint32_t header[SPV_HEADER_WORDS] = {
        [SPV_HEADER_MAGIC] = SPV_MAGIC, [SPV_HEADER_VERSION] = SPIRV_1_0, [SPV_HEADER_BOUND] = w->bound};
    VECTOR_APPEND(w->job, *module, header, SPV_HEADER_WORDS);
    EMIT(w, module, SpvOpCapability, tessellates ? SpvCapabilityTessellation : SpvCapabilityShader);
    EMIT(w, module, SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
    const uint32_t named[] = {model, function, NAME_MAIN, 0};
    u32_vector entry = {0};
    VECTOR_APPEND(w->job, entry, named, COUNT_OF(named));
    VECTOR_APPEND(w->job, entry, w->listed.items, w->listed.count);
    append(w->job, module, SpvOpEntryPoint, entry.items, entry.count);
    if (tessellates)
        write_tessellation_modes(w, module, function);
    if (model == SpvExecutionModelFragment)
        EMIT(w, module, SpvOpExecutionMode, function, SpvExecutionModeOriginUpperLeft);
}

u32_vector partner_module(struct job *job, const struct partner *partner) {
    struct writer writer = {.job = job, .partner = partner, .bound = 1}, *w = &writer;
    uint32_t nothing = define(w, &w->globals, SpvOpTypeVoid, 0, NULL, 0);
    uint32_t signature = GLOBAL(w, SpvOpTypeFunction, 0, nothing);
    uint32_t function = COMPUTE(w, SpvOpFunction, nothing, NO_FUNCTION_CONTROL, signature);
    define(w, &w->body, SpvOpLabel, 0, NULL, 0);
    start_sum(w);
    pass_locations(w, partner->reads, SpvStorageClassInput);
    pass_locations(w, partner->writes, SpvStorageClassOutput);
    write_result(w);
    append(job, &w->body, SpvOpReturn, NULL, 0);
    append(job, &w->body, SpvOpFunctionEnd, NULL, 0);

    u32_vector module = {0};
    write_preamble(w, &module, function);
    VECTOR_APPEND(job, module, w->decorations.items, w->decorations.count);
    VECTOR_APPEND(job, module, w->globals.items, w->globals.count);
    VECTOR_APPEND(job, module, w->body.items, w->body.count);
    return module;
}
