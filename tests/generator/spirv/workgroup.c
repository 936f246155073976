/* Workgroup memory: a plain array, or blocks with an explicit layout, which all lie over each other. */
#include "generator/spirv/writer.h"

uint32_t barrier_semantics(struct writer *writer) {
    uint32_t semantics = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    if (writer->has_memory_model)
        semantics |= SpvMemorySemanticsImageMemoryMask | SpvMemorySemanticsMakeAvailableMask |
                     SpvMemorySemanticsMakeVisibleMask;
    return word_constant(writer, semantics);
}

void barrier(struct writer *writer) {
    uint32_t scope = word_constant(writer, SpvScopeWorkgroup);
    emit(writer, SpvOpControlBarrier, WORDS(scope, scope, barrier_semantics(writer)));
}

static struct value new_shared(struct writer *writer, const struct type *type, bool is_zeroed) {
    uint32_t zero = is_zeroed ? intern(writer, SpvOpConstantNull, type_id(writer, type), 0, NULL) : 0;
    return new_variable(writer, SpvStorageClassWorkgroup, type, zero);
}

/* A row for exchanges, and a row with a word for each invocation to keep. */
static struct value new_shared_block(struct writer *writer, const struct type *row, bool is_zeroed) {
    struct type members = {.length = 2, .members = {row, row}};
    struct value block = new_shared(writer, block_type(writer, members, SpvDecorationBlock), is_zeroed);
    decorate(writer, WORDS(block.id, SpvDecorationAliased));
    return block;
}

/* The initializer is on one of the two blocks that are used, on a third that is not, or on none. */
static void declare_shared_blocks(struct writer *writer, const struct type *array) {
    struct model *model = writer->model;
    const struct type *rows[] = {laid_out(writer, array),
                                 sequence_type(model, SpvOpTypeVector, model->word, GROUP_SIZE)};
    uint32_t zeroed = below(model, 4);
    struct value blocks[COUNT_OF(rows)];
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        blocks[i] = new_shared_block(writer, rows[i], zeroed == i);
        writer->own_words[i] =
            pointer_to_element(writer, pointer_to_member(writer, blocks[i], 1), writer->invocation.id);
        remember(model, writer->own_words[i]);
    }
    if (zeroed == COUNT_OF(rows))
        new_shared_block(writer, rows[0], true);
    if (zeroed > COUNT_OF(rows))
        write_to(writer, writer->own_words[0], writer->invocation.id);
    observe(writer, read_from(writer, writer->own_words[below(model, COUNT_OF(rows))]), model->word);
    writer->shared = pointer_to_member(writer, blocks[0], 0);
}

void declare_workgroup(struct writer *writer) {
    struct model *model = writer->model;
    struct value index = new_variable(writer, SpvStorageClassInput, model->word, 0);
    decorate(writer, WORDS(index.id, SpvDecorationBuiltIn, SpvBuiltInLocalInvocationIndex));
    writer->invocation = (struct value){.id = read_from(writer, index),
                                        .type = model->word,
                                        .storage_class = NOT_A_POINTER,
                                        .bound = GROUP_SIZE};
    for (uint32_t i = 0; i < 4; i++)
        remember(model, writer->invocation);
    const struct type *array = sequence_type(model, SpvOpTypeArray, model->word, GROUP_SIZE);
    if (writer->has_shared_blocks)
        declare_shared_blocks(writer, array);
    else
        writer->shared = new_shared(writer, array, chance(model, 30));
}

/* Every invocation writes its element of workgroup memory; what was read before must stay as it was. */
void exchange_statement(struct writer *writer) {
    struct model *model = writer->model;
    struct value snapshot = new_variable(writer, SpvStorageClassFunction, writer->shared.type->plain, 0);
    struct value own = pointer_to_element(writer, writer->shared, writer->invocation.id);
    struct value other = pointer_to_part(writer, writer->shared, model->word);
    write_to(writer, own, expression(writer, model->word, 1));
    barrier(writer);
    copy(writer, snapshot, writer->shared);
    observe(writer, read_from(writer, other), model->word);
    barrier(writer);
    write_to(writer, own, read_from(writer, writer->checksum));
    read_from(writer, other); /* too early: it must not stand in for the next read */
    barrier(writer);
    observe(writer, read_from(writer, other), model->word);
    barrier(writer);
    observe_dynamically(writer, snapshot);
}
