/* Writing instructions, types and constants. */
#include "generator/spirv/writer.h"

uint32_t new_id(struct writer *writer) {
    return writer->model->next_id++;
}

void put(struct writer *writer, u32_vector *section, uint32_t opcode, uint32_t count, const uint32_t *words) {
    VECTOR_PUSH(writer->model->job, *section, spv_first_word(opcode, count + 1));
    VECTOR_APPEND(writer->model->job, *section, words, count);
}

/* Adds words to the instruction at `start`, which is the section's last. */
static void extend(struct writer *writer, u32_vector *section, uint32_t start, uint32_t count,
                   const uint32_t *words) {
    VECTOR_APPEND(writer->model->job, *section, words, count);
    section->items[start] += count << SPV_WORD_COUNT_SHIFT;
}

void put_named(struct writer *writer, u32_vector *section, uint32_t opcode, uint32_t count,
               const uint32_t *words, const char *name, const u32_vector *rest) {
    uint32_t start = section->count;
    uint32_t packed[16] = {0};
    memcpy(packed, name, strlen(name) + 1);
    put(writer, section, opcode, count, words);
    extend(writer, section, start, (uint32_t)(strlen(name) / sizeof *packed + 1), packed);
    if (rest)
        extend(writer, section, start, rest->count, rest->items);
}

void decorate(struct writer *writer, uint32_t count, const uint32_t *words) {
    put(writer, &writer->annotations, SpvOpDecorate, count, words);
}

static uint32_t put_result(struct writer *writer, u32_vector *section, uint32_t opcode, uint32_t type,
                           uint32_t count, const uint32_t *words) {
    uint32_t start = section->count;
    uint32_t head[] = {type, new_id(writer)};
    put(writer, section, opcode, type ? 2 : 1, type ? head : head + 1);
    extend(writer, section, start, count, words);
    return head[1];
}

void emit(struct writer *writer, uint32_t opcode, uint32_t count, const uint32_t *words) {
    put(writer, &writer->body, opcode, count, words);
}

uint32_t emit_raw(struct writer *writer, uint32_t opcode, uint32_t type, uint32_t count,
                  const uint32_t *words) {
    writer->last_instruction = writer->body.count;
    return put_result(writer, &writer->body, opcode, type, count, words);
}

uint32_t result(struct writer *writer, uint32_t opcode, const struct type *type, uint32_t count,
                const uint32_t *words) {
    return emit_raw(writer, opcode, type_id(writer, type), count, words);
}

uint32_t declare(struct writer *writer, uint32_t opcode, uint32_t type, uint32_t count,
                 const uint32_t *words) {
    return put_result(writer, &writer->globals, opcode, type, count, words);
}

uint32_t intern(struct writer *writer, uint32_t opcode, uint32_t type, uint32_t count,
                const uint32_t *words) {
    uint32_t head = type ? 3 : 2;
    for (uint32_t i = 0; i < writer->interned.count; i++) {
        const uint32_t *old = writer->globals.items + writer->interned.items[i];
        if (old[0] == spv_first_word(opcode, head + count) && (!type || old[1] == type) &&
            (!count || memcmp(old + head, words, count * sizeof *words) == 0))
            return old[head - 1];
    }
    VECTOR_PUSH(writer->model->job, writer->interned, writer->globals.count);
    return declare(writer, opcode, type, count, words);
}

static uint32_t round_up(uint32_t size, uint32_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/* A matrix takes the room of a 4x4 one, so that either of its orders fits. */
static uint32_t alignment_of(const struct type *type) {
    if (type->scalar)
        return type->scalar->width / 8 * (type->scalar_count > 2 ? 4 : type->scalar_count);
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < type->length; i++)
        if (alignment_of(part_of(type, i)) > alignment)
            alignment = alignment_of(part_of(type, i));
    return alignment;
}

uint32_t size_of(const struct type *type) {
    if (type->scalar)
        return alignment_of(type) * (type->opcode == SpvOpTypeMatrix ? 4 : 1);
    uint32_t size = 0;
    for (uint32_t i = 0; i < type->length; i++)
        size = round_up(size, alignment_of(part_of(type, i))) + size_of(part_of(type, i));
    return round_up(size, alignment_of(type));
}

