#include "opt/freeze/fields.h"

#define WHOLE UINT32_MAX  /* in place of a member's number */
#define ABSENT UINT32_MAX /* in place of a decoration's value */

/* A part of a block, and how it is laid out. */
struct part {
    ir_value type;
    uint64_t offset;
    uint32_t column_stride, row_stride; /* of the matrix that it is or is in; a row stride of 0 is packed */
};

static uint32_t *decoration_entry(struct fields *fields, uint32_t id, uint32_t member, uint32_t decoration) {
    return word_map_value(fields->module->job, &fields->decorations, (uint32_t[]){id, member, decoration}, 3);
}

static uint32_t decoration_of(struct fields *fields, ir_value global, uint32_t member, uint32_t decoration) {
    return *decoration_entry(fields, ir_global(fields->module, global)->origin, member, decoration) - 1;
}

/* Storage buffers may change, and a block in an array of descriptors may differ between invocations. */
static bool is_uniform_block(const struct ir_module *module, ir_value variable) {
    const struct ir_inst *global = ir_global(module, variable);
    uint32_t storage_class = ir_storage_class(module, global->type);
    return global->op == SpvOpVariable && !(global->flags & (IR_BUFFER_BLOCK | IR_VOLATILE)) &&
           (storage_class == SpvStorageClassPushConstant || storage_class == SpvStorageClassUniform) &&
           ir_op_of(module, ir_pointee(module, global->type)) == SpvOpTypeStruct;
}

void fields_start(struct fields *fields, struct ir_module *module) {
    *fields = (struct fields){.module = module};
    for (uint32_t i = 0; i < module->decorations.count; i++) {
        const struct ir_decoration *decoration = &module->decorations.items[i];
        uint32_t member = decoration->opcode == SpvOpMemberDecorate ? decoration->member : WHOLE;
        *decoration_entry(fields, decoration->target, member, decoration->words[0]) =
            1 + (decoration->word_count > 1 ? decoration->words[1] : 0);
    }
    for (uint32_t i = 0; i < module->variables.count; i++)
        if (is_uniform_block(module, module->variables.items[i]))
            VECTOR_PUSH(module->job, fields->blocks, module->variables.items[i]);
}

static struct frozen_word block_of(struct fields *fields, ir_value variable) {
    if (ir_storage_class(fields->module, ir_global(fields->module, variable)->type) ==
        SpvStorageClassPushConstant)
        return (struct frozen_word){.set = FREEZE_PUSH};
    uint32_t set = decoration_of(fields, variable, WHOLE, SpvDecorationDescriptorSet);
    return (struct frozen_word){set == ABSENT ? 0 : set,
                                decoration_of(fields, variable, WHOLE, SpvDecorationBinding), 0};
}

static struct part whole_of(const struct fields *fields, ir_value variable) {
    return (struct part){.type = ir_pointee(fields->module, ir_global(fields->module, variable)->type)};
}

static uint32_t bytes_in(const struct ir_module *module, ir_value scalar) {
    return ir_scalar_width(module, scalar) / 8;
}

static uint32_t stride_of(struct fields *fields, struct part part) {
    switch (ir_op_of(fields->module, part.type)) {
    case SpvOpTypeMatrix:
        return part.column_stride;
    case SpvOpTypeVector:
        return part.row_stride ? part.row_stride
                               : bytes_in(fields->module, ir_lane_type(fields->module, part.type));
    default:
        return decoration_of(fields, part.type, WHOLE, SpvDecorationArrayStride);
    }
}

