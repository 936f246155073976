/*
 * Optimizes the shader with one guarded variant, and weighs that copy against the general one. The guard's
 * tests tell which words the pass used, so its refusals need no second statement here.
 */
#include "learn/choose/oracle.h"

#include "host/buffer.h"
#include "host/job_text.h"
#include "ir/read/read.h"
#include "learn/choose/cost.h"
#include "opt/freeze/freeze.h"
#include "opt/freeze/guard.h"
#include "opt/optimize.h"
#include "spv/operands.h"

enum {
    /* The words of SPIR-V that may be optimized for one shader, which takes some seconds. */
    WORD_BUDGET = 24 << 20,
    LEAST_CALLS = 48,
    MOST_CALLS = 6000,
    /* For one call, as the library grants it. */
    BASE_FUEL = 4000000,
    FUEL_PER_WORD = 200,
    LARGEST_DECIMAL = 99999,
};

/* What the module says of a word. */
struct word_facts {
    bool is_refused; /* it holds no number, or an address */
    bool is_float;   /* one of 32 bits */
    const char *name;
};

struct oracle {
    struct job *job;
    const struct sampled_shader *shader;
    struct ir_module module;
    struct fields fields;
    struct word_map numbers; /* from a word to its facts, counted from 1 */
    VECTOR(struct word_facts) facts;
};

/* ---- Words ---- */

/* An OpName if `member` is UINT32_MAX. "" if there is none. */
static const char *name_of(const struct ir_module *module, ir_value global, uint32_t member) {
    bool is_member = member != UINT32_MAX;
    for (uint32_t i = 0; i < module->names.count; i++) {
        struct spv_inst inst = spv_inst_at(module->job, &module->input, module->names.items[i]);
        if (inst.opcode == (is_member ? SpvOpMemberName : SpvOpName) &&
            inst.operands[SPV_TARGET] == ir_global(module, global)->origin &&
            (!is_member || inst.operands[SPV_TARGET_MEMBER] == member))
            return spv_string(module->job, &inst, is_member ? SPV_MEMBER_NAME_TEXT : SPV_NAME_TEXT);
    }
    return "";
}

static const char *name_of_field(const struct ir_module *module, const struct field *field) {
    const char *name = "";
    ir_value type = ir_pointee(module, ir_global(module, field->path.variable)->type);
    for (uint32_t i = 0; i < field->path.depth; i++) {
        uint32_t index = field->path.indices[i];
        bool is_struct = ir_op_of(module, type) == SpvOpTypeStruct;
        const char *member = is_struct ? name_of(module, type, index) : "";
        if (is_struct && !*member)
            return "";
        name = is_struct ? job_printf(module->job, "%s%s%s", name, i ? "." : "", member)
                         : job_printf(module->job, "%s[%u]", name, index);
        type = ir_part_type(module, type, index);
    }
    return printable(module->job, name);
}

struct question {
    struct oracle *oracle;
    struct frozen_value value;
    struct word_facts facts;
};

static void find_facts(struct job *job, void *context) {
    struct question *question = context;
    struct oracle *oracle = question->oracle;
    field_values values = fields_add(&oracle->fields, &(frozen_values){&question->value, 1, 1});
    for (uint32_t i = 0; i < values.count; i++) {
        const struct field *field = &oracle->fields.list.items[i];
        if (!values.items[i].known_words)
            continue;
        const char *name = name_of_field(&oracle->module, field), *others = question->facts.name;
        if (values.items[i].known_words == 2 && *name)
            name = job_printf(job, "upper half of %s", name);
        bool is_another = *others && *name && strcmp(others, name) != 0;
        question->facts.name = is_another ? job_printf(job, "%s and %s", others, name) : name;
        question->facts.is_float = ir_op_of(&oracle->module, field->type) == SpvOpTypeFloat &&
                                   ir_scalar_width(&oracle->module, field->type) == 32;
    }
    VECTOR_RELEASE(job, values);
}