static void decorate_layout(struct writer *writer, uint32_t id, const struct type *type) {
    if (type->element) {
        decorate(writer, WORDS(id, SpvDecorationArrayStride, size_of(type->element)));
        return;
    }
    for (uint32_t i = 0, offset = 0; i < type->length; i++) {
        const struct type *member = type->members[i];
        offset = round_up(offset, alignment_of(member));
        put(writer, &writer->annotations, SpvOpMemberDecorate, WORDS(id, i, SpvDecorationOffset, offset));
        offset += size_of(member);
        while (member->opcode == SpvOpTypeArray)
            member = member->element;
        if (member->opcode != SpvOpTypeMatrix)
            continue;
        put(writer, &writer->annotations, SpvOpMemberDecorate,
            WORDS(id, i, SpvDecorationMatrixStride, alignment_of(member)));
        put(writer, &writer->annotations, SpvOpMemberDecorate,
            WORDS(id, i, i % 2 ? SpvDecorationRowMajor : SpvDecorationColMajor));
    }
}

static uint32_t declare_type(struct writer *writer, const struct type *type) {
    uint32_t parts[MAX_MEMBERS] = {0};
    for (uint32_t i = 0; i < (type->element ? 1 : type->length); i++)
        parts[i] = type_id(writer, part_of(type, i));
    switch (type->opcode) {
    case SpvOpTypeBool:
        return declare(writer, type->opcode, 0, 0, NULL);
    case SpvOpTypeInt:
        return declare(writer, type->opcode, 0, WORDS(type->width, type->is_signed));
    case SpvOpTypeFloat:
        return declare(writer, type->opcode, 0, WORDS(type->width));
    case SpvOpTypeArray:
        return declare(writer, type->opcode, 0,
                       WORDS(parts[0], type->has_spec_length ? writer->spec_length
                                                             : word_constant(writer, type->length)));
    case SpvOpTypePointer:
        return pointer_type_id(writer, SpvStorageClassPhysicalStorageBuffer, type->members[0]);
    case SpvOpTypeRuntimeArray:
        return declare(writer, type->opcode, 0, 1, parts);
    case SpvOpTypeStruct:
        return declare(writer, type->opcode, 0, type->length, parts);
    default:
        return declare(writer, type->opcode, 0, WORDS(parts[0], type->length));
    }
}

uint32_t type_id(struct writer *writer, const struct type *type) {
    if (!type)
        return intern(writer, SpvOpTypeVoid, 0, 0, NULL);
    if (type->number >= MAX_TYPES)
        job_fail(writer->model->job, VKHONE_OVER_LIMIT, "the program has too many types");
    uint32_t *id = &writer->type_ids[type->number];
    if (!*id) {
        *id = declare_type(writer, type);
        if (type->has_layout || (writer->lays_out_everything && is_aggregate(type)))
            decorate_layout(writer, *id, type);
    }
    return *id;
}

uint32_t pointer_type_id(struct writer *writer, uint32_t storage_class, const struct type *type) {
    return intern(writer, SpvOpTypePointer, 0, WORDS(storage_class, type_id(writer, type)));
}

const struct type *laid_out(struct writer *writer, const struct type *type) {
    if (!is_aggregate(type) || writer->lays_out_everything)
        return type;
    struct type twin = *type;
    twin.has_layout = true;
    if (type->element)
        twin.element = laid_out(writer, type->element);
    for (uint32_t i = 0; !type->element && i < type->length; i++)
        twin.members[i] = laid_out(writer, type->members[i]);
    return intern_type(writer->model, twin);
}

uint32_t literal_words(const struct type *scalar, uint64_t bits, uint32_t words[2]) {
    uint32_t unused = 64 - scalar->width;
    bits = scalar->is_signed ? (uint64_t)((int64_t)(bits << unused) >> unused) : bits << unused >> unused;
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    return scalar->width > 32 ? 2 : 1;
}

uint32_t constant(struct writer *writer, const struct type *type, uint64_t bits) {
    uint32_t words[MAX_MEMBERS];
    if (type->opcode == SpvOpTypeBool)
        return intern(writer, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type_id(writer, type), 0, NULL);
    if (!type->length)
        return intern(writer, SpvOpConstant, type_id(writer, type), literal_words(type, bits, words), words);
    for (uint32_t i = 0; i < type->length; i++)
        words[i] = constant(writer, part_of(type, i), bits);
    return intern(writer, SpvOpConstantComposite, type_id(writer, type), type->length, words);
}

uint32_t word_constant(struct writer *writer, uint32_t value) {
    return constant(writer, writer->model->word, value);
}

uint32_t choose_constant(struct writer *writer, const struct type *type) {
    struct model *model = writer->model;
    if (chance(model, 4))
        return intern(writer, SpvOpConstantNull, type_id(writer, type), 0, NULL);
    if (!type->length || (type->scalar && chance(model, 40)))
        return constant(writer, type, choose_bits(model, type->scalar));
    uint32_t parts[MAX_MEMBERS];
    for (uint32_t i = 0; i < type->length; i++)
        parts[i] = choose_constant(writer, part_of(type, i));
    return intern(writer, SpvOpConstantComposite, type_id(writer, type), type->length, parts);
}
