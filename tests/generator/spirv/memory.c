/*
 * Variables, pointers and calls, and the statements made of them. A pointer comes into scope only once all
 * that it points to has been written, so whatever is read through one is defined.
 */
#include "generator/spirv/writer.h"

struct value new_variable(struct writer *writer, uint32_t storage_class, const struct type *type,
                          uint32_t initializer) {
    struct model *model = writer->model;
    bool is_local = storage_class == SpvStorageClassFunction;
    uint32_t words[] = {pointer_type_id(writer, storage_class, type), new_id(writer), storage_class,
                        initializer};
    put(writer, is_local ? &writer->variables : &writer->globals, SpvOpVariable, initializer ? 4 : 3, words);
    if (writer->has_lines)
        put_named(writer, &writer->names, SpvOpName, WORDS(words[1]), "variable", NULL);
    if (storage_class == SpvStorageClassInput || storage_class == SpvStorageClassOutput ||
        (!is_local && model->version >= SPV_VERSION_1_4))
        VECTOR_PUSH(model->job, writer->interface, words[1]);
    return (struct value){.id = words[1],
                          .type = type,
                          .storage_class = storage_class,
                          .is_writable = true,
                          .is_variable = is_local};
}

static struct value access_chain(struct writer *writer, struct value whole, const struct type *part,
                                 uint32_t count, const uint32_t *words) {
    uint32_t opcode = chance(writer->model, 10) ? SpvOpInBoundsAccessChain : SpvOpAccessChain;
    uint32_t id = emit_raw(writer, opcode, pointer_type_id(writer, whole.storage_class, part), count, words);
    return (struct value){
        .id = id, .type = part, .storage_class = whole.storage_class, .is_writable = whole.is_writable};
}

struct value pointer_to_element(struct writer *writer, struct value whole, uint32_t index) {
    return access_chain(writer, whole, whole.type->element, WORDS(whole.id, index));
}

struct value pointer_to_member(struct writer *writer, struct value whole, uint32_t index) {
    return access_chain(writer, whole, part_of(whole.type, index),
                        WORDS(whole.id, word_constant(writer, index)));
}

struct value pointer_to_part(struct writer *writer, struct value whole, const struct type *part) {
    struct model *model = writer->model;
    if (whole.type->plain == part)
        return whole;
    uint32_t words[MAX_MEMBERS] = {whole.id};
    uint32_t count = 1;
    const struct type *type = whole.type;
    do {
        uint32_t member = type->element ? 0 : choose_member(model, type, part);
        words[count++] = type->element ? index_below(writer, type->length) : word_constant(writer, member);
        type = part_of(type, member);
    } while (type->plain != part && chance(model, 80));
    return pointer_to_part(writer, access_chain(writer, whole, type, count, words), part);
}

/* Between two types that differ at most in layout. */
static uint32_t change_layout(struct writer *writer, uint32_t value, const struct type *from,
                              const struct type *to) {
    if (from == to)
        return value;
    if (writer->model->version >= SPV_VERSION_1_4 && chance(writer->model, 80))
        return result(writer, SpvOpCopyLogical, to, WORDS(value));
    uint32_t parts[MAX_MEMBERS];
    for (uint32_t i = 0; i < to->length; i++)
        parts[i] =
            change_layout(writer, result(writer, SpvOpCompositeExtract, part_of(from, i), WORDS(value, i)),
                          part_of(from, i), part_of(to, i));
    return result(writer, SpvOpCompositeConstruct, to, to->length, parts);
}

static uint32_t widest_scalar(const struct type *type) {
    uint32_t widest = type->width;
    for (uint32_t i = 0; i < type->length; i++) {
        uint32_t width = widest_scalar(part_of(type, i));
        widest = width > widest ? width : widest;
    }
    return widest;
}

/* Appends the memory operands for an access through `pointer`, and returns the new count. */
static uint32_t memory_operands(struct writer *writer, struct value pointer, uint32_t *words,
                                uint32_t count) {
    bool is_reference = pointer.storage_class == SpvStorageClassPhysicalStorageBuffer;
    uint32_t mask = is_reference ? SpvMemoryAccessAlignedMask : 0;
    if ((is_reference || pointer.storage_class == SpvStorageClassStorageBuffer) && chance(writer->model, 3))
        mask |= SpvMemoryAccessVolatileMask;
    if (pointer.storage_class == SpvStorageClassWorkgroup && writer->has_memory_model)
        mask |= SpvMemoryAccessNonPrivatePointerMask;
    if (mask)
        words[count++] = mask;
    if (is_reference)
        words[count++] = widest_scalar(pointer.type) / 8;
    return count;
}

