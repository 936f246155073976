/* Push constants and uniform buffers: the words that they hold, and how far each buffer is read. */
#include "interpreter/machine.h"

enum {
    WORD_BYTES = 4,
    MAX_LISTED_WORDS = 512,
    MAX_LISTED_PARTS = 64, /* of one array */
};

static uint64_t address_of(struct uniform_word word) {
    return (word.set == PUSH_CONSTANTS ? push_constant_address()
                                       : descriptor_address(word.set, word.binding)) +
           word.offset;
}

static size_t bucket_of(uint64_t address) {
    return mix(0, address / WORD_BYTES) % READ_WORD_BUCKETS;
}

/* ---- Given words ---- */

uint64_t with_given_words(const struct run *run, uint64_t address, const struct id *scalar, uint64_t bits) {
    bool is_single = scalar->opcode == SpvOpTypeFloat && scalar->width == 32;
    for (size_t i = 0; i < run->inputs.uniform_count; i++) {
        const struct uniform_word *word = &run->inputs.uniforms[i];
        uint64_t start = address_of(*word);
        uint32_t given = is_single && word->has_float_bits ? word->float_bits : word->bits;
        if (start == address - address % WORD_BYTES)
            bits = (bits & ~(uint64_t)UINT32_MAX) | given >> address % WORD_BYTES * 8;
        else if (scalar->width == 64 && start == address + WORD_BYTES)
            bits = (uint32_t)bits | (uint64_t)given << 32;
    }
    return low_bits(bits, scalar->width);
}

/* ---- How far buffers are read ---- */

static struct reach *reach_at(const struct run *run, uint64_t address) {
    for (uint32_t i = 0; i < run->reaches.count; i++)
        if (run->reaches.items[i].descriptor == address >> DESCRIPTOR_SHIFT)
            return &run->reaches.items[i];
    return NULL;
}

void note_uniform_read(struct run *run, uint64_t address, const struct id *scalar) {
    run->is_word_read[bucket_of(address)] = true;
    if (address >> DESCRIPTOR_SHIFT == push_constant_address() >> DESCRIPTOR_SHIFT)
        return;
    if (!reach_at(run, address))
        VECTOR_PUSH(&run->job, run->reaches, (struct reach){.descriptor = address >> DESCRIPTOR_SHIFT});
    struct reach *reach = reach_at(run, address);
    uint32_t end = (uint32_t)address + scalar->width / 8;
    reach->end = end > reach->end ? end : reach->end;
    if (!run->self->discarded && end > reach->live_end)
        reach->live_end = end;
}

bool reads_no_further(const struct run *changed, const struct run *original, char *text, size_t capacity) {
    if (original->inputs.kill_ends) /* a fragment that is demoted in its place goes on reading */
        return true;
    for (uint32_t i = 0; i < changed->reaches.count; i++) {
        struct reach reach = changed->reaches.items[i];
        const struct reach *allowed = reach_at(original, reach.descriptor << DESCRIPTOR_SHIFT);
        if (reach.live_end <= (allowed ? allowed->end : 0))
            continue;
        char where[PLACE_NAME_SIZE];
        print_address((reach.descriptor << DESCRIPTOR_SHIFT) + reach.live_end - 1, where, sizeof where);
        (void)snprintf(text, capacity, "it reads %s, and the original only %u bytes of that buffer", where,
                       allowed ? allowed->end : 0);
        return false;
    }
    return true;
}

/* ---- Listing ---- */

static void add_bits(struct run *run, struct uniform_word word) {
    for (uint32_t i = 0; i < run->uniform_words.count; i++) {
        if (address_of(run->uniform_words.items[i]) == address_of(word)) {
            run->uniform_words.items[i].bits |= word.bits;
            run->uniform_words.items[i].may_be_read |= word.may_be_read;
            return;
        }
    }
    VECTOR_PUSH(&run->job, run->uniform_words, word);
}

static void list_words(struct run *run, struct uniform_word block, struct cell pointer,
                       const struct id *type) {
    if (run->uniform_words.count >= MAX_LISTED_WORDS)
        return;
    if (type->opcode == SpvOpTypeInt || type->opcode == SpvOpTypeFloat) {
        uint32_t offset = (uint32_t)pointer.bits;
        uint64_t bits = seeded_cell(mix(run->inputs.seed, pointer.bits), type).bits
                        << offset % WORD_BYTES * 8;
        for (uint32_t done = 0; done < type->width; done += 32) {
            block.offset = offset - offset % WORD_BYTES + done / 8;
            block.bits = (uint32_t)(bits >> done);
            block.may_be_read = run->is_word_read[bucket_of(pointer.bits)];
            add_bits(run, block);
        }
        return;
    }
    for (uint32_t i = 0; i < type->length && (type->members || i < MAX_LISTED_PARTS); i++)
        list_words(run, block, byte_pointer_to_part(pointer, type, i),
                   type->members ? type->members[i].type : type->element);
}

void note_resource(struct run *run, const struct id *variable) {
    const struct id *type = variable->type->element;
    uint32_t storage_class = variable->type->storage_class;
    const struct id *block = type->members || !type->element ? type : type->element;
    if ((storage_class != SpvStorageClassUniform && storage_class != SpvStorageClassPushConstant) ||
        !decoration_of(block, NONE, SpvDecorationBlock, 0))
        return;
    if (storage_class == SpvStorageClassUniform)
        VECTOR_PUSH(&run->job, run->uniform_buffers, variable->constant->bits);
    if (block == type)
        VECTOR_PUSH(&run->job, run->single_blocks, variable);
}

const struct uniform_word *run_uniform_words(struct run *run, uint32_t *count) {
    for (uint32_t i = 0; i < run->single_blocks.count; i++) {
        const struct id *variable = run->single_blocks.items[i];
        struct uniform_word block = {.set = decoration_of(variable, NONE, SpvDecorationDescriptorSet, 0),
                                     .binding = decoration_of(variable, NONE, SpvDecorationBinding, 0)};
        if (variable->type->storage_class == SpvStorageClassPushConstant)
            block.set = PUSH_CONSTANTS;
        list_words(run, block, *variable->constant, variable->type->element);
    }
    run->single_blocks.count = 0;
    *count = run->uniform_words.count;
    return run->uniform_words.items;
}
