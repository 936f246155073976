#include "equivalence/freezing.h"

#include "generator/model.h"

enum {
    NEAR_MISSES = 4,
    WIDEST_NUMBER_BYTES = 8,
};

static bool is_drawn(uint64_t bits, uint32_t percent) {
    return bits % 100 < percent;
}

/* Most sets keep the two words of a 64-bit number together, since one alone freezes nothing. */
static bool is_member(struct uniform_word word, uint64_t seed, uint32_t percent) {
    uint32_t place = word.offset / (is_drawn(scramble(seed, 1), 80) ? WIDEST_NUMBER_BYTES : 1);
    return is_drawn(scramble(scramble(seed, word.binding), place), percent);
}

static void choose_first(struct word_set *set, struct run *run, uint64_t seed, bool takes_any_value) {
    uint32_t count, pool[PROGRAM_BUFFER_WORDS];
    const struct uniform_word *words = run_uniform_words(run, &count);
    program_fill_buffer(pool, seed);
    uint32_t percent = count > MAX_VARIANT_WORDS ? 100 * MAX_VARIANT_WORDS / count : 100;
    percent = is_drawn(seed, 50) ? percent : percent / 2;
    for (uint32_t i = 0; i < count && set->count < MAX_VARIANT_WORDS; i++) {
        if (!is_member(words[i], seed, percent) && (set->count || i + 1 < count))
            continue;
        set->words[set->count] = words[i];
        if (takes_any_value && is_drawn(scramble(~seed, i), 35))
            set->words[set->count].bits = pool[i % PROGRAM_BUFFER_WORDS];
        if (takes_any_value && is_drawn(scramble(seed, ~i), 10))
            set->words[set->count].bits = 0;
        set->count++;
    }
}

/* It has most of the first's words and values, so that the two share tests. */
static void choose_relative(struct word_set *set, const struct word_set *first, uint64_t seed) {
    for (uint32_t i = 0; i < first->count; i++) {
        if (!is_member(first->words[i], seed, 80) && set->count)
            continue;
        uint64_t bits = scramble(~seed, i);
        set->words[set->count] = first->words[i];
        set->words[set->count++].bits ^= is_drawn(bits, 20) ? 1 + (bits >> 32) % 3 : 0;
    }
}

static void write_text(struct frozen_sets *sets) {
    char *end = sets->text;
    for (const struct word_set *set = sets->variants; set < sets->variants + sets->count; set++) {
        for (const struct uniform_word *word = set->words; word < set->words + set->count; word++) {
            if (end != sets->text)
                *end++ = word == set->words ? '|' : ',';
            size_t room = sizeof sets->text - (size_t)(end - sets->text);
            end += word->set == PUSH_CONSTANTS ? snprintf(end, room, "push+%u=0x%x", word->offset, word->bits)
                                               : snprintf(end, room, "%u.%u+%u=0x%x", word->set,
                                                          word->binding, word->offset, word->bits);
        }
    }
}

void frozen_sets_choose(struct frozen_sets *sets, struct run *run, enum freezing freezing, uint64_t seed,
                        bool takes_any_value) {
    *sets = (struct frozen_sets){.seed = scramble(seed, freezing), .is_assumed = freezing == FREEZES_ASSUMED};
    choose_first(&sets->variants[0], run, sets->seed, takes_any_value);
    if (!sets->variants[0].count)
        return;
    sets->count = sets->is_assumed ? 1 : 1 + scramble(sets->seed, 2) % MAX_VARIANTS;
    for (uint32_t i = 1; i < sets->count; i++)
        choose_relative(&sets->variants[i], &sets->variants[0], scramble(~sets->seed, i));
    write_text(sets);
}

/* A guard tests only words that the code reads. Comparing floats by value would overlook the sign of a zero.
 */
static void flip_one_bit(struct word_set *input, uint64_t seed) {
    struct uniform_word *word = NULL;
    for (uint32_t i = 0; i < input->count && !(word && word->may_be_read); i++)
        word = &input->words[scramble(seed, i) % input->count];
    const uint32_t places[] = {0, word->bits << 1 ? 0 : 31, 31, seed >> 8 & 31};
    word->bits ^= 1U << places[seed % COUNT_OF(places)];
}

bool frozen_sets_input(const struct frozen_sets *sets, uint32_t index, struct word_set *input) {
    *input = sets->variants[index % sets->count];
    if (index < sets->count)
        return true;
    if (sets->is_assumed || index > sets->count + NEAR_MISSES)
        return false;
    if (index < sets->count + NEAR_MISSES) {
        flip_one_bit(input, scramble(sets->seed, MAX_VARIANTS + index));
        return true;
    }
    *input = sets->variants[0];
    for (uint32_t i = 0; i < input->count; i++)
        input->words[i].bits += 5; /* relatives differ in the two lowest bits alone */
    return true;
}
