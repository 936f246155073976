/*
 * Tells the values that a program keeps using from those that it passes through.
 *
 * What counts is how much of the run lies between a value's first and last sighting. A mode that comes back
 * in every frame spans all of it, however rare it is. A frame counter's values each span one short stretch,
 * and so do those of a matrix that moves. Such values are blanked one by one, so they hide nothing beside
 * them.
 */
#include "learn/choose/evidence.h"

#include "base/word_map.h"

#include <stdlib.h>

enum {
    MAX_SAMPLES = 8192,
    MAX_COLUMNS = FREEZE_MAX_WORDS,
    COUNTER_STEPS = 3, /* so many stretches of about equal length are taken for a counter's */
};

/* As parts of the run's work. A value that spans less than the first is stable only as one of a few phases.
 */
static const double lasting_span = 0.4, phase_span = 0.1;
static const uint64_t lasting_nanoseconds = UINT64_C(10000000000);

/* A sample in its place in the run. */
struct moment {
    const struct sample *sample;
    double start, end;
};

struct sighting {
    struct sampled_word sampled;
    uint32_t moment;
    uint32_t column, cell;
};

struct gathering {
    struct job *job;
    VECTOR(struct moment) moments;
    VECTOR(struct sighting) sightings; /* by word, value and moment */
    struct evidence evidence;
};

static int compare_sightings(const void *left, const void *right) {
    const struct sighting *a = left, *b = right;
    const uint32_t keys[][2] = {{a->sampled.word.set, b->sampled.word.set},
                                {a->sampled.word.binding, b->sampled.word.binding},
                                {a->sampled.word.offset, b->sampled.word.offset},
                                {a->sampled.bits, b->sampled.bits},
                                {a->moment, b->moment}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* Looks like a random number, since an even stride could fall in step with a program's frames. */
static uint64_t scattered(uint32_t number) {
    return hash_bytes(&number, sizeof number).low;
}

static void list_sightings(struct gathering *gathering, const struct sample *samples, uint32_t count) {
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!samples[i].weight || scattered(i) % count >= MAX_SAMPLES)
            continue;
        for (uint32_t j = 0; j < samples[i].words.count; j++)
            VECTOR_PUSH(gathering->job, gathering->sightings,
                        (struct sighting){samples[i].words.items[j], .moment = gathering->moments.count});
        VECTOR_PUSH(gathering->job, gathering->moments,
                    (struct moment){&samples[i], total, total + (double)samples[i].weight});
        total += (double)samples[i].weight;
    }
    for (uint32_t i = 0; i < gathering->moments.count; i++) {
        gathering->moments.items[i].start /= total;
        gathering->moments.items[i].end /= total;
    }
    if (gathering->sightings.count)
        qsort(gathering->sightings.items, gathering->sightings.count, sizeof(struct sighting),
              compare_sightings);
}

/* ---- Stable values ---- */

/* The sightings of one word, or of one of its values. */
struct run {
    struct sighting *first, *end;
};

static struct run run_from(struct sighting *first, const struct sighting *limit, bool of_one_value) {
    struct run run = {first, first};
    while (run.end < limit && frozen_same_word(run.end->sampled.word, first->sampled.word) &&
           (!of_one_value || run.end->sampled.bits == first->sampled.bits))
        run.end++;
    return run;
}

#define FOR_EACH_VALUE(value, word)                                                                          \
    for (struct run value = run_from((word).first, (word).end, true); (value).first < (word).end;            \
         (value) = run_from((value).end, (word).end, true))

static double span_of(const struct gathering *gathering, struct run value) {
    const struct moment *moments = gathering->moments.items;
    return moments[value.end[-1].moment].end - moments[value.first->moment].start;
}

static bool lasts(const struct gathering *gathering, struct run value) {
    const struct moment *moments = gathering->moments.items;
    return span_of(gathering, value) >= lasting_span ||
           moments[value.end[-1].moment].sample->time - moments[value.first->moment].sample->time >=
               lasting_nanoseconds;
}

/* A menu, say, which is one stretch of the run without being one of many. */
static bool is_phase(const struct gathering *gathering, struct run word, struct run value) {
    double span = span_of(gathering, value);
    if (span < phase_span || value.end - value.first < 2)
        return false;
    uint32_t alike = 0;
    FOR_EACH_VALUE(other, word) {
        alike += !lasts(gathering, other) && span_of(gathering, other) >= span / 2;
    }
    return alike < COUNTER_STEPS;
}

