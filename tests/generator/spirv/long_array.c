/* What is done with an array that is too long for selects, and the near misses of each pattern. */
#include "generator/spirv/writer.h"

static uint32_t with_constant(struct writer *writer, uint32_t opcode, uint32_t value, uint32_t bits) {
    return result(writer, opcode, writer->model->word, WORDS(value, word_constant(writer, bits)));
}

static void observe_element(struct writer *writer, const struct value *array, uint32_t index) {
    observe(writer, read_from(writer, pointer_to_element(writer, *array, index)), array->type->element);
}

/* The place of a value of `type`, by choice in the inputs, which may be push constants. */
static struct value choose_source(struct writer *writer, const struct type *type) {
    struct model *model = writer->model;
    const struct value *whole = choose_value(model, (struct wanted){.pointer = true, .containing = type});
    bool takes_inputs = chance(model, 30) && writer->inputs.id != writer->buffer.id;
    return pointer_to_part(writer, takes_inputs ? writer->inputs : *whole, type);
}

static void maybe_overwrite(struct writer *writer, struct value source) {
    if (has_feature(writer->model, 20) && source.is_writable)
        write_to(writer, source, choose_constant(writer, source.type->plain));
}

static uint32_t table_or_copy(struct writer *writer, const struct type *type) {
    if (chance(writer->model, 30))
        return choose_constant(writer, type);
    struct value source = choose_source(writer, type);
    uint32_t value = read_from(writer, source);
    maybe_overwrite(writer, source);
    return value;
}

/* array[i] = rows[i / 4][i % 4], perhaps with the components in another order. */
static void unpack_element(struct writer *writer, const struct value *array, uint32_t counter) {
    struct model *model = writer->model;
    uint32_t width = model->rows->element->length;
    uint32_t lane =
        chance(model, 70) ? counter : with_constant(writer, SpvOpIMul, counter, 1 + below(model, 3));
    struct value row =
        pointer_to_element(writer, *model->focus[1], with_constant(writer, SpvOpUDiv, counter, width));
    write_to(
        writer, pointer_to_element(writer, *array, counter),
        read_from(writer, pointer_to_element(writer, row, with_constant(writer, SpvOpUMod, lane, width))));
}

/* In order or backwards, and perhaps with a second store that spoils it. */
static void copy_element(struct writer *writer, const struct value *array, uint32_t counter) {
    struct model *model = writer->model;
    uint32_t last = word_constant(writer, array->type->length - 1);
    uint32_t from =
        chance(model, 70) ? counter : result(writer, SpvOpISub, model->word, WORDS(last, counter));
    write_to(writer, pointer_to_element(writer, *array, counter),
             read_from(writer, pointer_to_element(writer, *model->focus[1], from)));
    if (has_feature(model, 10))
        write_to(writer, pointer_to_member(writer, *array, 0), counter);
}

/* Copies or unpacks the elements from `start` up to `limit`, which are as in a loop's purpose. */
static void copy_by_loop(struct writer *writer, const struct value *array, uint32_t start, uint32_t limit) {
    struct model *model = writer->model;
    const struct value *outer_focus = model->focus[1];
    bool unpacks = chance(model, 50);
    struct value source = choose_source(writer, unpacks ? model->rows : array->type);
    model->focus[1] = remember(model, source);
    loop(writer,
         (struct loop_purpose){.trips = array->type->length,
                               .start = start,
                               .limit = limit,
                               .array = array,
                               .work = unpacks ? unpack_element : copy_element,
                               .fills = true},
         0);
    maybe_overwrite(writer, source);
    model->focus[1] = outer_focus;
}

static uint32_t some_length(struct writer *writer, const struct value *array) {
    uint32_t last =
        with_constant(writer, SpvOpUMod, expression(writer, writer->model->word, 0), array->type->length);
    return with_constant(writer, SpvOpIAdd, last, 1);
}

/* Over an array that has contents already. */
static void copy_again(struct writer *writer, const struct value *array) {
    struct model *model = writer->model;
    uint32_t limit = chance(model, 40) ? some_length(writer, array)
                                       : word_constant(writer, array->type->length - 4 * chance(model, 25));
    copy_by_loop(writer, array, word_constant(writer, 3 * chance(model, 25)), limit);
}

/* Only the start of the array is ever written, and only that is read. */
static void fill_in_part(struct writer *writer) {
    struct model *model = writer->model;
    struct value array = new_variable(writer, SpvStorageClassFunction, model->long_array, 0);
    uint32_t limit = some_length(writer, &array);
    copy_by_loop(writer, &array, 0, limit);
    uint32_t index = result(writer, SpvOpUMod, model->word, WORDS(expression(writer, model->word, 0), limit));
    observe_element(writer, &array, index);
}

