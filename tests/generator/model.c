/* Types, the values in scope and the functions made so far, and choosing among them. */
#include "generator/model.h"

enum {
    MAX_SCALARS = 24,
};

static bool same_type(const struct type *a, const struct type *b) {
    return a->opcode == b->opcode && a->width == b->width && a->length == b->length &&
           a->is_signed == b->is_signed && a->has_layout == b->has_layout && a->is_block == b->is_block &&
           a->has_spec_length == b->has_spec_length && a->element == b->element &&
           memcmp(a->members, b->members, sizeof a->members) == 0;
}

const struct type *intern_type(struct model *model, struct type wanted) {
    for (const struct type *type = model->types; type && !wanted.is_block; type = type->next)
        if (same_type(type, &wanted))
            return type;
    struct type *type = job_copy(model->job, &wanted, 1, sizeof wanted);
    type->next = model->types;
    type->number = model->types ? model->types->number + 1 : 0;
    model->types = type;
    type->plain = wanted.plain ? wanted.plain : type;
    type->scalar = type->length ? NULL : type;
    if (type->opcode == SpvOpTypeVector || type->opcode == SpvOpTypeMatrix)
        type->scalar = type->element->scalar;
    type->scalar_count = !type->length;
    for (uint32_t i = 0; i < type->length; i++)
        type->scalar_count += part_of(type, i)->scalar_count;
    return type;
}

const struct type *scalar_type(struct model *model, uint32_t opcode, uint32_t width, bool is_signed) {
    return intern_type(model, (struct type){.opcode = opcode, .width = width, .is_signed = is_signed});
}

const struct type *sequence_type(struct model *model, uint32_t opcode, const struct type *element,
                                 uint32_t length) {
    return intern_type(model, (struct type){.opcode = opcode, .element = element, .length = length});
}

const struct type *shaped_like(struct model *model, const struct type *shape, const struct type *scalar) {
    return shape->length ? sequence_type(model, SpvOpTypeVector, scalar, shape->length) : scalar;
}

const struct type *choose_type(struct model *model) {
    return model->palette[below(model, model->palette_count)];
}

static const struct type *new_scalar(struct model *model, uint32_t opcode) {
    static const uint32_t integer_widths[] = {8, 16, 32, 32, 32, 64};
    static const uint32_t float_widths[] = {16, 32, 32, 64};
    if (model->recipe->for_driver)
        return scalar_type(model, SpvOpTypeInt, 32, chance(model, 50));
    if (opcode == SpvOpTypeFloat)
        return scalar_type(model, opcode, ONE_OF(model, float_widths), false);
    uint32_t width = ONE_OF(model, integer_widths);
    return scalar_type(model, opcode, width, chance(model, 50));
}

/* For a driver there are no floats, and an integer is given in their place. */
const struct type *choose_scalar(struct model *model, uint32_t opcode) {
    const struct type *scalar = choose_type(model)->scalar;
    if (scalar && scalar->opcode == opcode)
        return scalar;
    return opcode == SpvOpTypeInt && chance(model, 70) ? model->word : new_scalar(model, opcode);
}

static const struct type *choose_fitting(struct model *model, uint32_t max_scalars) {
    const struct type *type = choose_type(model);
    return type->scalar_count <= max_scalars ? type : model->word;
}

static const struct type *new_array(struct model *model) {
    uint32_t length = chance(model, 10) ? 1 + below(model, 12) : 2 + below(model, 4);
    return sequence_type(model, SpvOpTypeArray, choose_fitting(model, MAX_SCALARS / length), length);
}

static const struct type *new_struct(struct model *model) {
    struct type type = {.opcode = SpvOpTypeStruct, .length = 1 + below(model, 3)};
    for (uint32_t i = 0; i < type.length; i++)
        type.members[i] = choose_fitting(model, MAX_SCALARS / type.length);
    return intern_type(model, type);
}

const struct type *choose_aggregate(struct model *model) {
    for (;;) {
        const struct type *type = choose_type(model);
        if (is_aggregate(type))
            return type;
    }
}

const struct type *choose_array(struct model *model) {
    const struct type *type = choose_aggregate(model);
    return type->opcode == SpvOpTypeArray ? type : new_array(model);
}

/* A program keeps to a few types, so that its values meet. */
static void choose_palette(struct model *model) {
    model->palette[model->palette_count++] = model->word;
    const struct type *scalar = new_scalar(model, chance(model, 50) ? SpvOpTypeFloat : SpvOpTypeInt);
    model->palette[model->palette_count++] = scalar;
    if (chance(model, 50))
        scalar = new_scalar(model, chance(model, 50) ? SpvOpTypeFloat : SpvOpTypeInt);
    const struct type *vector = sequence_type(model, SpvOpTypeVector, scalar, 2 + below(model, 3));
    model->palette[model->palette_count++] = scalar;
    model->palette[model->palette_count++] = vector;
    if (scalar->opcode == SpvOpTypeFloat && chance(model, 40))
        model->palette[model->palette_count++] =
            sequence_type(model, SpvOpTypeMatrix, vector, 2 + below(model, 2));
    for (uint32_t i = 0, count = 1 + below(model, 3); i < count; i++) {
        const struct type *aggregate = i == 0 || chance(model, 30) ? new_array(model) : new_struct(model);
        model->palette[model->palette_count++] = aggregate;
    }
    if (chance(model, 60))
        return;
    uint32_t length = MAX_MEMBERS - below(model, 4);
    const struct type *row = sequence_type(model, SpvOpTypeVector, model->word, 2 + below(model, 3));
    model->palette[model->palette_count++] = model->long_array =
        sequence_type(model, SpvOpTypeArray, model->word, length);
    model->palette[model->palette_count++] = model->rows =
        sequence_type(model, SpvOpTypeArray, row, (length + row->length - 1) / row->length);
}

