/* Remembers the uses of shaders that rules hide, and drops the work of each program that has one. */
#include "hide/hide.h"

#include "core/records.h"
#include "rewrite/shader.h"
#include "track/work.h"

#include <stdatomic.h>

struct hider {
    struct tracker *tracker;
    struct subscription subscription;
    struct handle_map hidden; /* a set of the keys of stages */
};

/* Kept with each program, from the first time that it is used. */
enum visibility {
    VISIBILITY_UNKNOWN,
    VISIBILITY_SHOWN,
    VISIBILITY_HIDDEN,
};

static uint64_t key_of(const struct program_stage *stage) {
    const struct hash parts[] = {{.low = stage->stage}, stage->shader, stage->use};
    return hash_bytes(parts, sizeof parts).low;
}

struct hiding {
    struct hider *hider;
    struct hash shader;
    const struct shader_use *use;
};

static void remember(struct job *job, void *context) {
    const struct hiding *hiding = context;
    const struct shader_use *use = hiding->use;
    struct program_stage stage =
        stage_describe(job, use->stage, hiding->shader, use->entry_point, use->values);
    struct handle_map *hidden = &hiding->hider->hidden;
    if (!handle_map_add(hidden, key_of(&stage), hiding->hider) && !handle_map_find(hidden, key_of(&stage)))
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
}

static void hide(const struct device *device, struct hash shader, const struct shader_use *use) {
    try_or_warn(device, "cannot hide a shader", remember,
                &(struct hiding){device_state(device, &hide_feature), shader, use});
}

static enum visibility visibility_of(struct hider *hider, const struct program *program) {
    for (uint32_t i = 0; i < program->stage_count; i++)
        if (handle_map_find(&hider->hidden, key_of(&program->stages[i])))
            return VISIBILITY_HIDDEN;
    return VISIBILITY_SHOWN;
}

static bool drops_work(void *context, struct command_buffer *buffer, enum bind_point point) {
    struct hider *hider = context;
    struct program *program = command_buffer_binding(buffer, point).program;
    if (!program)
        return false;
    _Atomic(enum visibility) *visibility = program_data(&hider->subscription, program);
    if (*visibility == VISIBILITY_UNKNOWN)
        *visibility = visibility_of(hider, program);
    return *visibility == VISIBILITY_HIDDEN;
}

static const struct observer observer = {
    .program_size = sizeof(_Atomic(enum visibility)),
    .drops_work = drops_work,
};

static bool is_wanted(const struct instance *instance) {
    const struct rule_facts facts = instance_facts(instance);
    return rules_may_hide(instance->rules, &facts);
}

static void prepare(void *state, struct device *device, struct device_request *request) {
    (void)request;
    struct hider *hider = state;
    hider->subscription = (struct subscription){.observer = &observer, .context = hider};
    hider->tracker = track_subscribe(device, &hider->subscription);
    hider->tracker->rewriter->hide = hide;
}

static void finish(void *state) {
    struct hider *hider = state;
    track_unsubscribe(hider->tracker, &hider->subscription);
    handle_map_finish(&hider->hidden, NULL);
}

const struct feature hide_feature = {
    .is_wanted = is_wanted,
    .needs = {&track_feature},
    .state_size = sizeof(struct hider),
    .prepare = prepare,
    .finish = finish,
};
