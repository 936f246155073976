/* Compiles the generated GLSL in this process; starting glslang anew would cost ten times as much. */
#include "generator/model.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

#include <stdio.h>

static glslang_input_t describe(const struct model *model) {
    static const glslang_stage_t stages[] = {[STAGE_SINGLE] = GLSLANG_STAGE_COMPUTE,
                                             [STAGE_WORKGROUP] = GLSLANG_STAGE_COMPUTE,
                                             [STAGE_FRAGMENT] = GLSLANG_STAGE_FRAGMENT,
                                             [STAGE_VERTEX] = GLSLANG_STAGE_VERTEX};
    static const glslang_stage_t steered_stages[] = {
        [STEERED_VERTEX] = GLSLANG_STAGE_VERTEX, [STEERED_CONTROL] = GLSLANG_STAGE_TESSCONTROL,
        [STEERED_EVALUATION] = GLSLANG_STAGE_TESSEVALUATION, [STEERED_GEOMETRY] = GLSLANG_STAGE_GEOMETRY,
        [STEERED_FRAGMENT] = GLSLANG_STAGE_FRAGMENT, [STEERED_COMPUTE] = GLSLANG_STAGE_COMPUTE};
    return (glslang_input_t){
        .language = GLSLANG_SOURCE_GLSL,
        .stage = model->recipe->is_steered ? steered_stages[model->steered_stage] : stages[model->stage],
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = GLSLANG_TARGET_VULKAN_1_2,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = (glslang_target_language_version_t)model->version,
        .code = model->program->source,
        .default_version = 450,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
        .resource = glslang_default_resource(),
    };
}

void compile_glsl(struct model *model) {
    static bool is_initialized;
    if (!is_initialized)
        is_initialized = glslang_initialize_process();

    const glslang_input_t input = describe(model);
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_program_t *linked = glslang_program_create();
    bool parsed = glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input);
    if (parsed)
        glslang_program_add_shader(linked, shader);
    if (parsed && glslang_program_link(linked, (int)input.messages)) {
        glslang_spv_options_t options = {.generate_debug_info = has_feature(model, 10),
                                         .disable_optimizer = true};
        glslang_program_SPIRV_generate_with_options(linked, input.stage, &options);
        uint32_t count = (uint32_t)glslang_program_SPIRV_get_size(linked);
        VECTOR_APPEND(model->job, model->program->words, glslang_program_SPIRV_get_ptr(linked), count);
    }
    char log[JOB_REASON_SIZE];
    (void)snprintf(log, sizeof log, "%s", glslang_shader_get_info_log(shader));
    glslang_program_delete(linked);
    glslang_shader_delete(shader);
    if (!model->program->words.count)
        job_fail(model->job, VKHONE_MALFORMED, "glslang refuses it: %s", log);
}
