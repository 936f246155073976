/* Generating a program, and shrinking one. */
#include "generator/model.h"

static void generate(struct job *job, void *context) {
    (void)job;
    struct model *model = context;
    choose_program_shape(model);
    if (model->recipe->is_steered) {
        generate_steered_glsl(model);
        compile_glsl(model);
    } else if (model->recipe->through_glslang) {
        generate_glsl(model);
        compile_glsl(model);
    } else {
        generate_spirv(model);
    }
}

void program_generate(struct program *program, const struct recipe *recipe) {
    *program = (struct program){0};
    job_init(&program->job, NULL);
    struct model model = {
        .job = &program->job, .program = program, .recipe = recipe, .node.key = scramble(0, recipe->seed)};
    job_try(&program->job, generate, &model);
}

void program_finish(struct program *program) {
    job_finish(&program->job);
}

void program_shrink(struct program *smallest, const struct recipe *recipe,
                    bool (*still_fails)(const struct program *program, void *context), void *context) {
    uint64_t cut[2048];
    struct recipe trial = *recipe;
    trial.cut = cut;
    trial.cut_count = 0;
    program_generate(smallest, &trial);
    for (uint32_t before = UINT32_MAX; trial.cut_count != before;) {
        before = trial.cut_count;
        for (uint32_t i = 0; i < smallest->nodes.count && trial.cut_count < COUNT_OF(cut);) {
            cut[trial.cut_count++] = smallest->nodes.items[i];
            struct program candidate;
            program_generate(&candidate, &trial);
            if (candidate.words.count && candidate.words.count <= smallest->words.count &&
                still_fails(&candidate, context)) {
                program_finish(smallest);
                *smallest = candidate;
            } else {
                program_finish(&candidate);
                trial.cut_count--;
                i++;
            }
        }
    }
}