static struct word_facts *facts_of(struct oracle *oracle, struct frozen_word word) {
    uint32_t *number =
        word_map_value(oracle->job, &oracle->numbers, (uint32_t[]){word.set, word.binding, word.offset}, 3);
    if (!*number) {
        struct question question = {oracle, {.word = word}, {.name = ""}};
        question.facts.is_refused = !job_try(oracle->job, find_facts, &question);
        VECTOR_PUSH(oracle->job, oracle->facts, question.facts);
        *number = oracle->facts.count;
    }
    return &oracle->facts.items[*number - 1];
}

static void add_bits(struct buffer *text, uint32_t bits, bool is_float) {
    if (bits <= (is_float ? 0 : LARGEST_DECIMAL))
        buffer_printf(text, "%u", bits);
    else
        buffer_printf(text, "0x%08x", bits);
}

static char *values_text(struct job *job, struct oracle *oracle, const word_values *values) {
    for (uint32_t i = 0; i < values->count; i++)
        facts_of(oracle, values->items[i].word); /* which may fail the job, and so leak a buffer */
    struct buffer text = {0};
    for (uint32_t i = 0; i < values->count; i++) {
        struct sampled_word value = values->items[i];
        buffer_printf(&text, "%s%s=", i ? ", " : "", frozen_word_text(value.word).text);
        add_bits(&text, value.bits, facts_of(oracle, value.word)->is_float);
    }
    return job_adopt_string(job, buffer_take(&text));
}

const char *oracle_values_text(struct oracle *oracle, const word_values *values) {
    return values_text(oracle->job, oracle, values);
}

const char *oracle_members_text(struct oracle *oracle, const word_values *values) {
    struct buffer text = {0};
    for (uint32_t i = 0; i < values->count; i++) {
        struct sampled_word value = values->items[i];
        const struct word_facts *facts = facts_of(oracle, value.word);
        if (!*facts->name)
            continue;
        float number;
        memcpy(&number, &value.bits, sizeof number);
        buffer_printf(&text, "%s%s = ", text.length ? ", " : "", facts->name);
        if (facts->is_float)
            buffer_printf(&text, "%g", number);
        else
            add_bits(&text, value.bits, false);
    }
    return text.length ? job_adopt_string(oracle->job, buffer_take(&text)) : "";
}

/* ---- One trial ---- */

struct trial {
    struct oracle *oracle;
    const word_values *values;
    bool *is_tested; /* by value */
    bool has_found_address;
    struct appraisal appraisal;
};

static bool lies_in(const struct fields *fields, const struct field *field, struct frozen_word word) {
    uint32_t bytes = ir_scalar_width(fields->module, field->type) / 8;
    return frozen_same_block(field->word, word) && field->word.offset < word.offset + FREEZE_WORD_BYTES &&
           field->word.offset + bytes > word.offset;
}

static bool passes_address_on(const struct ir_inst *inst) {
    return inst->op == SpvOpBitcast || inst->op == SpvOpCompositeConstruct || inst->op == SpvOpPhi ||
           inst->op == SpvOpCompositeExtract || inst->op == SpvOpVectorShuffle || inst->op == SpvOpIAdd ||
           inst->op == SpvOpIAddCarry || inst->op == SpvOpSelect;
}

/* An address holds still for one run, and is another in the next. Being null is a choice that does last. */
static void refuse_addresses(struct trial *trial, const struct fields *fields, const struct path *path) {
    for (uint32_t i = 0; i < fields->list.count; i++) {
        if (!path_may_cover(path, &fields->list.items[i]))
            continue;
        for (uint32_t j = 0; j < trial->values->count; j++) {
            struct sampled_word value = trial->values->items[j];
            if (value.bits && lies_in(fields, &fields->list.items[i], value.word))
                trial->has_found_address = facts_of(trial->oracle, value.word)->is_refused = true;
        }
    }
}

static void find_addresses(struct trial *trial, const struct fields *fields, const struct ir_body *body) {
    const struct ir_module *module = fields->module;
    bool *is_address = JOB_NEW(module->job, bool, body->insts.count);
    for (uint32_t i = body->insts.count - 1; i; i--) {
        const struct ir_inst *inst = &body->insts.items[i];
        struct path path = {0};
        if (is_address[i] && inst->op == SpvOpLoad &&
            fields_path_of(fields, body, inst->operands[SPV_POINTER], &path))
            refuse_addresses(trial, fields, &path);
        if (inst->op == SpvOpConvertUToPtr || (inst->op == SpvOpBitcast && ir_pointee(module, inst->type)) ||
            (is_address[i] && passes_address_on(inst)))
            IR_FOR_VALUES (j, inst)
                if (!ir_is_global(inst->operands[j]))
                    is_address[inst->operands[j]] = true;
    }
}