static struct part subpart(struct fields *fields, struct part part, uint32_t index) {
    const struct ir_module *module = fields->module;
    struct part inner = part;
    inner.type = ir_part_type(module, part.type, index);
    job_spend(module->job, 1);
    if (ir_op_of(module, part.type) != SpvOpTypeStruct) {
        inner.offset += (uint64_t)index * stride_of(fields, part);
        return inner;
    }
    inner.offset += decoration_of(fields, part.type, index, SpvDecorationOffset);
    inner.column_stride = decoration_of(fields, part.type, index, SpvDecorationMatrixStride);
    inner.row_stride = 0;
    if (inner.column_stride != ABSENT &&
        decoration_of(fields, part.type, index, SpvDecorationRowMajor) != ABSENT) {
        ir_value scalar = inner.type;
        for (uint32_t depth = 0; depth < PATH_MAX_DEPTH && ir_part_type(module, scalar, 0); depth++)
            scalar = ir_part_type(module, scalar, 0);
        inner.row_stride = inner.column_stride;
        inner.column_stride = bytes_in(module, scalar);
    }
    return inner;
}

/* ---- From words to fields ---- */

struct search {
    struct fields *fields;
    const struct frozen_value *given;
    field_values *values;
    struct path path;
    bool has_found;
};

static uint32_t *entry_of(struct fields *fields, const struct path *path) {
    uint32_t key[1 + PATH_MAX_DEPTH] = {path->variable};
    memcpy(key + 1, path->indices, path->depth * sizeof *key);
    return word_map_value(fields->module->job, &fields->by_path, key, 1 + path->depth);
}

static uint32_t given_bits(const struct search *search, ir_value type) {
    const struct ir_module *module = search->fields->module;
    const struct frozen_value *given = search->given;
    if (ir_op_of(module, type) == SpvOpTypeFloat && bytes_in(module, type) == FREEZE_WORD_BYTES)
        return given->float_bits;
    if (given->is_fraction)
        job_fail(module->job, VKHONE_BAD_OPTIONS,
                 "%s is no 32-bit float: write a whole number, or 0x and its bits",
                 frozen_word_text(given->word).text);
    return given->other_bits;
}

