/*
 * Keeps the candidates, and follows the command's steps.
 *
 * Candidates are ordered by their last use in a frame. A shader that makes the final copy thus comes last,
 * even if the frame also uses it earlier.
 */
#include "core/records.h"
#include "find/find.h"
#include "host/find_steps.h"
#include "os/clock.h"

#include <stdlib.h>
#include <string.h>

/* When a step has reached the screen, past the frames that were recorded or queued before it. */
enum {
    SETTLING_PRESENTS = 4,
    SETTLING_SUBMISSIONS = 16, /* in a program that shows nothing */
    SETTLING_NANOSECONDS = 200000000,
};

/* ---- Candidates ---- */

static int compare_lines(const void *a, const void *b) {
    return memcmp(a, b, HASH_DIGITS);
}

static void apply_step(void *context, void *value) {
    const struct finder *finder = context;
    struct candidate *candidate = value;
    const struct file_contents *hidden = &finder->step.hidden;
    const struct hash_text hash = hash_text(candidate->stage->shader);
    candidate->is_hidden = hidden->size && bsearch(hash.digits, hidden->bytes, hidden->size / FIND_LINE_SIZE,
                                                   FIND_LINE_SIZE, compare_lines);
    if (finder->words)
        finder->words[candidate->index] = candidate->is_hidden;
}

static struct candidate *add_candidate(struct finder *finder, struct program *program,
                                       const struct program_stage *stage) {
    uint32_t index = (uint32_t)finder->candidates.count;
    struct candidate *candidate = index < FIND_MAX_CANDIDATES ? malloc(sizeof *candidate) : NULL;
    if (!candidate || !handle_map_add(&finder->candidates, stage->shader.low, candidate)) {
        free(candidate);
        return NULL;
    }
    *candidate = (struct candidate){.stage = stage, .program = program, .index = index};
    apply_step(finder, candidate);
    return candidate;
}

static _Atomic(struct candidate *) *kept_with(const struct finder *finder, struct program *program) {
    return program_data(&finder->subscription, program);
}

struct candidate *candidate_of(struct finder *finder, struct program *program) {
    if (!program || !program->stage_count)
        return NULL;
    struct candidate *candidate = *kept_with(finder, program);
    if (candidate)
        return candidate;
    bool traces = program->stages[0].stage == VK_SHADER_STAGE_RAYGEN_BIT_KHR;
    const struct program_stage *stage = &program->stages[traces ? 0 : program->stage_count - 1];
    mutex_lock(&finder->lock);
    candidate = handle_map_find(&finder->candidates, stage->shader.low);
    *kept_with(finder, program) = candidate = candidate ? candidate : add_candidate(finder, program, stage);
    mutex_unlock(&finder->lock);
    return candidate;
}

/* ---- Frames ---- */

static bool is_listing(const struct step *step) {
    return step->number && !step->hidden.size && !step->was_answered;
}

static void note_place(void *context, void *value) {
    (void)context;
    struct candidate *candidate = value;
    candidate->place_in_frame = candidate->last_drawn;
}

static void end_frame(struct finder *finder) {
    if (is_listing(&finder->step))
        handle_map_visit(&finder->candidates, note_place, NULL);
}

static void note_drawn(struct finder *finder, struct program *program, bool *has_opened) {
    struct candidate *candidate = program ? *kept_with(finder, program) : NULL;
    struct step *step = &finder->step;
    if (!candidate)
        return;
    if (!step->opener || candidate->index < step->opener->index)
        step->opener = candidate;
    if (!finder->has_presented && candidate == step->opener && !*has_opened) {
        end_frame(finder);
        *has_opened = true;
    }
    candidate->last_drawn = ++finder->drawn;
    candidate->program = program;
}

void steps_note_submission(void *context, const struct submitted *submitted) {
    struct finder *finder = context;
    bool has_opened = false;
    mutex_lock(&finder->lock);
    finder->step.submissions++;
    for (uint32_t i = 0; i < submitted->count; i++) {
        const struct buffer_contents *list = contents_of(finder->contents, submitted->buffers[i]);
        for (uint32_t j = 0; j < list->count; j++)
            note_drawn(finder, list->programs[j], &has_opened);
    }
    mutex_unlock(&finder->lock);
}

