/* Gives each use of a shader a reservoir and the code that fills it, or a file that says why not. */
#include "learn/learn.h"
#include "os/file.h"
#include "os/strings.h"

#include <stdlib.h>

/* A shader gets a share of what is left, so that the later ones of thousands get fewer samples, not none. */
enum {
    BUDGET_SHARES = 256,
    MIN_SLOTS = 16,
    MAX_SLOTS = 512,
    BASE_FUEL = 2 << 20,
    FUEL_PER_BYTE = 256,
};

struct attempt {
    struct learner *learner;
    const struct rewrite *rewrite;
    const struct shader_use *use;

    struct sampled_shader shader;
    struct hash id;
    struct instrumentation *plan;
    struct reservoir_address address;
    struct filtered_code code;
    const char *failure;
};

static int compare_ids(const void *left, const void *right) {
    const vkhone_spec_value *a = left;
    const vkhone_spec_value *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static void describe(struct job *job, struct attempt *attempt) {
    const struct learner *learner = attempt->learner;
    const struct shader_use *use = attempt->use;
    struct rule_facts facts = physical_device_facts(&learner->device->physical);
    struct sampled_shader *shader = &attempt->shader;
    *shader = (struct sampled_shader){.hash = attempt->rewrite->shader->hash,
                                      .entry_point = use->entry_point,
                                      .stage = use->stage,
                                      .application = facts.application ? facts.application : "",
                                      .engine = facts.engine ? facts.engine : "",
                                      .executable = fact_executable(&facts),
                                      .unobserved = "",
                                      .start = learner->start};
    VECTOR_RESERVE(job, shader->spec_values, 1);
    for (uint32_t i = 0; use->values && i < use->values->mapEntryCount; i++) {
        vkhone_spec_value value;
        if (specialization_read(use->values, i, &value))
            VECTOR_PUSH(job, shader->spec_values, value);
    }
    qsort(shader->spec_values.items, shader->spec_values.count, sizeof(vkhone_spec_value), compare_ids);

    struct hash id = hash_extend(learner->rewriter->salt, &shader->hash, sizeof shader->hash);
    id = hash_extend(hash_extend_string(id, shader->entry_point), &shader->stage, sizeof shader->stage);
    attempt->id =
        hash_extend(id, shader->spec_values.items, shader->spec_values.count * sizeof(vkhone_spec_value));
}

static void save_module(struct job *job, const struct attempt *attempt) {
    const struct shader *shader = attempt->rewrite->shader;
    const char *path = samples_module_path(job, attempt->learner->folder, shader->hash);
    int error = file_exists(path) ? 0 : file_replace(path, shader->code, shader->size, FILE_SHARED);
    if (error)
        job_fail(job, VKHONE_BAD_OPTIONS, "cannot write %s: %s", path, error_text(error));
}

static uint32_t choose_slot_count(const struct learner *learner, const struct slot_layout *layout) {
    size_t count = learner->budget / BUDGET_SHARES / (layout->words * sizeof(uint32_t));
    return count < MIN_SLOTS ? MIN_SLOTS : count > MAX_SLOTS ? MAX_SLOTS : (uint32_t)count;
}

/* Copies into memory that the caller has made large enough. */
static void *keep(char **room, const void *bytes, size_t size) {
    *room += size;
    return memcpy(*room - size, bytes, size);
}

static struct observed *add_observed(struct job *job, const struct attempt *attempt) {
    struct learner *learner = attempt->learner;
    struct observed made = {.id = attempt->id, .shader = attempt->shader, .layout = attempt->plan->layout};
    made.shader.is_partial = made.layout.is_partial;
    made.slot_count = choose_slot_count(learner, &made.layout);
    size_t shared = (RESERVOIR_HEADER_WORDS + (size_t)made.slot_count * made.layout.words) * sizeof(uint32_t);
    size_t values = made.shader.spec_values.count * sizeof(vkhone_spec_value);
    size_t probes = made.layout.probes.count * sizeof(struct probe);
    size_t name = strlen(made.shader.entry_point) + 1;
    size_t own = sizeof made + values + probes + name;
    if (own + shared > learner->budget)
        job_fail(job, VKHONE_OVER_LIMIT, "earlier shaders have used up the memory for samples");
    /* So that the summary can count a shader that never runs. */
    samples_write(job, learner->folder, attempt->id, &attempt->shader);
    made.reservoir = memory_take(learner, job, shared);
    learner->budget -= own + shared;

    struct observed *observed = malloc(own);
    if (!observed)
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
    char *room = (char *)(observed + 1);
    made.shader.spec_values.items = keep(&room, made.shader.spec_values.items, values);
    made.layout.probes.items = keep(&room, made.layout.probes.items, probes);
    made.shader.entry_point = keep(&room, made.shader.entry_point, name);
    made.next = learner->observed;
    *observed = made;
    learner->observed = observed;
    return observed;
}

/* Equal code for one use shares a reservoir, so the driver gets equal code, which its caches can find. */
static void find_reservoir(struct job *job, void *context) {
    struct attempt *attempt = context;
    struct learner *learner = attempt->learner;
    const struct slot_layout *layout = &attempt->plan->layout;
    attempt->id = hash_extend(attempt->id, layout->probes.items, layout->probes.count * sizeof(struct probe));
    struct observed *observed = handle_map_find(&learner->by_id, attempt->id.low);
    if (!observed || !hash_equal(observed->id, attempt->id)) {
        observed = add_observed(job, attempt);
        handle_map_add(&learner->by_id, observed->id.low, observed);
    }
    attempt->address =
        (struct reservoir_address){observed->reservoir.address, learner->clock.address, observed->slot_count};
}

static void instrument(struct job *job, void *context) {
    struct attempt *attempt = context;
    struct learner *learner = attempt->learner;
    struct spv_module module = spv_open(job, attempt->rewrite->code, attempt->rewrite->size);
    spv_limit_bound(job, &module);
    attempt->plan = instrument_plan(job, &module, attempt->use->entry_point, attempt->use->stage);
    if (attempt->plan->layout.probes.count == 0 && attempt->plan->has_loads_out_of_reach)
        job_fail(job, VKHONE_UNSUPPORTED,
                 "it reaches its uniforms only through an array of descriptors or a computed pointer");
    if (attempt->plan->layout.probes.count == 0)
        return;
    if (learner->refusal[0])
        job_fail(job, VKHONE_UNSUPPORTED, "%s", learner->refusal);
    if (learner->stages_without_stores & attempt->use->stage)
        job_fail(job, VKHONE_UNSUPPORTED, "the driver allows no stores in its stage");
    describe(job, attempt);
    save_module(job, attempt);

    mutex_lock(&learner->adding);
    bool is_found = job_try(job, find_reservoir, attempt);
    mutex_unlock(&learner->adding);
    if (!is_found)
        job_fail(job, job->status, "%s", job->reason);

    module = instrument_write(attempt->plan, attempt->address);
    size_t size = module.word_count * sizeof *module.words;
    void *code = malloc(size);
    if (!code)
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
    attempt->code = (struct filtered_code){memcpy(code, module.words, size), size};
}

static void write_failure(struct job *job, void *context) {
    struct attempt *attempt = context;
    describe(job, attempt);
    attempt->shader.unobserved = attempt->failure;
    save_module(job, attempt);
    samples_write(job, attempt->learner->folder, attempt->id, &attempt->shader);
}

static void note_failure(void *learner, const struct rewrite *rewrite, const struct shader_use *use,
                         const char *reason) {
    struct attempt attempt = {learner, rewrite, use, .failure = reason};
    const struct log *log = &attempt.learner->device->instance->settings.log;
    log_info(log, "shader %s is not observed: %s", hash_text(rewrite->shader->hash).digits, reason);
    struct job job;
    job_init(&job, NULL);
    if (!job_try(&job, write_failure, &attempt))
        log_warn(log, "%s", job.reason);
    job_finish(&job);
}

static struct filtered_code apply(void *learner, const struct rewrite *rewrite,
                                  const struct shader_use *use) {
    struct attempt attempt = {.learner = learner, .rewrite = rewrite, .use = use};
    struct job job;
    job_init(&job, NULL);
    job.fuel = BASE_FUEL + (int64_t)FUEL_PER_BYTE * (int64_t)rewrite->size;
    if (!job_try(&job, instrument, &attempt))
        note_failure(learner, rewrite, use, job.reason);
    job_finish(&job);
    return attempt.code;
}

const struct code_filter observing_filter = {apply, note_failure};