static bool needs_memory_operands(const struct writer *writer, struct value pointer) {
    return pointer.storage_class == SpvStorageClassPhysicalStorageBuffer ||
           (pointer.storage_class == SpvStorageClassWorkgroup && writer->has_memory_model);
}

/* The value keeps the layout of its memory. */
static uint32_t load(struct writer *writer, struct value pointer) {
    uint32_t words[3] = {pointer.id};
    return result(writer, SpvOpLoad, pointer.type, memory_operands(writer, pointer, words, 1), words);
}

uint32_t read_from(struct writer *writer, struct value pointer) {
    return change_layout(writer, load(writer, pointer), pointer.type, pointer.type->plain);
}

void write_to(struct writer *writer, struct value pointer, uint32_t value) {
    uint32_t words[4] = {pointer.id, change_layout(writer, value, pointer.type->plain, pointer.type)};
    emit(writer, SpvOpStore, memory_operands(writer, pointer, words, 2), words);
}

void observe_part(struct writer *writer, const struct value *pointer) {
    const struct type *part = choose_part_type(writer->model, pointer->type);
    observe(writer, read_from(writer, pointer_to_part(writer, *pointer, part)), part);
}

/* Stores a value whole, or part by part. */
void scatter(struct writer *writer, struct value target, uint32_t value, const struct type *type) {
    if (!type->length ||
        (target.type->plain == target.type && type->plain == type && chance(writer->model, 70))) {
        write_to(writer, target, value);
        return;
    }
    for (uint32_t i = 0; i < type->length; i++) {
        const struct type *part = part_of(type, i);
        uint32_t piece = result(writer, SpvOpCompositeExtract, part, WORDS(value, i));
        write_to(writer, pointer_to_member(writer, target, i),
                 change_layout(writer, piece, part, part->plain));
    }
}

/* In each of the ways that compilers write a copy. Parts are sometimes taken from the wrong place. */
void copy(struct writer *writer, struct value target, struct value source) {
    struct model *model = writer->model;
    uint32_t kind = below(model, 10);
    if (kind < 2 && target.type == source.type && !needs_memory_operands(writer, target) &&
        !needs_memory_operands(writer, source)) {
        emit(writer, SpvOpCopyMemory, WORDS(target.id, source.id));
    } else if (kind == 2 && is_aggregate(source.type)) {
        for (uint32_t i = 0; i < source.type->length; i++) {
            uint32_t from = source.type->element && chance(model, 5) ? below(model, source.type->length) : i;
            struct value part = pointer_to_member(writer, source, from);
            copy(writer, pointer_to_member(writer, target, i), part);
        }
    } else if (kind == 3 && is_aggregate(source.type)) {
        scatter(writer, target, load(writer, source), source.type);
    } else {
        write_to(writer, target, read_from(writer, source));
    }
}

static struct value new_local(struct writer *writer, const struct type *type) {
    return new_variable(writer, SpvStorageClassFunction, type, 0);
}

static struct value initialized_local(struct writer *writer, const struct type *type) {
    struct model *model = writer->model;
    if (chance(model, 20))
        return new_variable(writer, SpvStorageClassFunction, type, choose_constant(writer, type));
    struct value local = new_local(writer, type);
    const struct value *source = choose_value(model, (struct wanted){.pointer = true, .containing = type});
    if (source && chance(model, is_aggregate(type) ? 50 : 10))
        copy(writer, local, pointer_to_part(writer, *source, type));
    else
        scatter(writer, local, expression(writer, type, 1), type);
    return local;
}

/* A pointer argument must be a whole variable. Passing one twice is allowed. */
uint32_t call(struct writer *writer, const struct function *function) {
    struct model *model = writer->model;
    uint32_t words[1 + MAX_PARAMETERS] = {function->id};
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const struct value *parameter = &function->parameters[i];
        if (parameter->storage_class == NOT_A_POINTER) {
            words[1 + i] = expression(writer, parameter->type, 1);
            continue;
        }
        if (parameter->storage_class == SpvStorageClassPhysicalStorageBuffer) {
            words[1 + i] = reference(writer);
            continue;
        }
        const struct value *variable = choose_value(model, (struct wanted){.pointer = true,
                                                                           .variable = true,
                                                                           .writable = parameter->is_writable,
                                                                           .type = parameter->type});
        if (!variable || chance(model, 25))
            variable = remember(model, initialized_local(writer, parameter->type));
        words[1 + i] = variable->id;
    }
    return result(writer, SpvOpFunctionCall, function->result, 1 + function->parameter_count, words);
}