static void copy_components(struct writer *writer, const struct value *rows, uint32_t counter) {
    struct value from = pointer_to_element(writer, *writer->model->focus[1], counter);
    struct value to = pointer_to_element(writer, *rows, counter);
    for (uint32_t i = 0, width = to.type->length, turn = below(writer->model, 2); i < width; i++)
        write_to(writer, pointer_to_member(writer, to, i),
                 read_from(writer, pointer_to_member(writer, from, (i + turn) % width)));
}

/* Each element is stored in parts, and read whole. */
static void fill_by_components(struct writer *writer) {
    struct model *model = writer->model;
    uint32_t length = model->rows->length;
    struct value rows = new_variable(writer, SpvStorageClassFunction, model->rows, 0);
    model->focus[1] = remember(model, choose_source(writer, rows.type));
    loop(writer,
         (struct loop_purpose){.trips = length,
                               .limit = word_constant(writer, length),
                               .array = &rows,
                               .work = copy_components,
                               .fills = true},
         0);
    observe_element(writer, &rows, index_below(writer, length));
}

/* An arm stores, chooses again, or leaves the array as it was. */
static void choose_contents(struct writer *writer, const struct value *array, uint32_t depth) {
    struct model *model = writer->model;
    uint32_t test = condition(writer);
    if (chance(model, 30))
        test = result(writer, SpvOpLogicalNot, model->boolean, WORDS(test));
    if (model->version >= SPV_VERSION_1_4 && chance(model, 30)) {
        uint32_t first = chance(model, 30) ? read_from(writer, *array) : table_or_copy(writer, array->type);
        uint32_t second = table_or_copy(writer, array->type);
        write_to(writer, *array, result(writer, SpvOpSelect, array->type, WORDS(test, first, second)));
        return;
    }
    struct join arms[] = {new_join(writer), new_join(writer)};
    struct join merge = new_join(writer);
    emit(writer, SpvOpSelectionMerge, WORDS(merge.label, SpvSelectionControlNoneMask));
    branch_if(writer, test, &arms[0], &arms[1]);
    for (uint32_t i = 0; i < COUNT_OF(arms); i++) {
        open_join(writer, &arms[i]);
        if (depth && has_feature(model, 10))
            choose_contents(writer, array, depth - 1);
        else if (has_feature(model, 10))
            copy_again(writer, array);
        else if (has_feature(model, 80))
            scatter(writer, *array, table_or_copy(writer, array->type), array->type);
        if (chance(model, 15))
            statements(writer, FIRST_BODY + i, 0);
        branch(writer, &merge);
    }
    open_join(writer, &merge);
}

/* The whole array is filled anew in one arm, and read where the arms have met. */
static void refill_in_arm(struct writer *writer) {
    struct model *model = writer->model;
    const struct type *type = model->long_array;
    struct value array = new_variable(writer, SpvStorageClassFunction, type, 0);
    write_to(writer, array, table_or_copy(writer, type));
    uint32_t test = condition(writer);
    struct join arm = new_join(writer), merge = new_join(writer);
    emit(writer, SpvOpSelectionMerge, WORDS(merge.label, SpvSelectionControlNoneMask));
    branch_if(writer, test, &arm, &merge);
    open_join(writer, &arm);
    copy_by_loop(writer, &array, 0, word_constant(writer, type->length));
    branch(writer, &merge);
    open_join(writer, &merge);
    observe_element(writer, &array, index_below(writer, type->length));
}

static void choose_again(struct writer *writer, const struct value *array, uint32_t counter) {
    (void)counter;
    if (chance(writer->model, 50))
        observe_dynamically(writer, *array);
    choose_contents(writer, array, 1);
}

/* What is left of a call with an `inout` struct. The callee changes a counter, or else the array. */
static void pass_in_and_out(struct writer *writer, const struct value *state, uint32_t counter) {
    struct value parameter = new_variable(writer, SpvStorageClassFunction, state->type, 0);
    write_to(writer, parameter, read_from(writer, *state));
    struct value array = pointer_to_member(writer, parameter, 1);
    observe_dynamically(writer, array);
    write_to(writer,
             chance(writer->model, 75)
                 ? pointer_to_member(writer, parameter, 0)
                 : pointer_to_member(writer, array, below(writer->model, array.type->length)),
             with_constant(writer, SpvOpIAdd, counter, 1));
    write_to(writer, *state, read_from(writer, parameter));
}

static void carry_in_struct(struct writer *writer, const struct value *array, uint32_t budget) {
    struct model *model = writer->model;
    const struct type *type = intern_type(
        model, (struct type){.opcode = SpvOpTypeStruct, .length = 2, .members = {model->word, array->type}});
    struct value state = new_variable(writer, SpvStorageClassFunction, type, 0);
    write_to(writer, state,
             result(writer, SpvOpCompositeConstruct, type,
                    WORDS(expression(writer, model->word, 0), read_from(writer, *array))));
    loop(writer,
         (struct loop_purpose){
             .trips = 3, .limit = word_constant(writer, 3), .array = &state, .work = pass_in_and_out},
         budget);
    if (writer->block)
        observe(writer, read_from(writer, state), type);
}