VKAPI_ATTR VkResult VKAPI_CALL find_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info) {
    struct finder *finder = finder_of(queue);
    mutex_lock(&finder->lock);
    finder->has_presented = true;
    finder->step.presents++;
    end_frame(finder);
    mutex_unlock(&finder->lock);
    return finder->next.QueuePresentKHR(queue, info);
}

/* ---- Steps ---- */

struct listing {
    struct finder *finder;
    struct buffer *record;
    struct candidate *items;
    size_t count;
};

static void collect(void *context, void *value) {
    struct listing *listing = context;
    const struct candidate *candidate = value;
    if (candidate->last_drawn > listing->finder->step.drawn_before)
        memcpy(&listing->items[listing->count++], candidate, sizeof *candidate);
}

static int compare_places(const void *left, const void *right) {
    const struct candidate *a = left, *b = right;
    return (a->place_in_frame > b->place_in_frame) - (a->place_in_frame < b->place_in_frame);
}

static void list_candidates(struct job *job, void *context) {
    struct listing *listing = context;
    struct finder *finder = listing->finder;
    listing->items = JOB_NEW(job, struct candidate, finder->candidates.count + 1);
    handle_map_visit(&finder->candidates, collect, listing);
    qsort(listing->items, listing->count, sizeof *listing->items, compare_places);
    record_begin_array(listing->record, "candidates");
    for (const struct candidate *item = listing->items; item < listing->items + listing->count; item++) {
        record_begin_object(listing->record, NULL);
        record_string(listing->record, "hash", hash_text(item->stage->shader).digits);
        record_string(listing->record, "stage", stage_label(item->stage->stage)->name);
        contents_record_program(finder->contents, listing->record, item->program);
        record_end_object(listing->record);
    }
    record_end_array(listing->record);
}

static bool has_settled(const struct finder *finder) {
    const struct step *step = &finder->step;
    return clock_nanoseconds() - step->start >= SETTLING_NANOSECONDS &&
           (finder->has_presented ? step->presents >= SETTLING_PRESENTS
                                  : step->submissions >= SETTLING_SUBMISSIONS);
}

static void answer_step(struct finder *finder) {
    struct buffer record = record_begin("step");
    record_number(&record, "step", finder->step.number);
    if (is_listing(&finder->step)) {
        const struct rule_facts facts = physical_device_facts(&finder->device->physical);
        rule_facts_record(&record, &facts);
        record_bool(&record, "hides_recorded_work", finder->words != NULL);
        try_or_warn(finder->device, "cannot list the shaders", list_candidates,
                    &(struct listing){.finder = finder, .record = &record});
    }
    record_end(&record);
    char *path = string_printf(FIND_REPLIES_FORMAT, finder->folder);
    finder->step.was_answered = path && !record.failed && file_append(path, record.text, record.length) == 0;
    free(path);
    buffer_free(&record);
}

/* Only this thread changes the step's number. */
static bool begin_next_step(struct finder *finder) {
    unsigned number = finder->step.number + 1;
    char *path = string_printf(FIND_STEP_FORMAT, finder->folder, number);
    struct file_contents hidden;
    bool is_there = path && file_read(path, SIZE_MAX, &hidden) == 0;
    free(path);
    if (!is_there)
        return false;
    mutex_lock(&finder->lock);
    free(finder->step.hidden.bytes);
    finder->step = (struct step){
        .number = number, .hidden = hidden, .start = clock_nanoseconds(), .drawn_before = finder->drawn};
    handle_map_visit(&finder->candidates, apply_step, finder);
    mutex_unlock(&finder->lock);
    return true;
}

void steps_follow(void *context) {
    struct finder *finder = context;
    while (begin_next_step(finder))
        continue;
    mutex_lock(&finder->lock);
    if (finder->step.number && !finder->step.was_answered && has_settled(finder))
        answer_step(finder);
    mutex_unlock(&finder->lock);
}
