/* Expressions: composites, selections, calls, and the values and memory that they start from. */
#include "generator/spirv/writer.h"

/* Appends the literal indices that lead from `whole` down to `part`, and returns the new count. */
static uint32_t choose_path(struct model *model, const struct type *whole, const struct type *part,
                            uint32_t *words, uint32_t count) {
    for (; whole != part; whole = part_of(whole, words[count++]))
        words[count] = whole->element ? below(model, whole->length) : choose_member(model, whole, part);
    return count;
}

static uint32_t extraction(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    const struct value *known = choose_value(model, (struct wanted){.containing = type});
    const struct type *whole = known ? known->type : type;
    uint32_t words[MAX_MEMBERS];
    if (whole != type) {
        words[0] = chance(model, 50) ? known->id : expression(writer, whole, depth + 1);
    } else if (!type->length) {
        whole = sequence_type(model, SpvOpTypeVector, type, 2 + below(model, 3));
        words[0] = expression(writer, whole, depth + 1);
    } else {
        return result(writer, SpvOpCopyObject, type, WORDS(expression(writer, type, depth)));
    }
    if (whole->opcode == SpvOpTypeVector && chance(model, 20))
        return result(writer, SpvOpVectorExtractDynamic, type,
                      WORDS(words[0], index_below(writer, whole->length)));
    return result(writer, SpvOpCompositeExtract, type, choose_path(model, whole, type, words, 1), words);
}

static uint32_t insertion(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    uint32_t value = expression(writer, type, depth);
    if (type->opcode == SpvOpTypeVector && chance(model, 20))
        return result(
            writer, SpvOpVectorInsertDynamic, type,
            WORDS(value, expression(writer, type->element, depth), index_below(writer, type->length)));
    do {
        const struct type *part = choose_part_type(model, part_of(type, below(model, type->length)));
        uint32_t words[MAX_MEMBERS] = {expression(writer, part, depth), value};
        value = result(writer, SpvOpCompositeInsert, type, choose_path(model, type, part, words, 2), words);
    } while (chance(model, 40));
    return value;
}

/* Part by part: of anything, or of another value's parts, mostly in their own places. */
static uint32_t construction(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    uint32_t source = chance(model, 35) ? expression(writer, type, depth) : 0;
    uint32_t inserted = chance(model, 20) ? intern(writer, SpvOpUndef, type_id(writer, type), 0, NULL) : 0;
    uint32_t parts[MAX_MEMBERS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->length; i++) {
        const struct type *part = part_of(type, i);
        if (type->opcode == SpvOpTypeVector && !source && !inserted && type->length > 2 &&
            i + 1 < type->length && chance(model, 30)) {
            part = sequence_type(model, SpvOpTypeVector, part, 2);
            i++;
        }
        uint32_t from = type->element && chance(model, 15) ? below(model, type->length) : i;
        parts[count++] = source && chance(model, 90)
                             ? result(writer, SpvOpCompositeExtract, part, WORDS(source, from))
                             : expression(writer, part, type->scalar_count > 4 ? 0 : depth);
        if (inserted)
            inserted = result(writer, SpvOpCompositeInsert, type, WORDS(parts[i], inserted, i));
    }
    return inserted ? inserted : result(writer, SpvOpCompositeConstruct, type, count, parts);
}

static uint32_t shuffle(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    uint32_t words[2 + 4];
    uint32_t components = 0;
    for (uint32_t i = 0; i < 2; i++) {
        const struct type *source =
            chance(model, 60) ? type
                              : sequence_type(model, SpvOpTypeVector, type->element, 2 + below(model, 3));
        bool repeats = i && chance(model, 40);
        words[i] = repeats ? words[0] : expression(writer, source, depth + chance(model, 30));
        components += repeats ? components : source->length;
    }
    bool mostly_in_place = chance(model, 30);
    for (uint32_t i = 0; i < type->length; i++)
        words[2 + i] = mostly_in_place && chance(model, 85) ? i : below(model, components);
    if (chance(model, 90))
        return result(writer, SpvOpVectorShuffle, type, 2 + type->length, words);
    uint32_t hole = below(model, type->length); /* left undefined, then filled */
    words[2 + hole] = UINT32_MAX;
    uint32_t partial = result(writer, SpvOpVectorShuffle, type, 2 + type->length, words);
    return result(writer, SpvOpCompositeInsert, type,
                  WORDS(expression(writer, type->element, 0), partial, hole));
}

