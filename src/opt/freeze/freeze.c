/*
 * Specializes an entry point on values that its push constants and uniform buffers are expected to hold:
 *
 *     body(u)    =>    if (u.mode == 2 && u.count == 4) body(2, 4); else body(u);
 *
 * The guard makes this right for any values. They are the same throughout a draw or a dispatch, so all
 * invocations take the same copy, and barriers and derivatives within it stay legal. Assumed values need no
 * guard.
 *
 * A copy is pruned in rounds, since one word may decide which other is read: a count ends a loop, the loop is
 * unrolled, and its counter picks words from an array.
 */
#include "opt/freeze/freeze.h"

#include "opt/freeze/guard.h"
#include "opt/freeze/pins.h"
#include "opt/simplify.h"
#include "opt/unroll/unroll.h"
#include "opt/walk/inspect.h"

enum {
    MAX_ROUNDS = 16,
    PATIENT_ROUNDS = 10,
    /* In instructions. A copy that unrolling makes larger than this is made again without. */
    GROWTH = 2,
    FREE_GROWTH = 1024,
    MAX_TOTAL_SIZE = 1 << 18, /* of all variants */
    /* Each copy brings its own fuel. */
    BASE_FUEL = 2000000,
    FUEL_PER_INSTRUCTION = 400,
};

struct freezer {
    struct optimizer *opt;
    const struct freeze_reviewer *reviewer;
    struct fields fields;
    struct variant assumed;
    VECTOR(struct variant) variants;
    uint32_t total_size;
};

/* Operands and bindings stay shared, since a walk makes its own. */
static struct ir_body copy_of(struct optimizer *opt, const struct ir_body *body) {
    struct ir_body copy = *body;
    copy.insts.items = job_copy(opt->job, body->insts.items, body->insts.count, sizeof *body->insts.items);
    copy.insts.capacity = copy.insts.count;
    opt->job->fuel += BASE_FUEL + (int64_t)FUEL_PER_INSTRUCTION * body->insts.count;
    opt->unroll_budget = unroll_budget_new(opt, body->insts.count);
    return copy;
}

static void prune_in_rounds(struct freezer *freezer, struct variant *variant, struct ir_body *body) {
    struct optimizer *opt = freezer->opt;
    opt->variant = variant;
    for (uint32_t round = 0; round < MAX_ROUNDS; round++) {
        uint32_t count = variant_replace_reads(&freezer->assumed, body, false);
        count +=
            variant != &freezer->assumed ? variant_replace_reads(variant, body, round < PATIENT_ROUNDS) : 0;
        if (!count && round)
            break;
        opt->rewrites[PASS_FREEZE] += count;
        simplify(opt, body);
    }
    opt->variant = NULL;
}

/* What unrolling a loop leaves is known only once its rounds are pruned. */
static struct ir_body specialized(struct freezer *freezer, struct variant *variant,
                                  const struct ir_body *general) {
    uint32_t limit = GROWTH * copy_size(general) + FREE_GROWTH;
    for (variant->may_unroll = true;; variant->may_unroll = false) {
        struct ir_body copy = copy_of(freezer->opt, general);
        variant->tests.count = variant->reach.count = 0;
        prune_in_rounds(freezer, variant, &copy);
        if (!variant->may_unroll || copy_size(&copy) <= limit)
            return copy;
        VECTOR_RELEASE(freezer->opt->job, copy.insts);
    }
}

/* ---- What was asked for and not done ---- */

static void warn_of_field(const struct freezer *freezer, uint32_t field, const char *reason) {
    struct frozen_word word = freezer->fields.list.items[field].word;
    word.offset -= word.offset % FREEZE_WORD_BYTES;
    job_warn(freezer->opt->job, "freeze: %s is not frozen, because %s", frozen_word_text(word).text, reason);
}

static void warn_of_values(const struct freezer *freezer, const struct variant *variant) {
    for (uint32_t i = 0; i < variant->values.count; i++) {
        if (!variant->values.items[i].known_words)
            continue;
        if (!field_is_known(&freezer->fields, &variant->values, i))
            warn_of_field(freezer, i, "only one of the two words of its number has a value");
        else if (variant->is_pinned[i])
            warn_of_field(freezer, i,
                          "it reaches Position or an Invariant output, which must round the same everywhere");
    }
}

/* ---- Entry points ---- */

static bool tests_buffers(const struct freezer *freezer) {
    for (uint32_t i = 0; i < freezer->fields.list.count; i++)
        if (freezer->fields.list.items[i].word.set != FREEZE_PUSH)
            return true;
    return false;
}

static struct ir_body past_early_exits(struct optimizer *opt, const struct ir_body *body,
                                       const struct early_exits *exits, uint32_t passed) {
    struct ir_body copy = copy_of(opt, body);
    early_exits_decide(opt->module, exits, passed, &copy);
    simplify(opt, &copy);
    return copy;
}

