/*
 * Numbers each id by a hash of what it stands for, in place of the order in which a compiler made it:
 *
 *     %6 = OpTypeFloat 32    =>    the same id in every module
 *
 * Modules that share code then share bytes, so they compress together, and an edit shows as a small
 * difference. A global's hash covers all that it is made of. Within a function a hash reaches only an
 * instruction's near neighbours, or one edit would renumber everything computed from it. Names play no part.
 */
#include "cleanup/cleanup.h"

enum {
    ROUNDS = 2, /* each takes a hash one instruction further */
    /* The range grows in large steps, because modules share ids only if they share the range. */
    SMALLEST_RANGE = 1 << 14,
    ROOM_PER_ID = 3,
};

struct numbering {
    struct edit *edit;
    uint32_t *hashes; /* for each old id */
    u32_vector positions;
    struct word_map repeats; /* how many ids have had each hash */
};

static uint32_t mix(uint32_t hash, uint32_t word) {
    return (uint32_t)(((uint64_t)hash << 32 | word) * UINT64_C(0x9e3779b97f4a7c15) >> 32) ^ hash >> 15;
}

/* Hashes an instruction with its ids' present hashes. Leaves the ids' places in `positions`. */
static uint32_t hash_instruction(struct numbering *numbering, const struct edit_node *node) {
    const u32_vector *positions = &numbering->positions;
    edit_id_positions(numbering->edit, node, &numbering->positions);
    uint32_t hash = mix(mix(1, node->opcode), numbering->hashes[node->type]);
    for (uint32_t i = 0, next = 0; i < node->operand_count; i++) {
        bool is_id = next < positions->count && positions->items[next] == i;
        next += is_id;
        hash = mix(hash, is_id ? numbering->hashes[edit_operand(numbering->edit, node, i)->result]
                               : node->operands[i]);
    }
    return hash;
}

/* Tells equal hashes apart by their order. */
static uint32_t make_distinct(struct numbering *numbering, uint32_t hash) {
    return mix(hash, (*word_map_value(numbering->edit->job, &numbering->repeats, &hash, 1))++);
}

static void hash_global(struct numbering *numbering, const struct edit_node *node) {
    uint32_t decorations = 0; /* a sum, since their order means nothing */
    for (const struct edit_node *note = numbering->edit->ids.items[node->result].annotations; note;
         note = note->next_annotation)
        if (note->section == EDIT_DECORATIONS && note->opcode != SpvOpNop)
            decorations += hash_instruction(numbering, note);
    numbering->hashes[node->result] =
        make_distinct(numbering, mix(hash_instruction(numbering, node), decorations));
}

/* An id takes in its definition and its first use, and a label the instruction that follows it. */
static void hash_code_once(struct numbering *numbering) {
    struct edit *edit = numbering->edit;
    uint32_t *next = job_copy(edit->job, numbering->hashes, edit->ids.count, sizeof *next);
    bool *is_used = JOB_NEW(edit->job, bool, edit->ids.count);
    for (const struct edit_node *node = edit_first(edit, EDIT_CODE); node; node = node->next) {
        uint32_t hash = hash_instruction(numbering, node);
        if (node->result)
            next[node->result] = mix(next[node->result], hash);
        if (node->previous->opcode == SpvOpLabel)
            next[node->previous->result] = mix(next[node->previous->result], hash);
        for (uint32_t i = 0; i < numbering->positions.count; i++) {
            const struct edit_node *used = edit_operand(edit, node, numbering->positions.items[i]);
            if (used->section == EDIT_CODE && !is_used[used->result])
                next[used->result] = mix(next[used->result], hash + i);
            is_used[used->result] = true;
        }
    }
    numbering->hashes = next;
}

/* Returns the number of ids. */
static uint32_t hash_ids(struct numbering *numbering) {
    uint32_t count = 0;
    for (unsigned section = 0; section < EDIT_SECTION_COUNT; section++) {
        for (unsigned round = 0; section == EDIT_CODE && round < ROUNDS; round++)
            hash_code_once(numbering);
        for (const struct edit_node *node = edit_first(numbering->edit, section); node; node = node->next) {
            if (!node->result)
                continue;
            if (section == EDIT_CODE)
                numbering->hashes[node->result] = make_distinct(numbering, numbering->hashes[node->result]);
            else
                hash_global(numbering, node);
            count++;
        }
    }
    return count;
}

/* Returns the new id for each old one. Of two that hash alike, the later takes the next that is free. */
static uint32_t *choose_ids(const struct numbering *numbering, uint32_t count) {
    const struct edit *edit = numbering->edit;
    uint32_t range = SMALLEST_RANGE;
    while (range < count * ROOM_PER_ID)
        range *= 2;
    range = (range < SPV_MAX_BOUND ? range : SPV_MAX_BOUND) - 1;
    bool *is_taken = JOB_NEW(edit->job, bool, range);
    uint32_t *new_ids = JOB_NEW(edit->job, uint32_t, edit->ids.count);
    for (unsigned section = 0; section < EDIT_SECTION_COUNT; section++) {
        for (const struct edit_node *node = edit_first(edit, section); node; node = node->next) {
            if (!node->result)
                continue;
            uint32_t slot = numbering->hashes[node->result] % range;
            for (; is_taken[slot]; job_spend(edit->job, 1))
                slot = (slot + 1) % range;
            is_taken[slot] = true;
            new_ids[node->result] = slot + 1;
        }
    }
    return new_ids;
}

/* Operands come first, since finding those of OpSwitch takes the old types. */
static void renumber_operands(struct numbering *numbering, const uint32_t *new_ids) {
    const struct edit *edit = numbering->edit;
    for (unsigned section = 0; section < EDIT_SECTION_COUNT; section++) {
        for (struct edit_node *node = edit_first(edit, section); node; node = node->next) {
            edit_id_positions(edit, node, &numbering->positions);
            for (uint32_t i = 0; i < numbering->positions.count; i++) {
                uint32_t position = numbering->positions.items[i];
                node->operands[position] = new_ids[edit_operand(edit, node, position)->result];
            }
        }
    }
}

/* Afterwards the editor is good only for writing. Returns how many ids changed. */
static uint32_t renumber_results(struct edit *edit, const uint32_t *new_ids) {
    uint32_t changed = 0, highest = 0;
    for (unsigned section = 0; section < EDIT_SECTION_COUNT; section++) {
        for (struct edit_node *node = edit_first(edit, section); node; node = node->next) {
            if (node->type && !new_ids[node->type])
                spv_malformed(edit->job, node->offset, "id %u is used but not defined", node->type);
            changed += new_ids[node->result] != node->result;
            node->type = new_ids[node->type];
            node->result = new_ids[node->result];
            highest = node->result > highest ? node->result : highest;
        }
    }
    VECTOR_RESET_ZERO(edit->job, edit->ids, highest + 1);
    return changed;
}

uint32_t cleanup_canonicalize_ids(struct edit *edit) {
    cleanup_require_known_operands(edit);
    struct numbering numbering = {.edit = edit, .hashes = JOB_NEW(edit->job, uint32_t, edit->ids.count)};
    const uint32_t *new_ids = choose_ids(&numbering, hash_ids(&numbering));
    renumber_operands(&numbering, new_ids);
    return renumber_results(edit, new_ids);
}