static void add_scalar(struct search *search, struct part part) {
    struct fields *fields = search->fields;
    struct job *job = fields->module->job;
    struct frozen_word word = search->given->word;
    uint32_t bytes = bytes_in(fields->module, part.type);
    if (part.offset + bytes <= word.offset || part.offset % bytes)
        return;
    uint32_t *entry = entry_of(fields, &search->path);
    if (!*entry) {
        VECTOR_PUSH(job, fields->list,
                    (struct field){search->path, part.type, {word.set, word.binding, (uint32_t)part.offset}});
        *entry = fields->list.count;
    }
    while (search->values->count < *entry)
        VECTOR_PUSH(job, *search->values, (struct field_value){0});

    struct field_value *value = &search->values->items[*entry - 1];
    uint64_t bits = given_bits(search, part.type);
    bool is_upper_half = part.offset < word.offset;
    value->bits |=
        is_upper_half ? bits << 32 : bits >> 8 * (part.offset - word.offset) & UINT64_MAX >> (64 - 8 * bytes);
    value->known_words |= 1 << is_upper_half;
    search->has_found = true;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by PATH_MAX_DEPTH */
static void add_scalars(struct search *search, struct part part) {
    const struct ir_module *module = search->fields->module;
    uint64_t last_byte = (uint64_t)search->given->word.offset + FREEZE_WORD_BYTES - 1;
    if (part.offset > last_byte)
        return;
    if (bytes_in(module, part.type)) {
        add_scalar(search, part);
        return;
    }
    uint32_t op = ir_op_of(module, part.type);
    uint64_t first = 0;
    uint64_t end = ir_part_count(module, part.type);
    if (op == SpvOpTypeArray || op == SpvOpTypeRuntimeArray) {
        uint32_t stride = stride_of(search->fields, part);
        uint64_t reached = stride ? (last_byte - part.offset) / stride + 1 : 0;
        first = reached > FREEZE_WORD_BYTES ? reached - FREEZE_WORD_BYTES : 0;
        end = end && end < reached ? end : reached; /* 0 stands for a length that is not known */
    }
    for (uint64_t i = first; i < end && search->path.depth < PATH_MAX_DEPTH; i++) {
        search->path.indices[search->path.depth++] = (uint32_t)i;
        add_scalars(search, subpart(search->fields, part, (uint32_t)i));
        search->path.depth--;
    }
}

static _Noreturn void refuse(struct job *job, struct frozen_word word, bool has_block) {
    const char *name = frozen_word_text(word).text;
    if (has_block)
        job_fail(job, VKHONE_BAD_OPTIONS, "the shader has no word %s: no number of that block lies there",
                 name);
    if (word.set == FREEZE_PUSH)
        job_fail(job, VKHONE_BAD_OPTIONS, "the shader has no word %s: it has no push constants", name);
    job_fail(job, VKHONE_BAD_OPTIONS,
             "the shader has no word %s: set %u, binding %u is not a single uniform buffer", name, word.set,
             word.binding);
}

field_values fields_add(struct fields *fields, const frozen_values *values) {
    field_values found = {0};
    for (uint32_t i = 0; i < values->count; i++) {
        struct search search = {.fields = fields, .given = &values->items[i], .values = &found};
        bool has_block = false;
        job_spend(fields->module->job, fields->blocks.count);
        for (uint32_t j = 0; j < fields->blocks.count; j++) {
            search.path.variable = fields->blocks.items[j];
            if (!frozen_same_block(block_of(fields, search.path.variable), search.given->word))
                continue;
            has_block = true;
            add_scalars(&search, whole_of(fields, search.path.variable));
        }
        if (!search.has_found)
            refuse(fields->module->job, search.given->word, has_block);
    }
    return found;
}

bool field_is_known(const struct fields *fields, const field_values *values, uint32_t field) {
    bool is_wide = bytes_in(fields->module, fields->list.items[field].type) > FREEZE_WORD_BYTES;
    return field < values->count && values->items[field].known_words == (is_wide ? 3 : 1);
}

/* ---- From code to fields ---- */

bool path_prepend(struct path *path, uint32_t index) {
    if (path->depth == PATH_MAX_DEPTH)
        return false;
    memmove(path->indices + 1, path->indices, path->depth++ * sizeof *path->indices);
    path->indices[0] = index;
    return true;
}

bool fields_path_of(const struct fields *fields, const struct ir_body *body, ir_value pointer,
                    struct path *path) {
    const struct ir_module *module = fields->module;
    for (uint32_t steps = 0; !ir_is_global(pointer); steps++) {
        const struct ir_inst *chain = &body->insts.items[pointer];
        if (!ir_is_chain(chain->op) || steps == PATH_MAX_DEPTH)
            return false;
        for (uint32_t i = chain->count; i-- > SPV_CHAIN_INDICES;) {
            uint32_t index = PATH_ANY;
            ir_constant_index(module, chain->operands[i], &index);
            if (!path_prepend(path, index))
                return false;
        }
        pointer = chain->operands[SPV_POINTER];
    }
    path->variable = pointer;
    return is_uniform_block(module, pointer);
}

uint32_t fields_find(struct fields *fields, const struct path *path) {
    return *entry_of(fields, path);
}

struct frozen_word fields_start_of(struct fields *fields, const struct path *path) {
    struct frozen_word word = block_of(fields, path->variable);
    struct part part = whole_of(fields, path->variable);
    for (uint32_t i = 0; i < path->depth; i++)
        part = subpart(fields, part, path->indices[i] == PATH_ANY ? 0 : path->indices[i]);
    word.offset = part.offset <= UINT32_MAX ? (uint32_t)part.offset : 0;
    return word;
}

bool path_may_cover(const struct path *path, const struct field *field) {
    if (path->variable != field->path.variable || path->depth > field->path.depth)
        return false;
    for (uint32_t i = 0; i < path->depth; i++)
        if (path->indices[i] != PATH_ANY && path->indices[i] != field->path.indices[i])
            return false;
    return true;
}