void choose_program_shape(struct model *model) {
    static const enum stage stages[] = {STAGE_SINGLE,   STAGE_SINGLE, STAGE_SINGLE,    STAGE_SINGLE,
                                        STAGE_SINGLE,   STAGE_SINGLE, STAGE_WORKGROUP, STAGE_FRAGMENT,
                                        STAGE_FRAGMENT, STAGE_VERTEX};
    static const uint32_t versions[] = {0x10000, SPV_VERSION_1_3, SPV_VERSION_1_4, SPV_VERSION_1_5};
    static const uint32_t constant_percents[] = {10, 20, 30, 60};
    model->stage = model->recipe->for_driver ? STAGE_SINGLE : ONE_OF(model, stages);
    model->version = ONE_OF(model, versions);
    if (model->stage == STAGE_WORKGROUP && model->version < SPV_VERSION_1_3)
        model->version = SPV_VERSION_1_3;
    model->constant_percent = ONE_OF(model, constant_percents);
    model->next_id = 1;
    model->repeats = 1;
    model->boolean = scalar_type(model, SpvOpTypeBool, 0, false);
    model->word = scalar_type(model, SpvOpTypeInt, 32, false);
    model->single = scalar_type(model, SpvOpTypeFloat, 32, false);
    choose_palette(model);
}

const struct type *choose_part_type(struct model *model, const struct type *whole) {
    while (whole->is_block || whole->opcode == SpvOpTypeRuntimeArray || (whole->length && chance(model, 70)))
        whole = part_of(whole, below(model, whole->length));
    return whole->plain;
}

static bool contains(const struct type *whole, const struct type *part) {
    bool found = whole->plain == part;
    for (uint32_t i = 0; !found && i < (whole->element ? 1 : whole->length); i++)
        found = contains(part_of(whole, i), part);
    return found;
}

uint32_t choose_member(struct model *model, const struct type *whole, const struct type *part) {
    for (;;) {
        uint32_t index = below(model, whole->length);
        if (contains(whole->members[index], part))
            return index;
    }
}

const struct value *remember(struct model *model, struct value value) {
    value.outer = model->scope;
    value.depth = model->scope ? model->scope->depth + 1 : 1;
    value.key = draw(model);
    return model->scope = job_copy(model->job, &value, 1, sizeof value);
}

static bool fits(const struct value *value, const struct wanted *wanted) {
    return (value->storage_class != NOT_A_POINTER) == wanted->pointer &&
           (!wanted->type || value->type == wanted->type) && (!wanted->writable || value->is_writable) &&
           (!wanted->variable || value->is_variable) && (!wanted->repeatable || value->definition) &&
           (!wanted->max_bound || (value->bound && value->bound <= wanted->max_bound)) &&
           (!wanted->containing || contains(value->type, wanted->containing));
}

const struct value *choose_value(struct model *model, struct wanted wanted) {
    uint64_t salt = draw(model);
    const struct value *favourite = model->focus[below(model, COUNT_OF(model->focus))];
    if (chance(model, 60) && favourite && !wanted.newer_than && fits(favourite, &wanted))
        return favourite;
    const struct value *best = NULL;
    for (const struct value *value = model->scope; value && value != wanted.newer_than; value = value->outer)
        if (fits(value, &wanted) && (!best || scramble(salt, value->key) > scramble(salt, best->key)))
            best = value;
    return best;
}

const struct function *choose_function(struct model *model, const struct type *result) {
    uint64_t salt = draw(model);
    const struct function *best = NULL;
    for (const struct function *function = model->functions;
         function < model->functions + model->function_count; function++)
        if ((!result || function->result == result) &&
            model->cost + model->repeats * function->cost < MAX_COST &&
            (!best || scramble(salt, function->key) > scramble(salt, best->key)))
            best = function;
    if (best)
        model->cost += model->repeats * best->cost;
    return best;
}

struct function *begin_function(struct model *model) {
    struct function *function = model->function = &model->functions[model->function_count];
    *function = (struct function){.key = draw(model), .id = model->next_id++};
    if (chance(model, 70))
        function->result = chance(model, 15) ? model->boolean : choose_type(model);
    function->parameter_count = below(model, MAX_PARAMETERS + 1);
    const struct type *type = NULL;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (!type || chance(model, 60))
            type = chance(model, 30) ? choose_aggregate(model) : choose_type(model);
        bool is_pointer = chance(model, 60);
        function->parameters[i] =
            (struct value){.id = model->next_id++,
                           .type = type,
                           .storage_class = is_pointer ? SpvStorageClassFunction : NOT_A_POINTER,
                           .is_writable = is_pointer && chance(model, 65),
                           .is_variable = is_pointer};
    }
    return function;
}

void end_function(struct model *model) {
    model->function->cost = model->cost + 1;
    model->function = NULL;
    model->focus[0] = model->focus[1] = NULL;
    model->cost = 0;
    model->function_count++;
}