static void judge_word(struct gathering *gathering, struct run word) {
    struct evidence *evidence = &gathering->evidence;
    uint32_t first_value = evidence->values.count;
    FOR_EACH_VALUE(value, word) {
        bool is_stable = lasts(gathering, value) || is_phase(gathering, word, value);
        for (struct sighting *sighting = value.first; sighting < value.end; sighting++) {
            sighting->column = evidence->column_count;
            sighting->cell = is_stable ? evidence->values.count : CELL_PASSING;
        }
        if (is_stable)
            VECTOR_PUSH(gathering->job, evidence->values,
                        (struct stable_value){value.first->sampled, evidence->column_count});
    }
    if (evidence->values.count > first_value)
        evidence->column_count++;
    else
        for (struct sighting *sighting = word.first; sighting < word.end; sighting++)
            sighting->cell = CELL_UNREAD;
}

/* ---- Rows ---- */

static int compare_rows(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    if (a->share != b->share)
        return a->share > b->share ? -1 : 1;
    return (a->cells > b->cells) - (a->cells < b->cells);
}

static void make_rows(struct gathering *gathering) {
    struct job *job = gathering->job;
    struct evidence *evidence = &gathering->evidence;
    size_t width = evidence->column_count;
    uint32_t *cells = JOB_NEW(job, uint32_t, width * gathering->moments.count);
    for (uint32_t i = 0; i < gathering->sightings.count; i++) {
        const struct sighting *sighting = &gathering->sightings.items[i];
        if (sighting->cell != CELL_UNREAD)
            cells[sighting->moment * width + sighting->column] = sighting->cell;
    }
    struct word_map rows = {0};
    for (uint32_t i = 0; i < gathering->moments.count; i++) {
        uint32_t *number = word_map_value(job, &rows, &cells[i * width], evidence->column_count);
        if (!*number) {
            VECTOR_PUSH(job, evidence->rows, (struct row){&cells[i * width], 0});
            *number = evidence->rows.count;
        }
        const struct moment *moment = &gathering->moments.items[i];
        evidence->rows.items[*number - 1].share += moment->end - moment->start;
    }
    qsort(evidence->rows.items, evidence->rows.count, sizeof(struct row), compare_rows);
}

struct evidence evidence_gather(struct job *job, const struct sample *samples, uint32_t count) {
    struct gathering gathering = {.job = job};
    VECTOR_RESET_ZERO(job, gathering.evidence.values, CELL_FIRST_VALUE);
    list_sightings(&gathering, samples, count);
    for (uint32_t i = 0; i < gathering.sightings.count && gathering.evidence.column_count < MAX_COLUMNS;) {
        struct sighting *sightings = gathering.sightings.items;
        struct run word = run_from(&sightings[i], &sightings[gathering.sightings.count], false);
        judge_word(&gathering, word);
        i += (uint32_t)(word.end - word.first);
    }
    if (gathering.evidence.column_count)
        make_rows(&gathering);
    VECTOR_RELEASE(job, gathering.sightings);
    return gathering.evidence;
}

/* ---- Matching ---- */

/* What the rows say of one value of a set. */
struct support {
    bool is_optional; /* some invocations that fit the set do not read its word */
    double read, equal;
};

static bool fits(const struct evidence *evidence, const struct row *row, const u32_vector *values,
                 const struct support *except_optional) {
    for (uint32_t i = 0; i < values->count; i++)
        if (evidence_contradicts(evidence, row, values->items[i]) &&
            !(except_optional && except_optional[i].is_optional))
            return false;
    return true;
}

/*
 * A guard also tests the words that an invocation would not have read. What those held is judged by the
 * invocations that did read them, and are otherwise alike.
 */
double evidence_match(struct job *job, const struct evidence *evidence, const u32_vector *values,
                      float *chances) {
    struct support *supports = JOB_NEW(job, struct support, values->count + 1);
    const struct row *rows = evidence->rows.items;
    for (uint32_t i = 0; i < evidence->rows.count; i++) {
        chances[i] = fits(evidence, &rows[i], values, NULL);
        for (uint32_t j = 0; chances[i] > 0 && j < values->count; j++)
            supports[j].is_optional |= evidence_cell(evidence, &rows[i], values->items[j]) == CELL_UNREAD;
    }
    for (uint32_t i = 0; i < evidence->rows.count; i++) {
        if (!fits(evidence, &rows[i], values, supports))
            continue;
        for (uint32_t j = 0; j < values->count; j++) {
            uint32_t cell = evidence_cell(evidence, &rows[i], values->items[j]);
            supports[j].read += cell != CELL_UNREAD ? rows[i].share : 0;
            supports[j].equal += chances[i] > 0 && cell == values->items[j] ? rows[i].share : 0;
        }
    }
    double share = 0;
    for (uint32_t i = 0; i < evidence->rows.count; i++) {
        for (uint32_t j = 0; chances[i] > 0 && j < values->count; j++)
            if (evidence_cell(evidence, &rows[i], values->items[j]) == CELL_UNREAD &&
                supports[j].equal < chances[i] * supports[j].read)
                chances[i] = (float)(supports[j].equal / supports[j].read);
        share += chances[i] * rows[i].share;
    }
    job_release(job, supports, (values->count + 1) * sizeof *supports);
    return share;
}
