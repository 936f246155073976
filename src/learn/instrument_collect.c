/* Turns the slots of a reservoir into samples, while shaders may be writing to it. */
#include "learn/instrument.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    NANOSECONDS_PER_TICK = 1000000
};

static int compare_words(const void *left, const void *right) {
    const struct frozen_word *a = &((const struct sampled_word *)left)->word;
    const struct frozen_word *b = &((const struct sampled_word *)right)->word;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    if (a->binding != b->binding)
        return a->binding < b->binding ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* A word comes more than once if several probes cover it, or if it holds narrow numbers. */
static void join_equal_words(struct sample *sample) {
    struct sampled_word *words = sample->words.items;
    if (!words)
        return;
    qsort(words, sample->words.count, sizeof *words, compare_words);
    uint32_t count = 1;
    for (uint32_t i = 1; i < sample->words.count; i++) {
        if (compare_words(&words[i], &words[count - 1]) == 0)
            words[count - 1].bits |= words[i].bits;
        else
            words[count++] = words[i];
    }
    sample->words.count = count;
}

static void add_entry(struct job *job, struct sample *sample, const struct probe *probe, uint32_t offset,
                      const volatile uint32_t *values) {
    for (uint32_t i = 0; i < probe->count; i++) {
        struct sampled_word word = {probe->first, values[i] & UINT32_MAX >> (32 - 8 * probe->bytes)};
        word.word.offset += offset + i * probe->stride;
        uint32_t byte = word.word.offset % FREEZE_WORD_BYTES;
        word.word.offset -= byte;
        word.bits <<= 8 * byte;
        VECTOR_PUSH(job, sample->words, word);
    }
}

static void add_words(struct job *job, struct sample *sample, const struct slot_layout *layout,
                      const volatile uint32_t *slot, uint32_t busy_state) {
    for (uint32_t i = 0; i < layout->probes.count; i++) {
        const struct probe *probe = &layout->probes.items[i];
        const volatile uint32_t *entry = slot + probe->place;
        for (uint32_t j = 0; j < probe->entries; j++, entry += 1 + probe->count) {
            uint32_t stamp = entry[0];
            uint32_t offset = stamp >> STAMP_STATE_BITS;
            if (((stamp ^ busy_state) & STAMP_STATE_MASK) == 0 && offset <= probe->reach)
                add_entry(job, sample, probe, offset, entry + 1);
        }
    }
    join_equal_words(sample);
}

bool instrument_collect(struct job *job, const struct slot_layout *layout, const volatile uint32_t *reservoir,
                        uint32_t slot_count, uint64_t tickets, struct sampled_shader *shader) {
    bool is_whole = true;
    const volatile uint32_t *slot = reservoir + RESERVOIR_HEADER_WORDS;
    for (uint32_t i = 0; i < slot_count && i < tickets; i++, slot += layout->words) {
        uint32_t state = slot[SLOT_STATE];
        atomic_thread_fence(memory_order_acquire);
        uint32_t weight = slot[SLOT_WEIGHT];
        struct sample sample = {.time = shader->start + (uint64_t)slot[SLOT_TIME] * NANOSECONDS_PER_TICK,
                                .order = (uint64_t)slot[SLOT_TICKET] * weight};
        add_words(job, &sample, layout, slot, state - 1);
        atomic_thread_fence(memory_order_acquire);
        if (state == 0 || state % 2 || slot[SLOT_STATE] != state || !weight) {
            is_whole = false;
            continue;
        }
        shader->work = tickets * weight;
        VECTOR_PUSH(job, shader->samples, sample);
    }
    for (uint32_t i = 0; i < shader->samples.count; i++)
        shader->samples.items[i].weight = shader->work / shader->samples.count;
    return is_whole;
}