static uint32_t selection(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    bool by_component =
        type->opcode == SpvOpTypeVector && (model->version < SPV_VERSION_1_4 || chance(model, 50));
    if (type->length && !by_component && model->version < SPV_VERSION_1_4)
        return construction(writer, type, depth);
    uint32_t test =
        expression(writer, by_component ? shaped_like(model, type, model->boolean) : model->boolean, 1);
    uint32_t first = expression(writer, type, depth);
    return result(writer, SpvOpSelect, type,
                  WORDS(test, first, chance(model, 10) ? first : expression(writer, type, depth)));
}

static uint32_t subgroup_operation(struct writer *writer, const struct type *type, uint32_t depth) {
    uint32_t scope = word_constant(writer, SpvScopeSubgroup);
    uint32_t value = expression(writer, type, depth);
    if (chance(writer->model, 30))
        return result(writer, SpvOpGroupNonUniformBroadcastFirst, type, WORDS(scope, value));
    return result(writer, SpvOpGroupNonUniformIAdd, type, WORDS(scope, SpvGroupOperationReduce, value));
}

static uint32_t operation(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    uint32_t kind = below(model, 100);
    const struct function *function = kind < 8 ? choose_function(model, type) : NULL;
    if (function)
        return call(writer, function);
    if (kind < 25 && model->stage == STAGE_WORKGROUP && type == model->word)
        return subgroup_operation(writer, type, depth);
    if (kind >= 92)
        return selection(writer, type, depth);
    if (kind >= 82)
        return extraction(writer, type, depth);
    if (type->opcode == SpvOpTypeVector && kind >= 68)
        return shuffle(writer, type, depth);
    if (is_aggregate(type) || (type->length && kind >= 45))
        return chance(model, 50) ? construction(writer, type, depth) : insertion(writer, type, depth);
    return arithmetic(writer, type, depth);
}

/* An earlier instruction again, which may or may not still give the same value. */
static uint32_t repetition(struct writer *writer, const struct value *earlier) {
    struct spv_module body = {writer->body.items, writer->body.count, writer->model->version, SPV_MAX_BOUND};
    struct spv_inst inst = spv_inst_at(writer->model->job, &body, earlier->definition);
    uint32_t words[MAX_MEMBERS];
    memcpy(words, inst.operands, inst.operand_count * sizeof *words);
    bool may_swap = (inst.opcode >= SpvOpIAdd && inst.opcode <= SpvOpFMul) ||
                    (inst.opcode >= SpvOpIEqual && inst.opcode <= SpvOpFUnordGreaterThanEqual);
    if (may_swap && chance(writer->model, 40))
        return emit_raw(writer, inst.opcode, inst.type, WORDS(words[1], words[0]));
    return emit_raw(writer, inst.opcode, inst.type, inst.operand_count, words);
}

uint32_t existing_value(struct writer *writer, const struct type *type) {
    const struct value *known = choose_value(writer->model, (struct wanted){.type = type});
    return known && !chance(writer->model, writer->model->constant_percent) ? known->id
                                                                            : choose_constant(writer, type);
}

static uint32_t leaf(struct writer *writer, const struct type *type) {
    struct model *model = writer->model;
    uint32_t kind = below(model, 100);
    if (chance(model, model->constant_percent))
        return choose_constant(writer, type);
    const struct value *known = choose_value(model, (struct wanted){.type = type, .repeatable = kind < 15});
    const struct value *place = choose_value(model, (struct wanted){.pointer = true, .containing = type});
    if (known && (kind < 50 || !place))
        return kind < 15 ? repetition(writer, known) : known->id;
    if (place)
        return read_from(writer, pointer_to_part(writer, *place, type));
    if (!type->length && type != model->boolean)
        return convert(writer, type, model->word, leaf(writer, model->word));
    return choose_constant(writer, type);
}

const struct value *remember_result(struct writer *writer, uint32_t id, const struct type *type) {
    struct value value = {.id = id, .type = type, .storage_class = NOT_A_POINTER};
    if (writer->last_instruction) {
        struct spv_module body = {writer->body.items, writer->body.count, writer->model->version,
                                  SPV_MAX_BOUND};
        struct spv_inst last = spv_inst_at(writer->model->job, &body, writer->last_instruction);
        if (last.result == id && last.opcode != SpvOpPhi && last.opcode != SpvOpFunctionCall)
            value.definition = writer->last_instruction;
    }
    return remember(writer->model, value);
}