static void review(void *user, const struct copies *copies) {
    struct trial *trial = user;
    const struct variant *variant = copies->variants.items[0];
    const struct fields *fields = variant->fields;
    for (uint32_t i = 0; i < variant->tests.count; i++)
        for (uint32_t j = 0; j < trial->values->count; j++)
            trial->is_tested[j] |= lies_in(fields, &fields->list.items[variant->tests.items[i].field],
                                           trial->values->items[j].word);
    find_addresses(trial, fields, &copies->general);
    struct cost cost = cost_of_body(fields->module, &variant->body);
    struct cost general = cost_of_body(fields->module, &copies->general);
    double guard_cost = (double)CHOICE_TEST_COST * variant->tests.count;
    trial->appraisal = (struct appraisal){.cost = cost.expected,
                                          .general_cost = general.expected,
                                          .straight_saving = (general.straight - cost.straight - guard_cost) /
                                                             (general.straight + 1),
                                          .size = copy_size(&variant->body),
                                          .general_size = copy_size(&copies->general)};
}

static void optimize_with_values(struct job *job, void *context) {
    struct trial *trial = context;
    struct oracle *oracle = trial->oracle;
    const struct sampled_shader *shader = oracle->shader;
    vkhone_options options = {.flags = VKHONE_SPECIALIZE,
                              .spec_values = shader->spec_values.items,
                              .spec_value_count = shader->spec_values.count,
                              .entry_point = *shader->entry_point ? shader->entry_point : NULL,
                              .entry_point_stage = shader->stage,
                              .freeze = values_text(job, oracle, trial->values)};
    struct pass_set passes;
    pass_set_parse(&passes, "default,freeze", NULL, 0);
    job->fuel = BASE_FUEL + (int64_t)FUEL_PER_WORD * oracle->module.input.word_count;
    struct ir_module module;
    ir_clone(job, &oracle->module, &module);
    uint32_t rewrites[PASS_COUNT] = {0};
    optimize(
        &module, &(struct ir_builder){0},
        &(struct optimize_request){&passes, &options, rewrites, &(struct freeze_reviewer){review, trial}});
}

/* In a job of its own, since there are thousands. One that fails uses no value. */
static struct trial try_values(struct oracle *oracle, word_values *values) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < values->count; i++)
        if (!facts_of(oracle, values->items[i].word)->is_refused)
            values->items[kept++] = values->items[i];
    values->count = kept;

    struct trial trial = {oracle, values, .is_tested = JOB_NEW(oracle->job, bool, kept + 1)};
    struct job job;
    job_init(&job, NULL);
    if (kept && !job_try(&job, optimize_with_values, &trial))
        values->count = 0;
    job_finish(&job);
    return trial;
}

static struct appraisal appraise(void *user, word_values *values) {
    struct trial trial = try_values(user, values);
    if (trial.has_found_address)
        trial = try_values(user, values);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < values->count; i++)
        if (trial.is_tested[i])
            values->items[kept++] = values->items[i];
    values->count = kept;
    return trial.appraisal;
}

struct appraiser oracle_appraiser(struct oracle *oracle) {
    uint32_t calls = LEAST_CALLS + WORD_BUDGET / oracle->module.input.word_count;
    return (struct appraiser){appraise, oracle, calls < MOST_CALLS ? calls : MOST_CALLS};
}

struct oracle *oracle_new(struct job *job, const void *code, size_t size,
                          const struct sampled_shader *shader) {
    struct oracle *oracle = JOB_NEW(job, struct oracle, 1);
    *oracle = (struct oracle){.job = job, .shader = shader};
    struct spv_module input = spv_open(job, code, size);
    spv_limit_bound(job, &input);
    ir_read(job, &input, &(struct ir_builder){0}, &oracle->module);
    fields_start(&oracle->fields, &oracle->module);
    return oracle;
}
