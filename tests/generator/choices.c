/* Random choices: the tree of streams, constants worth trying, and loop counters that are sure to end. */
#include "generator/model.h"

uint64_t scramble(uint64_t a, uint64_t b) {
    uint64_t bits = (a ^ a >> 31) * UINT64_C(0x9e3779b97f4a7c15) + b + 1;
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t draw(struct model *model) {
    return scramble(~model->node.key, model->node.draws++);
}

uint32_t below(struct model *model, uint32_t limit) {
    return (uint32_t)(draw(model) % limit);
}

bool chance(struct model *model, uint32_t percent) {
    return below(model, 100) < percent;
}

bool enter_node(struct model *model, enum child child, struct node *parent) {
    uint64_t key = scramble(model->node.key, child == NEXT_CHILD ? model->node.children++ : child);
    *parent = model->node;
    model->node = (struct node){.key = key};
    for (uint32_t i = 0; i < model->recipe->cut_count; i++)
        if (model->recipe->cut[i] == key)
            return false;
    VECTOR_PUSH(model->job, model->program->nodes, key);
    return true;
}

bool is_kept(struct model *model) {
    struct node parent;
    bool kept = enter_node(model, NEXT_CHILD, &parent);
    model->node = parent;
    return kept;
}

bool has_feature(struct model *model, uint32_t percent) {
    bool is_drawn = chance(model, percent);
    return is_kept(model) && is_drawn;
}

void make_some(struct model *model, uint32_t most, uint32_t percent,
               void (*make)(void *context, uint32_t index), void *context) {
    for (uint32_t i = 0; i < most; i++) {
        struct node parent;
        if (enter_node(model, NEXT_CHILD, &parent) && chance(model, percent))
            make(context, i);
        model->node = parent;
    }
}

uint32_t choose_statement_count(struct model *model, uint32_t budget) {
    return 1 + below(model, budget < 4 ? budget + !budget : 4);
}

uint32_t take_share(struct model *model, uint32_t *budget, uint32_t left) {
    uint32_t share = left == 1 ? *budget : 1 + below(model, *budget - (left - 1));
    *budget -= share;
    return share;
}

static uint64_t mask_of(uint32_t width) {
    return UINT64_MAX >> (64 - width);
}

static uint64_t choose_float_bits(struct model *model, uint32_t width) {
    uint32_t fraction_bits = width == 16 ? 10 : width == 32 ? 23 : 52;
    uint64_t unit = UINT64_C(1) << fraction_bits;
    uint64_t infinity = mask_of(width - 1) - (unit - 1);
    uint64_t one = (infinity >> 1) & infinity;
    uint64_t sign = (uint64_t)chance(model, 30) << (width - 1);
    const uint64_t common[] = {0, 0, one, one, one + unit, one - unit, one + unit + unit / 2, one + 2 * unit};
    const uint64_t extreme[] = {1, unit, infinity - 1, infinity, infinity | unit / 2, one + 1, one - 1};
    uint32_t kind = below(model, 100);
    if (kind < 50)
        return sign | ONE_OF(model, common);
    if (kind < 57)
        return sign | ONE_OF(model, extreme);
    return sign | (one - 3 * unit + draw(model) % (10 * unit));
}

uint64_t choose_bits(struct model *model, const struct type *scalar) {
    if (scalar->opcode == SpvOpTypeFloat)
        return choose_float_bits(model, scalar->width);
    if (scalar->opcode == SpvOpTypeBool)
        return below(model, 2);
    uint64_t power = UINT64_C(1) << below(model, scalar->width);
    uint64_t lowest = UINT64_C(1) << (scalar->width - 1);
    uint64_t small = below(model, 9);
    uint64_t noise = draw(model);
    const uint64_t choices[] = {0,     0,         1,      1,          UINT64_MAX, UINT64_MAX, small, small,
                                power, power - 1, lowest, lowest - 1, 0 - small,  noise,      noise};
    return ONE_OF(model, choices) & mask_of(scalar->width);
}

void choose_spec_value(struct model *model, uint32_t id, const struct type *scalar) {
    struct program *program = model->program;
    uint32_t size = scalar->opcode == SpvOpTypeBool ? sizeof(uint32_t) : scalar->width / 8;
    if (chance(model, 75))
        program->spec_values[program->spec_value_count++] =
            (vkhone_spec_value){id, size, choose_bits(model, scalar)};
}

static uint64_t advance(const struct counter *counter, uint64_t value, uint32_t width) {
    switch (counter->step_opcode) {
    case SpvOpIAdd:
        return (value + counter->step) & mask_of(width);
    case SpvOpISub:
        return (value - counter->step) & mask_of(width);
    case SpvOpIMul:
        return (value * counter->step) & mask_of(width);
    case SpvOpShiftLeftLogical:
        return (value << counter->step) & mask_of(width);
    default:
        return value >> counter->step;
    }
}

/* clang-format off */
static bool goes_on(const struct counter *counter, uint64_t value, uint32_t width) {
    uint64_t sign = UINT64_C(1) << (width - 1);
    switch (counter->comparison) {
    case SpvOpULessThan:         return value < counter->limit;
    case SpvOpULessThanEqual:    return value <= counter->limit;
    case SpvOpUGreaterThan:      return value > counter->limit;
    case SpvOpUGreaterThanEqual: return value >= counter->limit;
    case SpvOpSLessThan:         return (value ^ sign) < (counter->limit ^ sign);
    case SpvOpSLessThanEqual:    return (value ^ sign) <= (counter->limit ^ sign);
    case SpvOpSGreaterThan:      return (value ^ sign) > (counter->limit ^ sign);
    case SpvOpSGreaterThanEqual: return (value ^ sign) >= (counter->limit ^ sign);
    default:                     return value != counter->limit;
    }
}
/* clang-format on */

/* Runs the loop, to learn its trips and bound. Returns false unless it makes `trips` of them. */
static bool try_counter(struct counter *counter, uint32_t width, uint32_t trips, bool tests_first) {
    uint64_t value = counter->start;
    uint64_t highest = 0;
    for (counter->trips = 0; (!tests_first && !counter->trips) || goes_on(counter, value, width);) {
        if (++counter->trips > trips)
            return false;
        highest = value > highest ? value : highest;
        value = advance(counter, value, width);
    }
    counter->bound = highest < 64 ? (uint32_t)highest + 1 : 0;
    return counter->trips == trips;
}

static struct counter choose_steps(struct model *model, uint32_t width, uint32_t trips) {
    static const uint32_t opcodes[] = {SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpShiftLeftLogical,
                                       SpvOpShiftRightLogical};
    uint64_t mask = mask_of(width);
    switch (below(model, 10)) {
    case 0:
        return (struct counter){.start = (trips - UINT64_C(1)) & mask, .step = 1, .step_opcode = SpvOpISub};
    case 1:
        return (struct counter){
            .start = (trips - UINT64_C(1)) & mask, .step = mask, .step_opcode = SpvOpIAdd};
    case 2:
        return (struct counter){.start = 1U << trips >> 1, .step = 1, .step_opcode = SpvOpShiftRightLogical};
    case 3:
    case 4: {
        const uint64_t starts[] = {1, 1, 2, 5, mask - 2, mask / 2 - 1, mask / 2 + 2};
        return (struct counter){.start = ONE_OF(model, starts),
                                .step = 1 + below(model, 3),
                                .step_opcode = ONE_OF(model, opcodes)};
    }
    default:
        return (struct counter){.step = 1, .step_opcode = SpvOpIAdd};
    }
}

struct counter choose_counter(struct model *model, uint32_t width, uint32_t trips, bool tests_first) {
    static const uint32_t comparisons[] = {SpvOpULessThan,    SpvOpULessThanEqual,    SpvOpUGreaterThan,
                                           SpvOpSLessThan,    SpvOpUGreaterThanEqual, SpvOpSLessThanEqual,
                                           SpvOpSGreaterThan, SpvOpSGreaterThanEqual, SpvOpINotEqual};
    trips += !trips && !tests_first;
    for (;;) {
        struct counter counter = choose_steps(model, width, trips);
        uint64_t end = counter.start;
        for (uint32_t i = 0; i < trips; i++)
            end = advance(&counter, end, width);
        for (uint32_t attempt = 0; attempt < 16; attempt++) {
            counter.comparison = ONE_OF(model, comparisons);
            counter.limit = (end + below(model, 3) - 1) & mask_of(width);
            if (try_counter(&counter, width, trips, tests_first))
                return counter;
        }
    }
}

void program_fill_buffer(uint32_t buffer[PROGRAM_BUFFER_WORDS], uint64_t seed) {
    static const struct type integer = {.opcode = SpvOpTypeInt, .width = 32};
    static const struct type single = {.opcode = SpvOpTypeFloat, .width = 32};
    struct model model = {.node.key = seed};
    for (uint32_t i = 0; i < PROGRAM_BUFFER_WORDS; i++)
        buffer[i] =
            (uint32_t)(chance(&model, 40) ? draw(&model)
                                          : choose_bits(&model, chance(&model, 60) ? &integer : &single));
}