uint32_t expression(struct writer *writer, const struct type *type, uint32_t depth) {
    struct model *model = writer->model;
    struct node parent;
    uint32_t id;
    if (enter_node(model, NEXT_CHILD, &parent)) {
        uint32_t body_before = writer->body.count;
        id = depth && chance(model, 75) && is_kept(model) ? operation(writer, type, depth - 1)
                                                          : leaf(writer, type);
        if (writer->body.count != body_before)
            remember_result(writer, id, type);
    } else {
        id = constant(writer, type, model->node.key % 4);
    }
    model->node = parent;
    return id;
}

uint32_t condition(struct writer *writer) {
    struct model *model = writer->model;
    if (chance(model, 60))
        return expression(writer, model->boolean, 1 + chance(model, 20));
    uint32_t bit =
        result(writer, SpvOpBitwiseAnd, model->word,
               WORDS(expression(writer, model->word, 0), word_constant(writer, 1U << below(model, 2))));
    uint32_t id = result(writer, SpvOpINotEqual, model->boolean, WORDS(bit, word_constant(writer, 0)));
    return remember_result(writer, id, model->boolean)->id;
}

uint32_t index_below(struct writer *writer, uint32_t length) {
    struct model *model = writer->model;
    const struct value *bounded = choose_value(model, (struct wanted){.max_bound = length});
    const struct value *small =
        choose_value(model, (struct wanted){.type = model->word, .max_bound = UINT32_MAX});
    uint32_t kind = below(model, 100);
    if (bounded && kind < 45)
        return bounded->id;
    if (bounded && kind < 55)
        return result(writer, SpvOpISub, bounded->type,
                      WORDS(constant(writer, bounded->type, length - 1), bounded->id));
    if (chance(model, 55) || !is_kept(model))
        return constant(writer, choose_scalar(model, SpvOpTypeInt), below(model, length));
    uint32_t any = small && chance(model, 30) ? small->id : expression(writer, model->word, 0);
    uint32_t id =
        chance(model, 80)
            ? result(writer, SpvOpUMod, model->word, WORDS(any, word_constant(writer, length)))
            : extended(writer, GLSLstd450UMin, model->word, WORDS(any, word_constant(writer, length - 1)));
    return remember(
               model,
               (struct value){.id = id, .type = model->word, .storage_class = NOT_A_POINTER, .bound = length})
        ->id;
}

static uint32_t digest_scalar(struct writer *writer, uint32_t id, const struct type *type) {
    struct model *model = writer->model;
    if (type == model->boolean)
        return result(writer, SpvOpSelect, model->word,
                      WORDS(id, word_constant(writer, 5), word_constant(writer, 9)));
    if (type->opcode == SpvOpTypeFloat) {
        const struct type *bits = scalar_type(model, SpvOpTypeInt, type->width, false);
        return digest_scalar(writer, result(writer, SpvOpBitcast, bits, WORDS(without_nan(writer, id, type))),
                             bits);
    }
    if (type->width == 64) {
        uint32_t high = result(writer, SpvOpShiftRightLogical, type, WORDS(id, word_constant(writer, 32)));
        id = result(writer, SpvOpIAdd, type,
                    WORDS(id, result(writer, SpvOpIMul, type, WORDS(high, constant(writer, type, 3)))));
    }
    return convert(writer, model->word, type, id);
}

void observe(struct writer *writer, uint32_t id, const struct type *type) {
    struct model *model = writer->model;
    uint32_t sum = read_from(writer, writer->checksum);
    uint32_t first = type->length ? below(model, type->length) : 0;
    for (uint32_t i = 0; i < type->scalar_count && i < 3; i++) {
        uint32_t words[MAX_MEMBERS] = {id};
        uint32_t count = 1;
        const struct type *part = type;
        for (; part->length; part = part_of(part, words[count++]))
            words[count] = count == 1 ? (first + i) % part->length : below(model, part->length);
        uint32_t scalar = count > 1 ? result(writer, SpvOpCompositeExtract, part, count, words) : id;
        sum = result(writer, SpvOpIMul, model->word, WORDS(sum, word_constant(writer, 0x01000193)));
        sum = result(writer, SpvOpIAdd, model->word, WORDS(sum, digest_scalar(writer, scalar, part)));
        if (part->opcode == SpvOpTypeFloat) /* or two wrong signs would cancel */
            sum = result(writer, SpvOpBitReverse, model->word, WORDS(sum));
    }
    write_to(writer, writer->checksum, sum);
}