/* The array is a table of indices into another. */
static void update_by_table(struct writer *writer, const struct value *table, uint32_t counter) {
    struct value target = *writer->model->focus[1];
    uint32_t entry = read_from(writer, pointer_to_element(writer, *table, counter));
    struct value element =
        pointer_to_element(writer, target, with_constant(writer, SpvOpUMod, entry, target.type->length));
    observe(writer, read_from(writer, element), element.type);
    write_to(writer, element, counter);
}

static const struct value *private_table(struct writer *writer, const struct value *array) {
    struct model *model = writer->model;
    struct value table =
        new_variable(writer, SpvStorageClassPrivate, array->type, choose_constant(writer, array->type));
    table.is_writable = chance(model, 40);
    model->focus[1] = array;
    maybe_overwrite(writer, table);
    if (has_feature(model, 50))
        loop(writer,
             (struct loop_purpose){.trips = 3,
                                   .limit = word_constant(writer, 3),
                                   .array = &table,
                                   .work = update_by_table,
                                   .fills = true},
             0);
    return remember(model, table);
}

/* A word that is likely to differ from one invocation to the next. */
static uint32_t own_word(struct writer *writer) {
    const struct model *model = writer->model;
    if (writer->varying.id)
        return result(writer, SpvOpBitcast, model->word,
                      WORDS(read_from(writer, pointer_to_member(writer, writer->varying, 0))));
    return writer->invocation.id ? writer->invocation.id : expression(writer, model->word, 0);
}

/* A copy of the inputs. The counter starts or stops apart in each invocation, and may be used after its loop.
 */
static void read_by_counter(struct writer *writer) {
    struct model *model = writer->model;
    struct value array = new_variable(writer, SpvStorageClassFunction, model->long_array, 0);
    write_to(writer, array, read_from(writer, pointer_to_part(writer, writer->inputs, array.type)));
    array.is_writable = false;
    uint32_t own = with_constant(writer, SpvOpUMod, own_word(writer), 7);
    bool starts_apart = chance(model, 40);
    uint32_t last = loop(writer,
                         (struct loop_purpose){.trips = 7,
                                               .start = starts_apart ? own : 0,
                                               .limit = starts_apart ? word_constant(writer, 7) : own,
                                               .array = &array,
                                               .fills = true,
                                               .work = observe_element},
                         0);
    if (has_feature(model, 50))
        observe_element(writer, &array, last);
}

static struct value filled_array(struct writer *writer) {
    struct model *model = writer->model;
    const struct type *type = model->long_array;
    uint32_t kind = below(model, 10);
    struct value array =
        new_variable(writer, SpvStorageClassFunction, type, kind ? 0 : choose_constant(writer, type));
    if (kind >= 4)
        write_to(writer, array, table_or_copy(writer, type));
    else if (kind)
        copy_by_loop(writer, &array, 0, word_constant(writer, type->length));
    if (has_feature(model, kind ? 15 : 100))
        copy_again(writer, &array);
    if (has_feature(model, 8))
        write_to(writer, pointer_to_member(writer, array, below(model, type->length)),
                 expression(writer, model->word, 0));
    return array;
}

void long_array_statement(struct writer *writer, uint32_t budget) {
    struct model *model = writer->model;
    const struct value *outer_focus[] = {model->focus[0], model->focus[1]};
    if (has_feature(model, writer->inputs.storage_class == SpvStorageClassPushConstant ? 50 : 5))
        read_by_counter(writer);
    if (has_feature(model, 15))
        fill_in_part(writer);
    if (has_feature(model, 10))
        fill_by_components(writer);
    if (has_feature(model, 10))
        refill_in_arm(writer);
    struct value local = filled_array(writer);
    uint32_t kind = below(model, 10);
    for (uint32_t i = 0; i < 3; i++)
        if (has_feature(model, kind >= 6 ? 60 : 5))
            choose_contents(writer, &local, 1);
    local.is_writable = chance(model, 10);
    const struct value *array = remember(model, local);
    array = model->focus[0] = kind ? array : private_table(writer, array);
    if (kind == 1)
        carry_in_struct(writer, array, budget);
    else if (kind == 2)
        loop(writer, (struct loop_purpose){.trips = 3, .array = array, .work = choose_again}, budget);
    else
        statements(writer, FIRST_BODY, chance(model, 50) ? budget : 0);
    if (writer->block && is_kept(model))
        observe_dynamically(writer, *array);
    if (writer->block && is_kept(model))
        observe_part(writer, array);
    memcpy(model->focus, outer_focus, sizeof outer_focus);
}