void call_statement(struct writer *writer, const struct function *function) {
    uint32_t returned = call(writer, function);
    if (function->result && chance(writer->model, 85))
        observe(writer, remember_result(writer, returned, function->result)->id, function->result);
}

static void update_atomically(struct writer *writer, struct value pointer) {
    static const uint32_t opcodes[] = {SpvOpAtomicIAdd, SpvOpAtomicExchange, SpvOpAtomicUMax, SpvOpAtomicXor};
    struct model *model = writer->model;
    uint32_t old = result(writer, ONE_OF(model, opcodes), pointer.type,
                          WORDS(pointer.id, word_constant(writer, SpvScopeDevice), word_constant(writer, 0),
                                expression(writer, pointer.type, 1)));
    remember_result(writer, old, pointer.type);
}

/* Modf writes through its pointer. Its argument is kept finite. */
static void split_into(struct writer *writer, struct value pointer) {
    struct model *model = writer->model;
    uint32_t small = result(writer, SpvOpConvertUToF, pointer.type, WORDS(index_below(writer, 100)));
    uint32_t fraction = result(writer, SpvOpExtInst, pointer.type,
                               WORDS(writer->glsl_set, GLSLstd450Modf, small, pointer.id));
    remember(model, (struct value){.id = fraction, .type = pointer.type, .storage_class = NOT_A_POINTER});
}

static void assign(struct writer *writer, const struct value *whole) {
    struct model *model = writer->model;
    const struct type *type = choose_part_type(model, whole->type);
    struct value target = pointer_to_part(writer, *whole, type);
    const struct value *source = choose_value(model, (struct wanted){.pointer = true, .containing = type});
    bool in_buffer = target.storage_class == writer->buffer.storage_class ||
                     target.storage_class == SpvStorageClassPhysicalStorageBuffer;
    uint32_t kind = below(model, 100);
    if (kind < 25 && type == model->word && in_buffer)
        update_atomically(writer, target);
    else if (kind < 10 && type->opcode == SpvOpTypeFloat && !in_buffer)
        split_into(writer, target);
    else if (source && kind < (is_aggregate(type) ? 60 : 30))
        copy(writer, target, pointer_to_part(writer, *source, type));
    else
        write_to(writer, target, expression(writer, type, EXPRESSION_DEPTH));
    if (chance(model, 25) && target.id != whole->id)
        remember(model, target);
}

/* A pointer into the buffer that is one of two. */
static void choose_between_pointers(struct writer *writer) {
    struct model *model = writer->model;
    const struct type *type = choose_part_type(model, writer->buffer.type);
    struct value either = pointer_to_part(writer, writer->buffer, type->scalar ? type->scalar : model->word);
    uint32_t other = pointer_to_part(writer, writer->buffer, either.type).id;
    either.id = emit_raw(writer, SpvOpSelect, pointer_type_id(writer, either.storage_class, either.type),
                         WORDS(condition(writer), either.id, other));
    write_to(writer, either, expression(writer, either.type, 0));
    remember(model, either);
}

/* Stores and loads of one place, with a store that may alias it in between. */
static void store_and_reload(struct writer *writer, const struct value *whole) {
    struct model *model = writer->model;
    const struct type *type = choose_part_type(model, whole->type);
    struct value place = pointer_to_part(writer, *whole, type);
    uint32_t loaded = 0;
    for (uint32_t i = 0, count = 3 + below(model, 3); i < count; i++) {
        const struct value *other =
            choose_value(model, (struct wanted){.pointer = true, .writable = true, .containing = type});
        struct value chosen =
            chance(model, 55) ? place
                              : pointer_to_part(writer, other && chance(model, 50) ? *other : *whole, type);
        if (chance(model, 50) && i + 1 < count)
            write_to(writer, chosen, loaded && chance(model, 30) ? loaded : expression(writer, type, 0));
        else
            observe(writer, loaded = read_from(writer, chosen), type);
    }
}

void alias_statement(struct writer *writer, struct value first, struct value second) {
    struct model *model = writer->model;
    const struct type *type = first.type->plain;
    for (uint32_t i = 0, count = 3 + below(model, 3); i < count; i++) {
        struct value chosen = chance(model, 50) ? first : second;
        if (chance(model, 40) && i + 1 < count)
            write_to(writer, chosen, expression(writer, type, 0));
        else
            observe(writer, read_from(writer, chosen), type);
    }
}

