#include "learn/choose/lesson.h"

#include "learn/choose/oracle.h"
#include "os/file.h"
#include "rules/facts.h"
#include "spv/module.h"

#include <stdlib.h>

struct study {
    struct job *lasting; /* gets the texts; all else goes when the shader is done */
    const char *folder;
    double skip_seconds;
    struct file_contents module;
    struct shader_lesson learned;
};

/* ---- Naming a shader ---- */

/* By bit of VkShaderStageFlagBits. */
static const char *stage_text(uint32_t stage) {
    static const char *const names[] = {"vertex",
                                        "tessellation_control",
                                        "tessellation_evaluation",
                                        "geometry",
                                        "fragment",
                                        "compute",
                                        "task",
                                        "mesh",
                                        "raygen",
                                        "any_hit",
                                        "closest_hit",
                                        "miss",
                                        "intersection",
                                        "callable"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        if (stage == 1U << i)
            return names[i];
    return "shader";
}

static bool gives(const struct sampled_shader *shader, vkhone_spec_value value) {
    for (uint32_t i = 0; i < shader->spec_values.count; i++)
        if (shader->spec_values.items[i].id == value.id)
            return shader->spec_values.items[i].bits == value.bits;
    return false;
}

/* Just the values that tell this use of a module from its others, so that the rule holds as widely as it can.
 */
static const char *spec_text(struct job *job, const sampled_shaders *uses,
                             const struct sampled_shader *shader) {
    const char *text = "";
    for (uint32_t i = 0; i < shader->spec_values.count; i++) {
        vkhone_spec_value value = shader->spec_values.items[i];
        bool tells = false;
        for (uint32_t j = 0; j < uses->count && !tells; j++)
            tells = !gives(&uses->items[j], value);
        /* A decimal number would mean other bits if the constant is a float. */
        if (tells)
            text = job_printf(job, "%s%s%u=%#llx", text, *text ? ", " : "", value.id,
                              (unsigned long long)value.bits);
    }
    return text;
}

/* Else each entry point of a module would get the variants of all, which may be more than it can have. */
static bool needs_entry_point(const sampled_shaders *uses, const struct sampled_shader *shader) {
    for (uint32_t i = 0; i < uses->count; i++)
        if (strcmp(uses->items[i].entry_point, shader->entry_point) != 0)
            return true;
    return false;
}

/* Those of one module lie side by side. */
static sampled_shaders uses_like(const sampled_shaders *all, uint32_t index) {
    uint32_t first = index, end = index + 1;
    while (first && hash_equal(all->items[first - 1].hash, all->items[index].hash))
        first--;
    while (end < all->count && hash_equal(all->items[end].hash, all->items[index].hash))
        end++;
    return (sampled_shaders){all->items + first, end - first, end - first};
}

static const char *keys_for(struct job *job, const struct sampled_shader *shader, const char *entry_point,
                            const char *spec) {
    const char *program = "";
    if (*shader->application)
        program = job_printf(job, "application = %s\n", glob_for_text(job, shader->application));
    else if (*shader->executable)
        program = job_printf(job, "executable = %s\n", glob_for_text(job, shader->executable));
    return job_printf(job, "%sshader = %s\n%s%s", program, hash_text(shader->hash).digits,
                      *entry_point ? job_printf(job, "entry_point = %s\n", glob_for_text(job, entry_point))
                                   : "",
                      *spec ? job_printf(job, "spec = %s\n", spec) : "");
}

static const char *title_for(struct job *job, const struct sampled_shader *shader, const char *entry_point,
                             const char *spec) {
    return job_printf(job, "%.8s (%s%s%s%s%s)", hash_text(shader->hash).digits, stage_text(shader->stage),
                      *entry_point ? " " : "", printable(job, entry_point), *spec ? ", " : "", spec);
}

/* ---- One shader ---- */

static void describe(struct job *job, struct study *study, struct oracle *oracle,
                     const struct choice *choice) {
    struct shader_lesson *learned = &study->learned;
    const char *values = "", *comment = "";
    for (uint32_t i = 0; i < choice->variants.count; i++) {
        const struct chosen_variant *variant = &choice->variants.items[i];
        const char *members = oracle_members_text(oracle, &variant->values);
        learned->coverage += variant->coverage;
        values =
            job_printf(job, "%s%s%s", values, i ? " | " : "", oracle_values_text(oracle, &variant->values));
        comment = job_printf(job, "%s#   %.1f%%, %u instructions%s%s\n", comment, 100 * variant->coverage,
                             variant->appraisal.size, *members ? ": " : "", members);
    }
    learned->variant_count = choice->variants.count;
    learned->keys = job_printf(study->lasting, "%sfreeze = %s\n", learned->keys, values);
    learned->comment = job_printf(
        study->lasting, "# %s has %u instructions. Its variants cover %.1f%% of its work:\n%s",
        learned->title, choice->variants.items[0].appraisal.general_size, 100 * learned->coverage, comment);
}

static void study_shader(struct job *job, void *context) {
    struct study *study = context;
    const struct sampled_shader *shader = study->learned.shader;
    uint64_t start = shader->start + (uint64_t)(study->skip_seconds * 1e9);
    uint32_t first = 0;
    while (study->skip_seconds > 0 && first < shader->samples.count &&
           shader->samples.items[first].time < start)
        first++;
    if (first == shader->samples.count)
        return;

    int error =
        file_read(samples_module_path(job, study->folder, shader->hash), SPV_MAX_BYTES, &study->module);
    if (error)
        job_fail(job, VKHONE_UNSUPPORTED, "its module cannot be read: %s", error_text(error));
    struct oracle *oracle = oracle_new(job, study->module.bytes, study->module.size, shader);
    struct appraiser appraiser = oracle_appraiser(oracle);
    struct choice choice =
        choose_variants(job, shader->samples.items + first, shader->samples.count - first, &appraiser);
    if (choice.variants.count)
        describe(job, study, oracle, &choice);
    study->learned.finding = choice.variants.count     ? FINDING_FROZEN
                             : choice.has_stable_words ? FINDING_NO_GAIN
                                                       : FINDING_UNSTABLE;
}

static struct shader_lesson studied(struct study study) {
    struct job job;
    job_init(&job, NULL);
    const char *reason = study.learned.shader->unobserved;
    if (!*reason && !job_try(&job, study_shader, &study))
        reason = job.reason;
    if (*reason) {
        study.learned.finding = FINDING_UNOBSERVED;
        study.learned.reason = job_string(study.lasting, reason);
    }
    free(study.module.bytes);
    job_finish(&job);
    return study.learned;
}

/* ---- The run ---- */

static int compare_by_work(const void *left, const void *right) {
    const struct shader_lesson *a = left, *b = right;
    if (a->shader->work != b->shader->work)
        return a->shader->work > b->shader->work ? -1 : 1;
    return (a->shader > b->shader) - (a->shader < b->shader);
}

lesson lesson_draw(struct job *job, const char *folder, double skip_seconds) {
    sampled_shaders shaders = samples_read(job, folder);
    lesson all = {0};
    for (uint32_t i = 0; i < shaders.count; i++) {
        const struct sampled_shader *shader = &shaders.items[i];
        sampled_shaders uses = uses_like(&shaders, i);
        const char *entry_point = needs_entry_point(&uses, shader) ? shader->entry_point : "";
        const char *spec = spec_text(job, &uses, shader);
        struct shader_lesson learned = {.shader = shader,
                                        .finding = FINDING_UNUSED,
                                        .title = title_for(job, shader, entry_point, spec),
                                        .keys = keys_for(job, shader, entry_point, spec)};
        learned = studied((struct study){job, folder, skip_seconds, .learned = learned});
        VECTOR_PUSH(job, all, learned);
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_by_work);
    return all;
}

/* The name's end tells the uses of one module apart, also between files. */
const char *lesson_rule(struct job *job, const struct shader_lesson *learned, const char *prefix,
                        const char *conditions) {
    return job_printf(
        job, "\n%s[%s-%.8s-%.6s]\n%s%s", learned->comment, prefix, hash_text(learned->shader->hash).digits,
        hash_text(hash_extend_string(hash_bytes(learned->keys, strlen(learned->keys)), learned->title))
            .digits,
        conditions, learned->keys);
}
