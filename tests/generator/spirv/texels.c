/* Images under the Vulkan memory model, where an access's operands say who else may touch the texel. */
#include "generator/spirv/writer.h"

enum {
    STORAGE_BINDING = 6,
    FETCHED_BINDING = 7,
};

static struct image declare_image(struct writer *writer, bool is_storage) {
    uint32_t type = declare(writer, SpvOpTypeImage, 0,
                            WORDS(type_id(writer, writer->model->word), SpvDim2D, 0, 0, 0, is_storage ? 2 : 1,
                                  is_storage ? SpvImageFormatRgba32ui : SpvImageFormatUnknown));
    return (struct image){declare_handle(writer, type, is_storage ? STORAGE_BINDING : FETCHED_BINDING), type};
}

void declare_images(struct writer *writer) {
    writer->storage_image = declare_image(writer, true);
    writer->fetched_image = declare_image(writer, false);
}

static const struct type *texel_type(const struct writer *writer) {
    return sequence_type(writer->model, SpvOpTypeVector, writer->model->word, 4);
}

static uint32_t word_below(struct writer *writer, uint32_t limit) {
    const struct type *word = writer->model->word;
    return result(writer, SpvOpUMod, word, WORDS(expression(writer, word, 0), word_constant(writer, limit)));
}

static uint32_t coordinate(struct writer *writer, uint32_t x, uint32_t y) {
    const struct type *type = sequence_type(writer->model, SpvOpTypeVector, writer->model->word, 2);
    return result(writer, SpvOpCompositeConstruct, type, WORDS(x, word_constant(writer, y)));
}

/* Returns the texel, unless it is a write. */
static uint32_t access_texel(struct writer *writer, uint32_t opcode, uint32_t where, uint32_t mask) {
    struct image image = opcode == SpvOpImageFetch ? writer->fetched_image : writer->storage_image;
    uint32_t words[5] = {emit_raw(writer, SpvOpLoad, image.type, WORDS(image.variable)), where};
    uint32_t count = 2;
    if (opcode == SpvOpImageWrite)
        words[count++] = expression(writer, texel_type(writer), 1);
    if (mask)
        words[count++] = mask;
    if (mask & (SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask))
        words[count++] = word_constant(writer, SpvScopeWorkgroup);
    if (opcode != SpvOpImageWrite)
        return result(writer, opcode, texel_type(writer), count, words);
    emit(writer, opcode, count, words);
    return 0;
}

/* A fetch cannot make its texel visible, and leaves that to a barrier. */
static uint32_t choose_mask(struct model *model, uint32_t opcode, bool is_shared) {
    uint32_t mask = chance(model, 25) ? SpvImageOperandsVolatileTexelMask : 0;
    if (!is_shared)
        return mask;
    if (opcode != SpvOpImageFetch && chance(model, 40))
        mask |= opcode == SpvOpImageWrite ? SpvImageOperandsMakeTexelAvailableMask
                                          : SpvImageOperandsMakeTexelVisibleMask;
    return mask | SpvImageOperandsNonPrivateTexelMask;
}

/* One access several times over, some of them unused, with writes and barriers in between. */
static void repeat_access(struct writer *writer) {
    struct model *model = writer->model;
    uint32_t opcode = chance(model, 50) ? SpvOpImageFetch : SpvOpImageRead;
    uint32_t mask = choose_mask(model, opcode, chance(model, 60));
    uint32_t where = coordinate(writer, word_below(writer, 2), 0);
    for (uint32_t i = 0, count = 2 + below(model, 2); i < count; i++) {
        uint32_t texel = access_texel(writer, opcode, where, mask);
        if (chance(model, 80))
            observe(writer, texel, texel_type(writer));
        if (has_feature(model, 35) && model->stage == STAGE_SINGLE)
            access_texel(writer, SpvOpImageWrite, where,
                         choose_mask(model, SpvOpImageWrite, chance(model, 60)));
        if (has_feature(model, 40))
            emit(writer, SpvOpMemoryBarrier,
                 WORDS(word_constant(writer, SpvScopeWorkgroup), barrier_semantics(writer)));
    }
}

/* Every invocation writes a texel of its own and reads another's, twice. */
static void exchange_texels(struct writer *writer) {
    struct model *model = writer->model;
    uint32_t own = coordinate(writer, writer->invocation.id, 1);
    uint32_t other = coordinate(writer, word_below(writer, GROUP_SIZE), 1);
    uint32_t mask = choose_mask(model, SpvOpImageRead, true);
    for (uint32_t round = 0; round < 2; round++) {
        access_texel(writer, SpvOpImageWrite, own, choose_mask(model, SpvOpImageWrite, true));
        access_texel(writer, SpvOpImageRead, other, mask); /* too early: it must not stand in for the next */
        barrier(writer);
        observe(writer, access_texel(writer, SpvOpImageRead, other, mask), texel_type(writer));
        barrier(writer);
    }
}

void texel_statement(struct writer *writer) {
    if (writer->invocation.id && !writer->exits.is_divergent && chance(writer->model, 50))
        exchange_texels(writer);
    else
        repeat_access(writer);
}