void simple_statement(struct writer *writer) {
    struct model *model = writer->model;
    const struct value *target = choose_value(model, (struct wanted){.pointer = true, .writable = true});
    const struct value *source = choose_value(model, (struct wanted){.pointer = true});
    const struct type *type = chance(model, 8) ? model->boolean : choose_type(model);
    uint32_t kind = below(model, 100);
    const struct function *function = kind < 18 ? choose_function(model, NULL) : NULL;
    if (function) {
        call_statement(writer, function);
    } else if (kind < 35 && writer->has_variable_pointers) {
        choose_between_pointers(writer);
    } else if (kind < 50 && target) {
        assign(writer, target);
    } else if (kind < 57 && target) {
        store_and_reload(writer, target);
    } else if (kind < 72) {
        remember(model, initialized_local(writer, type));
    } else if (kind < 80 && source) {
        observe_part(writer, source);
    } else if (kind < 83) {
        low_bits_statement(writer);
    } else if (kind < 90) {
        identity_statement(writer);
    } else {
        uint32_t value = expression(writer, type, EXPRESSION_DEPTH + chance(model, 30));
        if (chance(model, 85))
            observe(writer, value, type);
    }
}

void observe_dynamically(struct writer *writer, struct value whole) {
    if (whole.type->element) {
        const struct type *word = writer->model->word;
        uint32_t any = read_from(writer, pointer_to_part(writer, writer->inputs, word));
        whole = pointer_to_element(
            writer, whole,
            result(writer, SpvOpUMod, word, WORDS(any, word_constant(writer, whole.type->length))));
    }
    observe_part(writer, &whole);
}

/* A local copy of an aggregate. The source is sometimes written between the load and the store. */
static struct value copied_local(struct writer *writer, const struct type *type) {
    struct model *model = writer->model;
    const struct value *whole = choose_value(model, (struct wanted){.pointer = true, .containing = type});
    if (!whole)
        return initialized_local(writer, type);
    struct value local = new_local(writer, type);
    const struct value *source = model->focus[1] = remember(model, pointer_to_part(writer, *whole, type));
    if (source->is_writable && chance(model, 15)) {
        uint32_t value = read_from(writer, *source);
        assign(writer, source);
        write_to(writer, local, value);
    } else {
        copy(writer, local, *source);
    }
    return local;
}

static struct value constant_table(struct writer *writer, const struct type *type) {
    struct value local = new_local(writer, type);
    if (chance(writer->model, 60))
        write_to(writer, local, choose_constant(writer, type));
    else
        for (uint32_t i = 0; i < type->length; i++)
            write_to(writer, pointer_to_member(writer, local, i), choose_constant(writer, part_of(type, i)));
    return local;
}

/* An array whose length is a specialization constant is filled, and read at a dynamic index. */
static void spec_array_statement(struct writer *writer) {
    struct model *model = writer->model;
    struct value array = new_local(writer, intern_type(model, (struct type){.opcode = SpvOpTypeArray,
                                                                            .element = model->word,
                                                                            .length = 4,
                                                                            .has_spec_length = true}));
    loop(writer,
         (struct loop_purpose){.trips = 4, .limit = writer->spec_length, .array = &array, .fills = true}, 0);
    uint32_t index = result(writer, SpvOpUMod, model->word,
                            WORDS(expression(writer, model->word, 0), writer->spec_length));
    observe(writer, read_from(writer, pointer_to_element(writer, array, index)), model->word);
}

/* A local aggregate in a pattern that the array passes look for, then statements that may spoil it. */
void array_statement(struct writer *writer, uint32_t budget) {
    struct model *model = writer->model;
    uint32_t kind = below(model, 10);
    if (kind == 9 && writer->spec_length) {
        spec_array_statement(writer);
        return;
    }
    const struct value *outer_focus[] = {model->focus[0], model->focus[1]};
    const struct type *type = kind < 4 ? choose_aggregate(model) : choose_array(model);
    struct value local = kind < 4   ? copied_local(writer, type)
                         : kind < 6 ? constant_table(writer, type)
                         : kind < 8 ? initialized_local(writer, type)
                                    : new_local(writer, type);
    if (kind >= 8)
        loop(writer,
             (struct loop_purpose){.trips = type->length,
                                   .limit = word_constant(writer, type->length),
                                   .array = &local,
                                   .fills = true},
             0);
    local.is_writable = kind >= 6 || chance(model, 25);
    model->focus[0] = remember(model, local);
    if (type->element && chance(model, kind < 6 ? 25 : 70) && model->repeats * type->length < MAX_COST / 8)
        loop(writer, (struct loop_purpose){.trips = type->length, .array = model->focus[0]}, budget);
    else
        statements(writer, FIRST_BODY, budget);
    if (writer->block && (kind < 6 || chance(model, 50)) && is_kept(model))
        observe_dynamically(writer, local);
    if (writer->block && is_kept(model))
        observe_part(writer, &local);
    memcpy(model->focus, outer_focus, sizeof outer_focus);
}
