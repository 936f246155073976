#include "cli/commands/stats/judge.h"

#include <math.h>

#define NOTABLE_SHARE 0.05
#define NOTABLE_INSTRUCTIONS 8

/* Globs, in any letter case. The first that matches holds. */
static const struct meaning {
    const char *name;
    enum direction direction;
    enum role role;
} meanings[] = {
    {"*hash", DIRECTION_NONE, ROLE_NONE},
    {"Instructions", LOWER_IS_BETTER, ROLE_INSTRUCTIONS},      /* RADV, Honeykrisp */
    {"Instruction count", LOWER_IS_BETTER, ROLE_INSTRUCTIONS}, /* NVK, Turnip */
    {"Scratch*", LOWER_IS_BETTER, ROLE_SCRATCH},               /* RADV, Honeykrisp */
    {"SLM size", LOWER_IS_BETTER, ROLE_SCRATCH},               /* NVK's "shader local memory" */
    {"STP Count", LOWER_IS_BETTER, ROLE_SCRATCH},              /* Turnip's stores to private memory */
    {"Subgroups per SIMD", HIGHER_IS_BETTER, ROLE_OCCUPANCY},  /* RADV */
    {"Max warps/SM", HIGHER_IS_BETTER, ROLE_OCCUPANCY},        /* NVK */
    {"Max Waves Per Core", HIGHER_IS_BETTER, ROLE_OCCUPANCY},  /* Turnip */
    {"Threads", HIGHER_IS_BETTER, ROLE_OCCUPANCY},             /* Honeykrisp */
    {"VOPD", HIGHER_IS_BETTER, ROLE_NONE},                     /* pairs that issue together */
    {"Early preamble", HIGHER_IS_BETTER, ROLE_NONE},
    {"Preamble*", DIRECTION_UNKNOWN, ROLE_NONE}, /* work that moves there is done less often */
#define COST(name)                                                                                           \
    { name, LOWER_IS_BETTER, ROLE_NONE }
    COST("*GPRs"),
    COST("*register*"),
    COST("*spill*"),
    COST("*fill*"),
    COST("*size"),
    COST("*count"),
    COST("*instruction*"),
    COST("*cycle*"),
    COST("*clause"),
    COST("Latency"),
    COST("Inverse Throughput"),
    COST("Copies"),
    COST("Branches"),
    COST("Loops"),
    COST("*ALU"),
    COST("?MEM"),
    COST("FSCIB"),
    COST("IC"),
    COST("Combined *"),
    COST("Uniforms"),
    {"*", DIRECTION_UNKNOWN, ROLE_NONE},
};

static const struct meaning *meaning_of(const char *name) {
    const struct meaning *meaning = meanings;
    while (!string_matches_glob(name, meaning->name) && meaning + 1 < meanings + COUNT_OF(meanings))
        meaning++;
    return meaning;
}

static const struct statistic *statistic_named(const struct build *build, const char *name) {
    for (uint32_t i = 0; i < build->statistics.count; i++)
        if (strcmp(build->statistics.items[i].name, name) == 0)
            return &build->statistics.items[i];
    return NULL;
}

static bool change_of(const struct subject *subject, const struct statistic *before, struct change *change) {
    const struct statistic *after = statistic_named(&subject->builds[SIDE_B], before->name);
    if (after)
        *change = (struct change){subject, {before->value, after->value}};
    return after;
}

bool subject_change(const struct subject *subject, enum role role, const char **name, struct change *change) {
    const struct build *a = &subject->builds[SIDE_A];
    for (uint32_t i = 0; i < a->statistics.count; i++) {
        *name = a->statistics.items[i].name;
        if (meaning_of(*name)->role == role)
            return change_of(subject, &a->statistics.items[i], change);
    }
    return false;
}

/* RADV's hash of the pipeline is of its SPIR-V, while its other hash is of the machine code. */
static bool is_identical(const struct subject *subject) {
    const struct build *a = &subject->builds[SIDE_A];
    for (uint32_t i = 0; i < a->statistics.count; i++) {
        const struct statistic *before = &a->statistics.items[i];
        const struct statistic *after = statistic_named(&subject->builds[SIDE_B], before->name);
        if (!string_matches_glob(before->name, "*pipeline hash") &&
            (!after || strcmp(before->text, after->text)))
            return false;
    }
    return true;
}