static void add_variant(struct freezer *freezer, struct variant *variant, struct copies *copies) {
    struct optimizer *opt = freezer->opt;
    if (freezer->total_size > MAX_TOTAL_SIZE) {
        job_warn(opt->job, "freeze: variants past the limit of %d instructions are left out", MAX_TOTAL_SIZE);
        return;
    }
    variant->body = specialized(freezer, variant, &copies->general);
    if (variant->unsure)
        warn_of_field(freezer, variant->unsure - 1,
                      "the shader does not always read that far into its buffer");
    if (!variant->tests.count)
        return;
    variant->is_used = true;
    simplify_and_legalize(opt, &variant->body);
    freezer->total_size += copy_size(&variant->body);
    VECTOR_PUSH(opt->job, copies->variants, variant);
}

/* What follows an early exit is surely read only by the invocations that stay, so the guard goes behind it.
 */
static void freeze_entry_point(struct freezer *freezer, struct ir_function *function) {
    struct optimizer *opt = freezer->opt;
    struct ir_body *body = &function->body;
    struct copies copies = {0};
    opt->function = function;
    if (tests_buffers(freezer))
        copies.exits = early_exits_find(body);
    copies.general = past_early_exits(opt, body, &copies.exits, copies.exits.count);
    for (uint32_t i = 0; i < freezer->variants.count; i++)
        add_variant(freezer, &freezer->variants.items[i], &copies);
    if (!copies.variants.count)
        return;

    for (uint32_t i = 0; i < copies.exits.count; i++) {
        copies.leaving[i] = past_early_exits(opt, body, &copies.exits, i);
        simplify_and_legalize(opt, &copies.leaving[i]);
    }
    simplify_and_legalize(opt, &copies.general);
    if (freezer->reviewer)
        freezer->reviewer->review(freezer->reviewer->user, &copies);
    guard_copies(opt->builder, opt->module, &copies, body);
    inspect(opt, body, "freeze");
    function->is_rebuilt = true;
}

/* ---- The module ---- */

static void read_values(struct freezer *freezer) {
    struct job *job = freezer->opt->job;
    frozen_variants assumed = freeze_values_parse(job, freezer->opt->options->assume);
    frozen_variants variants = freeze_values_parse(job, freezer->opt->options->freeze);
    if (assumed.count > 1)
        job_fail(job, VKHONE_BAD_OPTIONS, "only one set of values can be assumed");
    fields_start(&freezer->fields, freezer->opt->module);
    freezer->assumed = (struct variant){.fields = &freezer->fields, .is_assumed = true};
    if (assumed.count)
        freezer->assumed.values = fields_add(&freezer->fields, &assumed.items[0]);
    for (uint32_t i = 0; i < variants.count; i++)
        VECTOR_PUSH(job, freezer->variants,
                    (struct variant){.fields = &freezer->fields,
                                     .values = fields_add(&freezer->fields, &variants.items[i])});
}

/* Without a guard a pipeline always runs the same code, so only Invariant promises anything about Position.
 */
static void find_pins(struct freezer *freezer, const u32_vector *functions) {
    freezer->assumed.is_pinned = pins_find(&freezer->fields, functions, false);
    warn_of_values(freezer, &freezer->assumed);
    const bool *is_pinned = pins_find(&freezer->fields, functions, true);
    for (uint32_t i = 0; i < freezer->variants.count; i++) {
        freezer->variants.items[i].is_pinned = is_pinned;
        warn_of_values(freezer, &freezer->variants.items[i]);
    }
}

void freeze(struct optimizer *opt, const u32_vector *functions, const struct freeze_reviewer *reviewer) {
    struct ir_module *module = opt->module;
    struct freezer freezer = {.opt = opt, .reviewer = reviewer};
    read_values(&freezer);
    for (uint32_t i = 0; i < functions->count; i++) {
        opt->function = &module->functions.items[functions->items[i]];
        simplify(opt, &module->functions.items[functions->items[i]].body);
    }
    find_pins(&freezer, functions);

    for (uint32_t i = 0; freezer.assumed.values.count && i < functions->count; i++) {
        struct ir_function *function = &module->functions.items[functions->items[i]];
        opt->function = function;
        function->body = specialized(&freezer, &freezer.assumed, &function->body);
    }
    for (uint32_t i = 0; freezer.variants.count && i < module->entry_points.count; i++) {
        struct ir_function *function = ir_function_of(module, module->entry_points.items[i].function);
        if (!function->is_rebuilt)
            freeze_entry_point(&freezer, function);
    }
    for (uint32_t i = 0; i < freezer.variants.count; i++)
        if (!freezer.variants.items[i].is_used)
            job_warn(opt->job, "freeze: variant %u is left out, because none of its words replaces a read",
                     i + 1);
}
