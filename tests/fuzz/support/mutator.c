/*
 * Mutates SPIR-V an instruction at a time. Random bytes almost always break the word counts, and so
 * never get past the reader; these changes keep the stream intact and break its meaning instead: a use
 * before its definition, a branch into another construct, an operand of the wrong type.
 */
#include "fuzz.h"

#include "spv/module.h"

#include <string.h>

struct mutation {
    uint32_t *words;
    uint32_t word_count, capacity;
    uint32_t *starts; /* of each instruction */
    uint32_t count;
    uint64_t random;
};

static uint32_t pick(struct mutation *m, uint32_t limit) {
    return fuzz_random(&m->random, limit);
}

static uint32_t length_of(const uint32_t *inst) {
    return inst[0] >> SPV_WORD_COUNT_SHIFT;
}

static uint32_t opcode_of(const uint32_t *inst) {
    return inst[0] & SPV_OPCODE_MASK;
}

static uint32_t *any_instruction(struct mutation *m) {
    return m->words + m->starts[pick(m, m->count)];
}

/* Another instruction with the same opcode, if one is soon found. */
static uint32_t *similar_instruction(struct mutation *m, const uint32_t *inst) {
    uint32_t *other = any_instruction(m);
    for (int tries = 64; tries && (other == inst || opcode_of(other) != opcode_of(inst)); tries--)
        other = any_instruction(m);
    return other;
}

static uint32_t *result_of(uint32_t *inst) {
    const struct spv_opcode *info = spv_opcode(opcode_of(inst));
    return info && info->has_result && length_of(inst) > 1U + info->has_type ? inst + 1 + info->has_type
                                                                             : NULL;
}

static void erase(struct mutation *m, uint32_t *at, uint32_t count) {
    m->word_count -= count;
    memmove(at, at + count, (size_t)(m->words + m->word_count - at) * sizeof *at);
}

/* Opens a gap, unless there is no room for it. */
static bool make_room(struct mutation *m, uint32_t *at, uint32_t count) {
    if (count > m->capacity - m->word_count)
        return false;
    memmove(at + count, at, (size_t)(m->words + m->word_count - at) * sizeof *at);
    m->word_count += count;
    return true;
}

/* Takes an operand from a similar instruction, where it tends to be of the right kind. */
static void borrow_operand(struct mutation *m, uint32_t *inst) {
    const uint32_t *other = similar_instruction(m, inst);
    uint32_t index = pick(m, length_of(inst));
    if (index && index < length_of(other) && inst + index != result_of(inst))
        inst[index] = other[index];
}

static void alter_operand(struct mutation *m, uint32_t *inst) {
    static const uint32_t edges[] = {0,  1,      2,          4,         31,       32,
                                     64, 0xffff, 0x7f800000, INT32_MAX, 1U << 31, UINT32_MAX};
    if (length_of(inst) == 1)
        return;
    uint32_t *operand = inst + 1 + pick(m, length_of(inst) - 1);
    uint32_t choices[] = {edges[pick(m, COUNT_OF(edges))], *operand + pick(m, 9) - 4,
                          *operand ^ 1U << pick(m, 32), pick(m, m->words[SPV_HEADER_BOUND] | 1)};
    *operand = choices[pick(m, COUNT_OF(choices))];
}

/* Any opcode with as many operands of the same kinds, or else any near this one. */
static void change_opcode(struct mutation *m, uint32_t *inst) {
    const struct spv_opcode *old = spv_opcode(opcode_of(inst));
    uint32_t opcode = (opcode_of(inst) + pick(m, 9) - 4) & SPV_OPCODE_MASK;
    for (uint32_t tries = old && pick(m, 2) ? 256 : 0; tries; tries--) {
        uint32_t candidate = pick(m, SPV_OPCODE_LIMIT);
        const struct spv_opcode *info = spv_opcode(candidate);
        if (info && info->has_type == old->has_type && info->has_result == old->has_result &&
            memcmp(&info->outline, &old->outline, sizeof info->outline) == 0)
            opcode = candidate;
    }
    inst[0] = spv_first_word(opcode, length_of(inst));
}

static void resize(struct mutation *m, uint32_t *inst) {
    uint32_t length = length_of(inst);
    uint32_t change = 1 + pick(m, 2);
    if (length > change && pick(m, 2)) {
        erase(m, inst + length - change, change);
        inst[0] = spv_first_word(opcode_of(inst), length - change);
    } else if (length > change && make_room(m, inst + length, change)) {
        memcpy(inst + length, inst + length - change, change * sizeof *inst);
        inst[0] = spv_first_word(opcode_of(inst), length + change);
    }
}

static void delete (struct mutation *m, uint32_t *inst) {
    erase(m, inst, length_of(inst));
}

/* Copies an instruction elsewhere. Then either the original goes, or the copy gets a result of its own. */
static void copy_or_move(struct mutation *m, uint32_t *inst) {
    uint32_t length = length_of(inst);
    uint32_t *copy = pick(m, 2) ? any_instruction(m) : similar_instruction(m, inst);
    if (!make_room(m, copy, length))
        return;
    if (copy <= inst)
        inst += length;
    memcpy(copy, inst, length * sizeof *inst);
    if (pick(m, 2))
        erase(m, inst, length);
    else if (result_of(copy))
        *result_of(copy) = m->words[SPV_HEADER_BOUND]++;
}

/* Targets may take their options from this word, which means nothing to an optimizer. */
static void change_generator(struct mutation *m, uint32_t *inst) {
    (void)inst;
    m->words[SPV_HEADER_GENERATOR] = pick(m, UINT32_MAX);
}

static bool find_instructions(struct mutation *m) {
    uint32_t offset = SPV_HEADER_WORDS;
    for (; offset < m->word_count && length_of(m->words + offset); offset += length_of(m->words + offset))
        m->starts[m->count++] = offset;
    return m->count && offset == m->word_count;
}

size_t fuzz_mutate_module(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    static void (*const changes[])(struct mutation *, uint32_t *) = {
        borrow_operand, borrow_operand, borrow_operand, alter_operand, alter_operand,    change_opcode,
        change_opcode,  resize,         delete,         copy_or_move,  change_generator,
    };
    struct mutation m = {
        .words = (uint32_t *)(void *)data, /* the engine's buffer comes from malloc */
        .word_count = (uint32_t)(size / sizeof(uint32_t)),
        .capacity = (uint32_t)(capacity / sizeof(uint32_t)),
        .starts = malloc(size + 1),
        .random = seed,
    };
    FUZZ_REQUIRE(m.starts);
    if (pick(&m, 16) && find_instructions(&m)) {
        uint32_t *inst = any_instruction(&m);
        changes[pick(&m, COUNT_OF(changes))](&m, inst);
        size = m.word_count * sizeof(uint32_t);
    } else {
        size = LLVMFuzzerMutate(data, size, capacity);
    }
    free(m.starts);
    return size;
}