/* Whether going from one side to the other costs something notable, with nothing in return. */
static bool is_harmed(const struct change *changes, enum side from, enum side to) {
    const double *scratch = changes[ROLE_SCRATCH].values, *occupancy = changes[ROLE_OCCUPANCY].values;
    const double *instructions = changes[ROLE_INSTRUCTIONS].values;
    double growth = instructions[to] - instructions[from];
    if (scratch[to] < scratch[from] || occupancy[to] > occupancy[from])
        return false;
    return scratch[to] > scratch[from] || occupancy[to] < occupancy[from] ||
           (growth > NOTABLE_SHARE * instructions[from] && growth > NOTABLE_INSTRUCTIONS);
}

enum effect subject_effect(const struct subject *subject) {
    if (!subject_is_built(subject) || !subject->builds[SIDE_A].statistics.count)
        return EFFECT_UNJUDGED;
    if (is_identical(subject))
        return EFFECT_IDENTICAL;
    struct change changes[ROLE_COUNT] = {0};
    const char *name;
    for (enum role role = ROLE_INSTRUCTIONS; role < ROLE_COUNT; role++)
        (void)subject_change(subject, role, &name, &changes[role]);
    if (is_harmed(changes, SIDE_A, SIDE_B))
        return EFFECT_HURT;
    return is_harmed(changes, SIDE_B, SIDE_A) ? EFFECT_HELPED : EFFECT_NEUTRAL;
}

/* How far apart the values are: by their ratio, and from zero by the other value, which beats any ratio. */
static bool is_larger(struct change change, struct change other) {
    double low = fmin(change.values[SIDE_A], change.values[SIDE_B]);
    double high = fmax(change.values[SIDE_A], change.values[SIDE_B]);
    double other_low = fmin(other.values[SIDE_A], other.values[SIDE_B]);
    double other_high = fmax(other.values[SIDE_A], other.values[SIDE_B]);
    return !other.subject ||
           (low == 0 && other_low == 0 ? high > other_high : high * other_low > other_high * low);
}

static void count_change(struct tally *tally, struct change change) {
    double a = change.values[SIDE_A], b = change.values[SIDE_B];
    tally->totals[SIDE_A] += a;
    tally->totals[SIDE_B] += b;
    if (a == b)
        return;
    bool is_better = (b > a) == (tally->direction == HIGHER_IS_BETTER);
    struct change *extreme = is_better ? &tally->best : &tally->worst;
    ++*(is_better ? &tally->helped : &tally->hurt);
    if (is_larger(change, *extreme))
        *extreme = change;
}

static struct tally *tally_named(struct findings *findings, const char *name) {
    for (uint32_t i = 0; i < findings->tallies.count; i++)
        if (strcmp(findings->tallies.items[i].name, name) == 0)
            return &findings->tallies.items[i];
    const struct meaning *meaning = meaning_of(name);
    findings->can_judge |= meaning->role != ROLE_NONE;
    VECTOR_PUSH(findings->study->job, findings->tallies,
                (struct tally){.name = name, .direction = meaning->direction, .role = meaning->role});
    return &VECTOR_LAST(findings->tallies);
}

struct findings findings_of(const struct study *study) {
    struct findings findings = {.study = study, .creation.name = "Creation time"};
    for (uint32_t i = 0; i < study->subjects.count; i++) {
        const struct subject *subject = &study->subjects.items[i];
        const struct build *a = &subject->builds[SIDE_A], *b = &subject->builds[SIDE_B];
        findings.effects[subject_effect(subject)]++;
        if (!subject_is_built(subject))
            continue;
        findings.built++;
        count_change(&findings.creation, (struct change){subject, {a->nanoseconds, b->nanoseconds}});
        struct change change;
        for (uint32_t k = 0; k < a->statistics.count; k++)
            if (change_of(subject, &a->statistics.items[k], &change))
                count_change(tally_named(&findings, a->statistics.items[k].name), change);
    }
    return findings;
}
